"""Every failure's status, and the one shape in which it is told."""

import logging
from collections.abc import Mapping
from itertools import islice

from django.conf import settings
from django.core import exceptions
from django.http import Http404, HttpRequest, JsonResponse, UnreadablePostError
from django.http.multipartparser import MultiPartParserError

from curation.errors import Refused
from curation.queue.disk_space import is_disk_full
from curation.sources.checks import storable
from grading.core.limits import MB

MOST_FIELDS = 20
LONGEST_NAME = 80

logger = logging.getLogger("django.request")


class Failure(Exception):
    def __init__(self, status: int, cause: str, *, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(cause)
        self.status, self.headers = status, dict(headers or {})
        self.fields: dict[str, str] = {}


class BadFields(Failure):
    """Takes a cause for each field's name. An empty name stands for the request as a whole."""

    def __init__(self, causes: Mapping[str, str]) -> None:
        some = islice(causes.items(), MOST_FIELDS)
        told = {storable(name[:LONGEST_NAME]): cause for name, cause in some}
        super().__init__(400, " ".join(f"{name}: {cause}" if name else cause for name, cause in told.items()))
        self.fields = {name: cause for name, cause in told.items() if name}


def reply_to(request: HttpRequest, error: Exception) -> JsonResponse:
    failure = _failure(request, error)
    if failure.status == 500:
        logger.error("Internal Server Error: %r", request.path, exc_info=error)
    body = {"error": storable(str(failure)), "fields": failure.fields}
    return JsonResponse(body, status=failure.status, headers=failure.headers)


def _failure(request: HttpRequest, error: Exception) -> Failure:
    if is_disk_full(error):
        return Failure(507, "The server's disk is full, so nothing was changed. Try again once it has room.")
    match error:
        case Failure():
            return error
        case Refused():
            return Failure(409, str(error))
        case Http404():
            return Failure(404, f"There is nothing at {request.path}.")
        case exceptions.DisallowedHost():
            return Failure(400, "The server does not go by this name. Its PATCHBENCH_URL says which it has.")
        case exceptions.RequestDataTooBig():
            most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE / MB
            return Failure(413, f"Apart from its files, a request may hold at most {most:g} MB.")
        case exceptions.TooManyFieldsSent() | exceptions.TooManyFilesSent():
            return Failure(400, "The request has too many fields or files.")
        case (
            exceptions.SuspiciousOperation()
            | exceptions.BadRequest()
            | MultiPartParserError()
            | UnreadablePostError()
        ):
            return Failure(400, f"The request cannot be read: {error}")
    return Failure(500, "PatchBench failed. The server's log has the cause.")
