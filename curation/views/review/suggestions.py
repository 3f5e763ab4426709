"""A model's help, on the row page."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_POST, require_safe

from curation.actions.revisions.suggested import dismiss_suggested_issue
from curation.actions.suggestions.controls import kinds_for
from curation.errors import Refused
from curation.forms.issue import DismissalForm
from curation.views.access import actor, find_row, require_admin
from curation.views.pages import show
from curation.views.review.drafts import owner_only
from curation.views.review.edits import unreadable


@require_safe
def help_menu(request: HttpRequest, row_id: str) -> HttpResponse:
    """Fetched as it opens, so that it is never stale and costs the row page nothing."""
    require_admin(request)
    row = find_row(request, row_id)
    latest = {each.kind: each for each in row.suggestions.defer("result")}
    context = {"row": row, "kinds": kinds_for(row), "suggestions": latest.values()}
    return show(request, "review/parts/help_menu.html", context)


@require_safe
def progress(request: HttpRequest, row_id: str) -> JsonResponse:
    return JsonResponse({"under_way": find_row(request, row_id).suggestions.under_way().exists()})


@require_POST
@owner_only
def dismiss(request: HttpRequest, row_id: str) -> JsonResponse:
    row, form = find_row(request, row_id), DismissalForm(request.POST)
    if not form.is_valid():
        return unreadable(form)
    given = form.cleaned_data
    try:
        dismiss_suggested_issue(
            actor(request),
            row.pk,
            given["suggestion"],
            revision_seen=given["revision"],
            dismissed=not given["back"],
        )
    except Refused as refusal:
        return JsonResponse({"error": str(refusal)}, status=409)
    return JsonResponse({})
