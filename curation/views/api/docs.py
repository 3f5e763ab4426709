"""The API's description, and Swagger UI to browse it. They hold no data, so they need no token."""

from importlib.resources import files

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from curation.views.api.entrance import ROOT
from curation.views.api.operations import api

# django-ninja carries these. As static files, all 8 MB of its folder would be compressed in each new home.
ASSETS = {"swagger-ui-bundle.js": "text/javascript", "swagger-ui.css": "text/css"}
# As for the other pages, but that Swagger UI's style sheet holds its icons.
CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
)


@require_safe
def description(request: HttpRequest) -> JsonResponse:
    return JsonResponse(api.get_openapi_schema(path_prefix=ROOT))


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    html = render_to_string("api/docs.html", {"root": ROOT})
    return HttpResponse(html, headers={"Content-Security-Policy": CONTENT_POLICY})


@require_safe
@cache_control(max_age=3600)
def asset(request: HttpRequest, name: str) -> HttpResponse:
    if name not in ASSETS:
        raise Http404
    content = (files("ninja") / "static" / "ninja" / name).read_bytes()
    return HttpResponse(content, content_type=f"{ASSETS[name]}; charset=utf-8")
