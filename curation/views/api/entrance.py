"""Takes the API's requests past the middleware for browsers: sessions, logins, CSRF and once-only forms.

The API has addresses of its own, loaded at its first request, so that nothing else waits for pydantic.
"""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from django.urls import Resolver404, resolve

from curation.views.api.failures import Failure, reply_to
from grading.core.limits import UPLOAD

ROOT = "/api/v1/"
URLS = "curation.views.api.urls"

Handler = Callable[[HttpRequest], HttpResponseBase]


def api_entrance(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponseBase:
        if not request.path.startswith("/api/"):
            return get_response(request)
        try:
            response = _answer(request)
        except Exception as error:
            response = reply_to(request, error)
        response.setdefault("Cache-Control", "no-store")
        return response

    return respond


def _answer(request: HttpRequest) -> HttpResponseBase:
    request.get_host()  # Refuses a name that is not ours.
    _check_length(request)
    try:
        match = resolve(request.path.removesuffix("/"), URLS)
    except Resolver404:
        raise Failure(404, f"The API has no such address. {ROOT}docs lists them.") from None
    response: HttpResponseBase = match.func(request, **match.kwargs)
    if response.status_code == 405:
        allowed = ", ".join(sorted(response["Allow"].split(", ")))
        raise Failure(405, f"This address takes only {allowed}.", headers={"Allow": allowed})
    return response


def _check_length(request: HttpRequest) -> None:
    """By the stated length, before any of the body is read. Django reads no more than is stated."""
    length = request.headers.get("Content-Length", "")
    if length.isdecimal() and float(length) > UPLOAD.most:
        raise Failure(413, UPLOAD.refusal("The upload"))
    if not length and "Transfer-Encoding" in request.headers:
        raise Failure(411, "State the body's Content-Length. A body in chunks cannot be read.")
