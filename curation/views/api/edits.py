"""Rewording a row's issue, and what the screen says of it."""

from django.db import transaction
from django.http import HttpRequest
from ninja import Router, Status
from pydantic import Field, StrictBool, StrictInt

from curation.actions.review.queue import waiting_for
from curation.actions.revisions.creation import open_revision
from curation.actions.revisions.issue import edit_issue
from curation.errors import Refused
from curation.screening.findings import Verdict
from curation.views.access import actor, find_row
from curation.views.api.bearers import ANYONE
from curation.views.api.inputs import Body
from curation.views.api.outputs import Output, replies
from grading.core.limits import ISSUE

router = Router(auth=ANYONE, tags=["Rows"])


class NewEdit(Body):
    issue_text: str = Field(min_length=1, max_length=ISSUE.most)
    revision: StrictInt = Field(ge=1)
    """The revision that you began from. If the row has been edited since, nothing is saved."""
    leaked: StrictBool = False
    """Your word that the old text gave the fix away."""
    reopen: StrictBool = False
    """Needed for a row that is approved or rejected, since the edit sends it back to review."""


class Evidence(Output):
    rule: str
    verdict: Verdict
    explanation: str
    field: str
    """`issue_text`, `test_files` or `test_cmds`."""
    item: str
    """The test file's path, or the command's index. Empty for the issue."""
    start: int
    end: int
    """The quote's place in that text, in code points."""
    quote: str
    model: str
    """The model that quoted it. Empty for what a rule found."""


class Screening(Output):
    verdict: Verdict
    score: float
    """From 0 to 1. Higher is riskier."""
    evidence: list[Evidence]


class Edit(Output):
    row_id: str
    revision: int
    """The new one."""
    screening: Screening


@router.post("/rows/{slug:id}/edits", response=replies(Edit, 201))
def edit(request: HttpRequest, id: str, given: NewEdit) -> object:
    """Saves another issue text as a new revision, and screens it for leaks."""
    user = actor(request)
    with transaction.atomic():
        row, _ = open_revision(user, find_row(request, id).pk, given.revision)
        # A decided row may wait for this person's blind review, and a refusal would give it away.
        if not given.reopen and not waiting_for(user).contains(row):
            raise Refused(f"{row} is {row.state}. To set that decision aside with an edit, send `reopen`.")
        saved = edit_issue(
            user, row.pk, given.issue_text, revision_seen=given.revision, leaked=given.leaked, in_bulk=True
        )
    return Status(201, {"row_id": row.pk, "revision": saved.number, "screening": saved.screening})
