"""Renders a row's page, and says which version of the row it shows."""

import json
import time

from django.http import HttpRequest, HttpResponse

from curation.actions.review.standing_decisions import turns_taken
from curation.actions.review.unsent_notes import NOTE_LIMIT, draft_of
from curation.forms.review import DecisionForm
from curation.guidelines import DEFAULT_GUIDELINES
from curation.models import Cause, Policy, Row
from curation.views.access import actor
from curation.views.pages import show
from curation.views.review.drafts import for_form, for_script
from curation.views.review.permissions import Permissions
from curation.views.review.row_details import RowDetails


def stamp(row: Row) -> str:
    """Tells a script whether its copy of the row's page is still good."""
    return f"{row.pk} {row.revision_number} {row.updated_at.timestamp()}"


def show_row_page(
    request: HttpRequest, row: Row, form: DecisionForm | None = None, status: int = 200
) -> HttpResponse:
    # Counted before the row is read again, so that a form never claims to have shown more than it did.
    turns = turns_taken(row)
    row.refresh_from_db()
    asked_to_rule = "rule" in request.GET or "overrule" in request.POST
    user = actor(request)
    permissions = Permissions.of(user, row, asked_to_rule=asked_to_rule)
    permissions.note_shown()
    shown, draft = permissions.shown_row, draft_of(user, row.pk)
    context = {
        "row": shown,
        "permissions": permissions,
        "stamp": stamp(row),
        "turns": turns,
        "served_at": f"{time.time():.3f}",
        "details": RowDetails(shown),
        "form": form or DecisionForm(initial=for_form(draft)),
        "draft": json.dumps(for_script(draft), ensure_ascii=False),
        "note_limit": NOTE_LIMIT,
        "causes": Cause.choices,
        "jobs": list(row.jobs.all()),
        "guidelines": Policy.current().guidelines or DEFAULT_GUIDELINES,
    }
    return show(request, "review/row.html", context, status)
