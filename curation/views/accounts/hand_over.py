"""Shows a generated password. It is derived from the form, so a repeat needs no stored copy."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache

from curation.actions.accounts.people import new_password
from curation.views.access import admin_only
from curation.views.forms.once import form_secret
from curation.views.pages import show


def password_for(request: HttpRequest) -> str:
    return new_password(form_secret(request))


def page(request: HttpRequest, username: str, password: str) -> HttpResponse:
    """Shown at once: a redirect would have to keep the password in a cookie or the database."""
    context = {"username": username, "password": password, "address": settings.PUBLIC_URL}
    return show(request, "accounts/hand_over.html", context)


@never_cache
@admin_only
def again(request: HttpRequest, user_id: int | None = None) -> HttpResponse:
    """After a reset, the address names the person. After an addition, the form does."""
    if user_id:
        person = get_object_or_404(User, pk=user_id)
    else:
        person = get_object_or_404(User, username=UsernameField().to_python(request.POST["username"]))
    password = password_for(request)
    if not person.check_password(password):
        messages.warning(request, f"The password that was shown for {person} has been replaced since.")
    elif not person.is_active:
        messages.warning(request, f"{person} has been deactivated since, and cannot log in.")
    else:
        return page(request, person.username, password)
    return redirect("people")
