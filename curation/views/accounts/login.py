"""Django's login, which marks the browser as known, and its logout, which frees the person's row."""

import secrets
from threading import Lock
from typing import Any

from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView, LogoutView
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from curation.actions.review.queue import release
from curation.models import Row
from curation.views.access import actor
from curation.views.accounts.login_limits import BROWSER_AGE, BROWSER_COOKIE


class Login(LoginView):
    template_name = "accounts/login.html"
    # A failure is counted only after the check, so guesses sent together must take turns.
    _turn = Lock()

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with self._turn:
            return super().post(request, *args, **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_valid(form)
        response.set_signed_cookie(
            BROWSER_COOKIE,
            secrets.token_hex(16),
            salt=form.cleaned_data["username"],
            max_age=BROWSER_AGE,
            path=reverse("login"),
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
        return response


class Logout(LogoutView):
    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        release(actor(request), Row.objects.all())
        return super().post(request, *args, **kwargs)
