"""Rates over all of a release's rows. A missing prediction or an error counts against the model."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from curation.statistics import paired_p_value
from grading.evaluation.estimates import interval
from grading.evaluation.outcomes import Outcome

# Beside the grader's own outcomes.
WAITING, MISSING, CANCELLED = "waiting", "missing", "cancelled"
# Every outcome's label, in the order in which pages list them.
LABELS = {each.value: each.label for each in Outcome}
LABELS |= {CANCELLED: "Cancelled", MISSING: "Missing", WAITING: "Waiting"}


class Listed(NamedTuple):
    """What the pages need to know of a release's row."""

    id: str
    upstream_id: str
    repo: str
    language: str
    source: str


class Cell(NamedTuple):
    outcome: str
    prediction_id: int | None = None

    @property
    def label(self) -> str:
        return LABELS[self.outcome]


@dataclass(frozen=True)
class Rate:
    count: int
    total: int

    @property
    def percent(self) -> float:
        return 100 * self.count / self.total if self.total else 0.0

    @property
    def low(self) -> float:
        return 100 * interval(self.count, self.total)[0]

    @property
    def high(self) -> float:
        return 100 * interval(self.count, self.total)[1]


@dataclass(frozen=True)
class Lead:
    """Two runs on the same rows: how many each alone resolved."""

    won: int
    lost: int

    @cached_property
    def p_value(self) -> float:
        return paired_p_value(self.won, self.lost)


@dataclass(frozen=True)
class Score:
    """One run on some rows."""

    cells: Mapping[Listed, Cell]

    @cached_property
    def counts(self) -> dict[str, int]:
        counted = Counter(cell.outcome for cell in self.cells.values())
        return {outcome: counted[outcome] for outcome in LABELS}

    @property
    def resolved(self) -> Rate:
        return Rate(self.counts[Outcome.RESOLVED], len(self.cells))

    @property
    def regressed(self) -> Rate:
        return Rate(self.counts[Outcome.REGRESSED], len(self.cells))

    @property
    def predicted(self) -> int:
        return len(self.cells) - self.counts[MISSING]

    @property
    def graded(self) -> int:
        """The predictions that have a verdict."""
        return self.predicted - self.counts[WAITING] - self.retriable

    @property
    def retriable(self) -> int:
        return self.counts[Outcome.ERROR] + self.counts[CANCELLED]

    @property
    def why_unrated(self) -> str:
        """Empty for a finished run. The rates of any other would measure the grading, not the model."""
        progress = f"{self.graded:,} of {self.predicted:,} graded"
        if self.counts[WAITING]:
            return f"Not finished: {progress}"
        if self.counts[CANCELLED]:
            return f"Cancelled: {progress}"
        return "" if self.graded else f"Grading failed: {progress}"

    def rows(self, outcome: str) -> list[Listed]:
        return [row for row, cell in self.cells.items() if cell.outcome == outcome]

    def where(self, field: str, value: str) -> "Score":
        return Score({row: cell for row, cell in self.cells.items() if getattr(row, field) == value})

    def against(self, other: "Score") -> Lead:
        ours, theirs = set(self.rows(Outcome.RESOLVED)), set(other.rows(Outcome.RESOLVED))
        return Lead(len(ours - theirs), len(theirs - ours))


def score(rows: Iterable[Listed], predicted: Mapping[str, Cell]) -> Score:
    return Score({row: predicted.get(row.id, Cell(MISSING)) for row in rows})
