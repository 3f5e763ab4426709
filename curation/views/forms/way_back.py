"""Leads from a form that could not be taken, as after an ended login, back to the page that it was on."""

from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import is_valid_path, reverse
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django.views import csrf


def page_behind(request: HttpRequest) -> str:
    """The page that a form was sent from, if it is ours. Otherwise the form's own address."""
    referrer = request.headers.get("Referer", "")
    if url_has_allowed_host_and_scheme(referrer, {request.get_host()}):
        page = urlsplit(referrer)
        if is_valid_path(page.path) and page.path != reverse("login"):
            return f"{page.path}?{page.query}".removesuffix("?")
    return request.get_full_path()


class LoginMiddleware(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> HttpResponseRedirect:
        return _to_login(request)


class NearestPageMiddleware(MiddlewareMixin):
    """Opening an address that only takes forms leads to the nearest page above it."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code != 405 or request.method not in ("GET", "HEAD"):
            return response
        path = request.path
        while path != "/":
            path = path.rstrip("/").rpartition("/")[0] + "/"
            if is_valid_path(path):
                break
        return HttpResponseRedirect(path)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """A browser that has lost its cookies has lost its login too, which is the thing to mend."""
    view = getattr(request.resolver_match, "func", None)
    if getattr(view, "login_required", True) and not request.user.is_authenticated:
        return _to_login(request)
    return csrf.csrf_failure(request, reason)


def _to_login(request: HttpRequest) -> HttpResponseRedirect:
    return redirect_to_login(page_behind(request) if request.method == "POST" else request.get_full_path())
