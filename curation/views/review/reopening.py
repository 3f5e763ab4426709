"""Asks before a change sends a decided row back to review."""

from collections.abc import Callable
from functools import wraps

from django.http import HttpRequest, HttpResponse, JsonResponse

from curation.actions.review.queue import waiting_for
from curation.actions.revisions.creation import open_revision
from curation.actions.row_states import VERIFIED
from curation.errors import Refused
from curation.views.access import actor, find_row

RowView = Callable[[HttpRequest, str], HttpResponse]


def warning_before_reopening(view: RowView) -> RowView:
    @wraps(view)
    def asking(request: HttpRequest, row_id: str) -> HttpResponse:
        if "reopen" not in request.POST:
            row = find_row(request, row_id)
            # A decided row may wait for this person's blind review, and a warning would give it away.
            is_decided = row.state in VERIFIED and not waiting_for(actor(request)).contains(row)
            if is_decided and _may_edit(request, row_id):
                return JsonResponse({"error": _warning(row_id, row.state), "reopens": True}, status=409)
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
