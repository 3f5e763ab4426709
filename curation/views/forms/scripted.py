"""What static/js/forms/files.js needs of the server."""

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.deprecation import MiddlewareMixin


class ScriptedRedirectMiddleware(MiddlewareMixin):
    """A script cannot read a redirect without following it, which would use up the next page's messages."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if isinstance(response, HttpResponseRedirect) and request.headers.get("X-Redirect") == "report":
            response.status_code = 204
        return response
