"""Asks before a change sends a decided row back to review."""

from collections.abc import Callable
from functools import wraps

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404

from curation.actions.revisions.creation import open_revision
from curation.errors import Refused
from curation.models import State
from curation.views.access import actor, listed_rows

RowView = Callable[[HttpRequest, str], HttpResponse]


def warning_before_reopening(view: RowView) -> RowView:
    @wraps(view)
    def asking(request: HttpRequest, row_id: str) -> HttpResponse:
        if "reopen" not in request.POST:
            # A blind second reviewer is shown a row that waits, and a warning would give its decision away.
            state = vars(get_object_or_404(listed_rows(request), pk=row_id))["shown_state"]
            if state in (State.APPROVED, State.REJECTED) and _may_edit(request, row_id):
                return JsonResponse({"error": _warning(row_id, state), "reopens": True}, status=409)
        return view(request, row_id)

    return asking


def _may_edit(request: HttpRequest, row_id: str) -> bool:
    """Otherwise the view refuses the change, and a question would be needless."""
    try:
        open_revision(actor(request), row_id, int(request.POST["revision"]))
    except (Refused, KeyError, ValueError):
        return False
    return True


def _warning(row_id: str, state: str) -> str:
    return (
        f"{row_id} is {state}. That decision is about the row as it reads now, so this change sets it aside. "
        "Taking the change back restores it."
    )
