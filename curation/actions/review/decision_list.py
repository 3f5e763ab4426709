"""Decisions as data, in the format of docs/curating/review-data.md."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import QuerySet

from curation.actions.review.blind_review import note_revealed
from curation.models import Decision, Row
from grading.core.dates import write_time

FORMAT_VERSION = 1
ROWS_AT_ONCE = 500


# The names and their order are public, so a new field goes last.
@dataclass(frozen=True)
class ListedDecision:
    """A review, or an admin's ruling."""

    row_id: str
    upstream_id: str
    revision: int
    current: bool
    # None for the command line.
    reviewer: str | None
    choice: str
    cause: str | None
    note: str
    clarity: int | None
    fairness: int | None
    seconds: float | None
    ruling: bool
    undone: bool
    decided_at: str
    format_version: int = FORMAT_VERSION


def list_decisions(rows: QuerySet[Row], admin: User | None) -> Iterator[ListedDecision]:
    """In the order of `rows`, and each row's oldest first. `admin` is None for the command line.

    Nothing is hidden, so an admin who is shown a first review is noted as having seen it.
    """
    ids = list(rows.values_list("pk", flat=True))
    # A query for every few rows: a slow download must not hold a cursor open.
    for start in range(0, len(ids), ROWS_AT_ONCE):
        places = {row_id: place for place, row_id in enumerate(ids[start : start + ROWS_AT_ONCE])}
        some = as_listed(Decision.objects.filter(row__in=places))
        if admin and some:
            note_revealed(admin, {each.row_id for each in some})
        yield from sorted(some, key=lambda each: places[each.row_id])


def as_listed(decisions: QuerySet[Decision]) -> list[ListedDecision]:
    columns = (
        *("row", "row__upstream_id", "row__revision_number", "revision__number", "user__username", "choice"),
        *("cause", "reason", "clarity", "fairness", "seconds", "final", "undone", "created_at"),
    )
    return [
        ListedDecision(
            row_id=each["row"],
            upstream_id=each["row__upstream_id"],
            revision=each["revision__number"],
            current=each["revision__number"] == each["row__revision_number"],
            reviewer=each["user__username"],
            choice=each["choice"],
            cause=each["cause"] or None,
            note=each["reason"],
            clarity=each["clarity"],
            fairness=each["fairness"],
            seconds=None if each["seconds"] is None else round(each["seconds"], 1),
            ruling=each["final"],
            undone=each["undone"],
            decided_at=write_time(each["created_at"]),
        )
        for each in decisions.values(*columns)
    ]
