"""Decisions as data, for the downloads and the command. docs/curating/review-data.md describes the format."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC

from django.contrib.auth.models import User
from django.db.models import QuerySet

from curation.actions.review.blind_review import note_revealed
from curation.actions.review.queue import awaiting_second_from
from curation.models import Decision, Row

FORMAT_VERSION = 1
ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class ListedDecision:
    """The names and their order are public, so a new field goes last."""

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


def list_decisions(rows: QuerySet[Row], reader: User | None) -> Iterator[ListedDecision]:
    """In the order of `rows`, and each row's oldest first. `reader` is None for the command line.

    As on the pages, an annotator gets nothing of a row whose second review they may yet give, and
    whoever is shown a first review is noted as having seen it.
    """
    ids = list(rows.values_list("pk", flat=True))
    # A query for every few rows: a slow download must not hold a cursor open.
    for start in range(0, len(ids), ROWS_AT_ONCE):
        some = ids[start : start + ROWS_AT_ONCE]
        by_row = _read(some, reader)
        if reader and by_row:
            note_revealed(reader, by_row)
        yield from (each for row_id in some for each in by_row.get(row_id, ()))


def _read(row_ids: Sequence[str], reader: User | None) -> dict[str, list[ListedDecision]]:
    decisions = Decision.objects.filter(row__in=row_ids)
    if reader and not reader.is_superuser:
        decisions = decisions.exclude(row__in=Row.objects.filter(awaiting_second_from(reader)))
    by_row = defaultdict(list)
    for each in decisions.values(
        *("row", "row__upstream_id", "row__revision_number", "revision__number", "user__username", "choice"),
        *("cause", "reason", "clarity", "fairness", "seconds", "final", "undone", "created_at"),
    ):
        by_row[each["row"]].append(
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
                decided_at=f"{each['created_at'].astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
            )
        )
    return by_row
