"""Asks before a change sends a decided row back to review."""

from collections.abc import Callable
from functools import wraps

from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404

from curation.models import State
from curation.views.access import listed_rows

RowView = Callable[[HttpRequest, str], HttpResponse]


def warning_before_reopening(view: RowView) -> RowView:
    """The change is tried and rolled back, so that nobody confirms one that is then refused."""

    @wraps(view)
    def asking(request: HttpRequest, row_id: str) -> HttpResponse:
        if "reopen" in request.POST:
            return view(request, row_id)
        with transaction.atomic():
            # A blind second reviewer is shown a row that waits, and a warning would give its decision away.
            state = vars(get_object_or_404(listed_rows(request), pk=row_id))["shown_state"]
            reply = view(request, row_id)
            if reply.status_code >= 400 or state not in (State.APPROVED, State.REJECTED):
                return reply
            transaction.set_rollback(True)
        return JsonResponse({"error": _warning(row_id, state), "reopens": True}, status=409)

    return asking


def _warning(row_id: str, state: str) -> str:
    return (
        f"{row_id} is {state}. That decision is about the row as it reads now, so this change sets it aside. "
        "Taking the change back restores it."
    )
