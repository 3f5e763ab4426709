"""The context's pane, and changes to the context."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_POST, require_safe

from curation.actions.revisions.context import drop_from_context, queue_addition
from curation.errors import Refused
from curation.forms.context import ContextForm
from curation.views.access import actor, admin_only, find_row
from curation.views.pages import show
from curation.views.review.edits import unreadable
from curation.views.review.row_details import RowDetails


@require_safe
def context_files(request: HttpRequest, row_id: str) -> HttpResponse:
    return show(request, "review/parts/context.html", {"details": RowDetails(find_row(request, row_id))})


@require_safe
@admin_only
def latest_addition(request: HttpRequest, row_id: str) -> HttpResponse:
    return show(request, "review/parts/addition.html", {"details": RowDetails(find_row(request, row_id))})


@require_POST
@admin_only
def change_context(request: HttpRequest, row_id: str) -> JsonResponse:
    row = find_row(request, row_id)
    form = ContextForm(request.POST)
    if not form.is_valid():
        return unreadable(form)
    user, path, seen = actor(request), form.cleaned_data["path"], form.cleaned_data["revision"]
    try:
        if form.cleaned_data["drop"]:
            return JsonResponse(
                {"revision": drop_from_context(user, row.pk, path, revision_seen=seen).number}
            )
        queue_addition(user, row.pk, path, revision_seen=seen)
    except Refused as refusal:
        return JsonResponse({"error": str(refusal)}, status=409)
    return JsonResponse({}, status=202)
