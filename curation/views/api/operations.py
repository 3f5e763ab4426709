"""All of the API's operations, on django-ninja."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.operation import Operation

from curation.views.api import decisions, edits, grading_runs, imports, logs, releases, reviews, rows
from curation.views.api.failures import BadFields, Failure, reply_to
from curation.views.api.inputs import UNKNOWN, refusing_unknown_names

DESCRIPTION = (
    "Every call needs a token, and has the permissions of that token's owner. "
    "Later versions of PatchBench add fields and values, and take none away."
)


class _API(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        """Generated clients name their methods after it, so it must not change when a module moves."""
        return operation.view_func.__name__

    def on_exception(self, request: HttpRequest, error: Any) -> HttpResponse:
        if isinstance(error, ValidationError):
            error = BadFields({_field(each): _cause(each) for each in error.errors})
        elif isinstance(error, HttpError) and error.__cause__:
            error = Failure(400, f"The body is not JSON: {error.__cause__}.")
        return reply_to(request, error)


def _field(fault: dict[str, Any]) -> str:
    """A place names the part of the request, perhaps the operation's argument, the field, and a member."""
    names: list[str] = [step for step in fault["loc"] if isinstance(step, str)]
    return "".join(names[2:3]) if names[0] == "body" else names[-1]


def _cause(fault: dict[str, Any]) -> str:
    if not _field(fault) and fault["type"] != "string_unicode":
        return "The body must be a JSON object."
    return (
        UNKNOWN
        if fault["type"] == "extra_forbidden"
        else f"{fault['msg'].removeprefix('Value error, ').rstrip('.')}."
    )


api = _API(title="PatchBench", version="1", description=DESCRIPTION, openapi_url=None, docs_url=None)
api.add_decorator(refusing_unknown_names)
for area in (rows, logs, edits, decisions, reviews, imports, releases, grading_runs):
    api.add_router("", area.router)
