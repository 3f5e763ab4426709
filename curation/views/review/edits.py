"""Changes to a row's issue. They come in the background, so that a refusal loses nothing typed."""

from django.db import transaction
from django.forms import Form
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_POST

from curation.actions.review.unsent_notes import clear_edit
from curation.actions.revisions.creation import StaleEdit
from curation.actions.revisions.issue import edit_issue, redact_evidence, redact_issue, restore_revision
from curation.actions.revisions.issue_draft import adopt_drafted_issue, drafted_issue_for
from curation.actions.revisions.suggested import take_suggested_issue
from curation.errors import Refused
from curation.forms.issue import IssueForm
from curation.models import Revision, Row
from curation.views.access import actor, find_row
from curation.views.review.drafts import owner_only
from curation.views.review.reopening import warning_before_reopening
from curation.views.review.row_details import RowDetails


@require_POST
@owner_only
@warning_before_reopening
def change_issue(request: HttpRequest, row_id: str) -> JsonResponse:
    row = find_row(request, row_id)
    form = IssueForm(request.POST)
    if not form.is_valid():
        return unreadable(form)
    try:
        revision = _change(request, row, form)
    except StaleEdit as refusal:
        row.refresh_from_db()
        latest = {"revision": row.revision_number, "text": RowDetails(row).issue_text}
        return JsonResponse({"error": str(refusal), "latest": latest}, status=409)
    except Refused as refusal:
        return JsonResponse({"error": str(refusal)}, status=409)
    return JsonResponse({"revision": revision.number})


def unreadable(form: Form) -> JsonResponse:
    causes = (f"{name}: {errors[0]}" for name, errors in form.errors.items())
    return JsonResponse({"error": f"The change could not be read. {' '.join(causes)}"}, status=400)


def _change(request: HttpRequest, row: Row, form: IssueForm) -> Revision:
    given, user = form.cleaned_data, actor(request)
    if given["evidence"]:
        return redact_evidence(user, row.pk, given["evidence"], revision_seen=given["revision"])
    if given["spans"]:
        return redact_issue(user, row.pk, given["spans"], revision_seen=given["revision"])
    if given["restore"]:
        return restore_revision(user, row.pk, given["restore"], revision_seen=given["revision"])
    if given["from_tests"]:
        return adopt_drafted_issue(user, row.pk, drafted_issue_for(row.pk), revision_seen=given["revision"])
    if given["suggestion"]:
        return take_suggested_issue(user, row.pk, given["suggestion"], revision_seen=given["revision"])
    with transaction.atomic():
        clear_edit(user, row.pk, given["text"])
        return edit_issue(
            user, row.pk, given["text"], revision_seen=given["revision"], leaked=given["leaked"]
        )
