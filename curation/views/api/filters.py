"""The row list's filters."""

from typing import Any, Literal

from django.db.models import QuerySet
from django.http import HttpRequest
from pydantic import Field

from curation.forms.filters import SORTS, RowFilter
from curation.models import Cause, Route, State
from curation.screening.findings import Verdict
from curation.sources.candidate import Source
from curation.views.access import filtered_rows
from curation.views.api.inputs import Input, valid
from grading.core.errors import Reason
from grading.core.task import Language


class Filters(Input):
    q: str = Field("", max_length=200)
    """Words that must each be in the id, upstream's id, the repository or the title."""
    state: list[State] = []
    language: list[Language] = []
    source: Source | None = None
    repo: str | None = Field(None, min_length=1, max_length=200)
    """As owner/name."""
    batch: int | None = Field(None, ge=1)
    """The id of the import that the rows came in."""
    leak: Verdict | None = None
    reason: Reason | None = None
    """Why the row is blocked or dropped."""
    route: list[Route] = []
    strength: Literal["full", "partial", "weak", "none"] | None = None
    """The tests caught all planted bugs, not all, or under half; or they have no score."""
    run: Literal["queued", "running"] | None = None
    """The status of the job that verifies the row."""
    cause: Cause | None = None
    """Why the row was rejected."""
    by_rule: bool | None = None
    """Approved by the spot-check rule."""
    unread: bool | None = None
    """Approved, though nobody has read it."""
    disputed: bool | None = None
    awaits_second: bool | None = None
    reviewer: str | None = Field(None, min_length=1, max_length=150)
    """The username of a person who has reviewed the row, or their number in the row list's address."""

    def rows(self, request: HttpRequest) -> QuerySet[Any]:
        form = valid(RowFilter(self.form_data()))
        return filtered_rows(request, form)


class SortedFilters(Filters):
    sort: str | None = Field(
        None, json_schema_extra={"enum": [s + name for name in SORTS for s in ("", "-")]}
    )
    """A minus reverses it. Without it, rows come in the order of import."""
