"""Hands a person's draft to a row's page, and keeps that page from acting for anyone else."""

from functools import wraps

from django.http import HttpRequest, HttpResponse

from curation.actions.review.unsent_notes import PARTS, is_joined
from curation.models import UnsentNote
from curation.views.pages import show
from curation.views.review.reopening import RowView


def owner_only(view: RowView) -> RowView:
    """A page that was left open must not act for whoever has logged in since."""

    @wraps(view)
    def guarded(request: HttpRequest, row_id: str) -> HttpResponse:
        if request.POST.get("owner") not in (None, str(request.user.pk)):
            return logged_out(request)
        return view(request, row_id)

    return guarded


def logged_out(request: HttpRequest) -> HttpResponse:
    return show(request, "review/logged_out.html", {}, status=403)


def for_script(draft: UnsentNote) -> dict[str, object]:
    parts = {part: getattr(draft, part) for part in PARTS}
    return {"version": draft.version, "parts": parts, "joined": is_joined(draft)}


def for_form(draft: UnsentNote) -> dict[str, object]:
    return {
        "version": draft.version,
        "reason": draft.note,
        "clarity": draft.clarity,
        "fairness": draft.fairness,
    }
