"""What verification has made of a batch's rows so far."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count

from curation.actions.row_states import VERIFIED
from curation.models import Batch, Job, Row, State
from curation.views.dashboard.counts import RowCounts
from grading.core.errors import Reason


@dataclass(frozen=True)
class Fates:
    batch: Batch
    rows: RowCounts

    @classmethod
    def of_each(cls, batches: Sequence[Batch]) -> list["Fates"]:
        """In one query."""
        rows = Row.objects.filter(batch__in=[batch.pk for batch in batches]).order_by()
        cells = defaultdict(list)
        for key, state, reason, count in rows.values_list("batch", "state", "reason").annotate(n=Count("*")):
            cells[key].append(({"state": state, "reason": reason}, count))
        return [cls(batch, _counts(batch, cells[batch.pk])) for batch in batches]

    @classmethod
    def of(cls, batch: Batch) -> "Fates":
        return cls.of_each([batch])[0]

    @cached_property
    def states(self) -> dict[str, RowCounts]:
        return {state.value: self.rows.where("state", state) for state in State}

    @property
    def verified(self) -> RowCounts:
        return self.rows.where("state", *VERIFIED)

    @property
    def outcomes(self) -> list[tuple[str, RowCounts]]:
        """Those that any row has."""
        figures = self.states | {"verified": self.verified}
        names = ("pending", "verified", "blocked", "dropped")
        return [(name, figures[name]) for name in names if figures[name].count]

    @property
    def losses(self) -> list[tuple[str, str, RowCounts]]:
        return [
            (state, Reason(reason).label, self.states[state].where("reason", reason))
            for state in (State.BLOCKED, State.DROPPED)
            for reason in filter(None, self.states[state].values("reason"))
        ]

    @property
    def may_change(self) -> bool:
        return not self.batch.finished_at or bool(self.states[State.PENDING].count)

    def awaited_job(self) -> Job | None:
        """The first pending row's job, unless a row is being verified."""
        if not self.states[State.PENDING].count:
            return None
        if self.batch.pk in Job.objects.running().values_list("row__batch", flat=True):
            return None
        first = self.batch.rows.filter(state=State.PENDING).values("pk")[:1]
        return Job.objects.unfinished().filter(row__in=first).select_related("row").first()


def _counts(batch: Batch, cells: Sequence[tuple[dict[str, str], int]]) -> RowCounts:
    return RowCounts(sum(count for _, count in cells), {"batch": [str(batch.pk)]}, cells)


def still_stored(row_ids: Collection[str]) -> set[str]:
    """A report goes on naming rows that were withdrawn with their own batch."""
    return set(Row.objects.filter(pk__in=row_ids).values_list("pk", flat=True))
