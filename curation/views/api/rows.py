"""Reading rows, with as much hidden as the row list and the row page hide."""

from datetime import datetime
from functools import partial
from typing import Any

from django.db.models import BooleanField, ExpressionWrapper, F, QuerySet
from django.http import HttpRequest
from ninja import Query, Router

from curation.actions.releases.rows import release_row
from curation.actions.review.blind_review import note_revealed
from curation.actions.review.decision_list import ListedDecision, as_listed
from curation.actions.row_states import VERIFIED
from curation.db.snapshot import snapshot
from curation.exports.lines import gold_line, task_line
from curation.forms.filters import SORTS
from curation.models import Row, State
from curation.screening.findings import Verdict
from curation.views.access import actor, blind_to, find_row
from curation.views.api.bearers import ANYONE
from curation.views.api.edits import Screening
from curation.views.api.filters import SortedFilters
from curation.views.api.outputs import Output, replies
from curation.views.api.paging import Order, Page, Paging, paged
from curation.views.review.permissions import Permissions

router = Router(auth=ANYONE, tags=["Rows"])


class RowSummary(Output):
    id: str
    upstream_id: str
    title: str
    language: str
    source: str
    origin: str
    repo: str
    batch: int
    """The id of the import that it came in."""
    state: State
    """`review` for a row whose first review is hidden from you."""
    reason: str
    """The code for why it is blocked or dropped. Otherwise empty."""
    sentence: str
    """Why it is in this state, in words."""
    route: str
    """Why it did or did not go to a person. Empty until it is verified."""
    awaits_second: bool
    disputed: bool
    revision: int
    """An edit or a decision must name it."""
    leak: Verdict | None
    strength: int | None
    """The percentage of planted bugs that its tests caught."""
    fail_to_pass_count: int
    pass_to_pass_count: int


class File(Output):
    path: str
    content: str


class WholeRow(RowSummary):
    """With the fields of a release's `tasks.jsonl` and `gold.jsonl`, and a few more.

    Until the row is verified, `screening` is null, the patches are as imported, and the lists are empty.
    """

    created_at: datetime | None
    """When the fix was made."""
    base_commit: str
    issue_text: str
    issue_model: str
    """The model whose suggested text was taken for the issue, if any."""
    context_files: list[File] = []
    buggy_files: list[str] = []
    test_files: list[File] = []
    test_cmds: list[str] = []
    env_setup_cmds: list[str] = []
    fail_to_pass: list[str] = []
    pass_to_pass: list[str] = []
    gold_patch: str
    test_patch: str
    bug_patch: str
    screening: Screening | None = None
    decisions: list[ListedDecision]
    """Those that stand on this revision, unless they are hidden from you."""


@router.get("/rows", response=replies(Page[RowSummary]))
def list_rows(request: HttpRequest, filters: Query[SortedFilters], paging: Query[Paging]) -> object:
    """Takes the filters of the row list. A filter that is a list lets any of its values through."""
    sort = filters.sort or ""
    order = Order("position", sort, SORTS.get(sort.removeprefix("-")))
    return paged(request, paging, filters.rows(request), partial(_summaries, request), order)


@router.get("/rows/{slug:id}", response=replies(WholeRow))
def get_row(request: HttpRequest, id: str) -> object:
    with snapshot():
        row = find_row(request, id)
        permissions = Permissions.of(actor(request), row)
        decisions = permissions.decisions
        strength = row.strength.percent if hasattr(row, "strength") else None
        whole = _summary(row, strength, blind=permissions.blind) | _contents(row)
        whole["decisions"] = as_listed(row.decisions.filter(pk__in=[each.pk for each in decisions]))
    permissions.note_shown()
    return whole


def _summaries(request: HttpRequest, page: QuerySet[Any]) -> list[dict[str, object]]:
    blind = ExpressionWrapper(blind_to(request), BooleanField())
    rows = list(page.annotate(percent=F("strength__percent"), blind=blind))
    if unsettled := [row.pk for row in rows if row.awaits_second or row.disputed]:
        note_revealed(actor(request), unsettled)
    return [_summary(row, row.percent, blind=row.blind) for row in rows]


def _summary(row: Row, strength: int | None, *, blind: bool) -> dict[str, object]:
    renamed = {"batch": row.batch_id, "revision": row.revision_number, "leak": row.leak or None}
    hidden = {"state": State.REVIEW, "sentence": "", "awaits_second": False} if blind else {}
    given = renamed | {"strength": strength} | hidden
    return {name: getattr(row, name) for name in RowSummary.model_fields if name not in given} | given


def _contents(row: Row) -> dict[str, object]:
    revision, task = row.current_revision(), row.submission.task
    imported = {
        name: getattr(task, name) for name in ("base_commit", "gold_patch", "test_patch", "bug_patch")
    }
    imported |= {
        "issue_text": revision.issue_text,
        "issue_model": revision.issue_model,
        "created_at": row.dated_at,
    }
    if row.state not in VERIFIED:
        return imported
    released = release_row(row)
    measured = {"test_patch": released.verification.test_patch, "screening": released.screening}
    return imported | task_line(released) | gold_line(released) | measured
