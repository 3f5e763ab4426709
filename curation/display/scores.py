"""Rates over all of a release's rows. A missing prediction or an error counts against the model."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import fsum
from typing import NamedTuple

from curation.sources.candidate import Source
from curation.statistics import paired_p_value
from grading.evaluation.estimates import interval, pass_at
from grading.evaluation.outcomes import Outcome

# Beside the grader's own outcomes.
WAITING, MISSING, CANCELLED, UNANSWERED = "waiting", "missing", "cancelled", "unanswered"
# Every outcome's label, in the order in which pages list them.
LABELS = {each.value: each.label for each in Outcome}
LABELS |= {UNANSWERED: "No answer", CANCELLED: "Cancelled", MISSING: "Missing", WAITING: "Waiting"}
# Pages give pass@k for these, and for the number of samples.
USUAL_K = (1, 2, 5, 10, 20, 50)


class Listed(NamedTuple):
    """What the pages need to know of a release's row."""

    id: str
    upstream_id: str
    repo: str
    language: str
    source: str


class Cell(NamedTuple):
    """One sample on one row."""

    outcome: str
    prediction_id: int | None = None


@dataclass(frozen=True)
class Tries:
    """Every sample on one row."""

    cells: tuple[Cell, ...]

    @property
    def resolved(self) -> int:
        return sum(cell.outcome == Outcome.RESOLVED for cell in self.cells)

    @cached_property
    def best(self) -> Cell:
        return min(self.cells, key=lambda cell: list(LABELS).index(cell.outcome))

    @property
    def label(self) -> str:
        if self.resolved and len(self.cells) > 1:
            return f"{self.resolved} of {len(self.cells)} resolved"
        return LABELS[self.best.outcome]


@dataclass(frozen=True)
class Rate:
    """`count` is over all samples. As in the report, the interval counts each row once."""

    count: float
    rows: int
    samples: int = 1

    @property
    def total(self) -> int:
        return self.rows * self.samples

    @property
    def percent(self) -> float:
        return 100 * self.count / self.total if self.total else 0.0

    @property
    def low(self) -> float:
        return 100 * interval(self.count / self.samples, self.rows)[0]

    @property
    def high(self) -> float:
        return 100 * interval(self.count / self.samples, self.rows)[1]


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

    tries: Mapping[Listed, Tries]
    samples: int = 1

    @cached_property
    def counts(self) -> dict[str, int]:
        counted = Counter(cell.outcome for tries in self.tries.values() for cell in tries.cells)
        return {outcome: counted[outcome] for outcome in LABELS}

    @property
    def resolved(self) -> Rate:
        return Rate(self.counts[Outcome.RESOLVED], len(self.tries), self.samples)

    @property
    def regressed(self) -> Rate:
        return Rate(self.counts[Outcome.REGRESSED], len(self.tries), self.samples)

    @cached_property
    def pass_at_k(self) -> list[tuple[int, Rate]]:
        resolved = [tries.resolved for tries in self.tries.values()]
        return [
            (k, Rate(fsum(pass_at(k, count, self.samples) for count in resolved), len(resolved)))
            for k in (*(k for k in USUAL_K if k < self.samples), self.samples)
        ]

    @property
    def synthetic_rows(self) -> int:
        return sum(row.source == Source.SYNTHETIC for row in self.tries)

    @property
    def predicted(self) -> int:
        return self.resolved.total - self.counts[MISSING]

    @property
    def graded(self) -> int:
        """The predictions that have a verdict."""
        return self.predicted - self.counts[WAITING] - self.retriable

    @property
    def retriable(self) -> int:
        return self.counts[Outcome.ERROR] + self.counts[CANCELLED] + self.counts[UNANSWERED]

    @property
    def why_unrated(self) -> str:
        """Empty for a finished run. The rates of any other would measure the grading, not the model."""
        progress = f"{self.graded:,} of {self.predicted:,} graded"
        if self.counts[WAITING]:
            return f"Not finished: {progress}"
        if self.counts[CANCELLED]:
            return f"Cancelled: {progress}"
        if self.graded:
            return ""
        return f"{'Asking' if self.counts[UNANSWERED] else 'Grading'} failed: {progress}"

    def having(self, outcome: str) -> list[tuple[Listed, Cell]]:
        every = ((row, cell) for row, tries in self.tries.items() for cell in tries.cells)
        return [(row, cell) for row, cell in every if cell.outcome == outcome]

    def where(self, field: str, value: str) -> "Score":
        return self.on({row.id for row in self.tries if getattr(row, field) == value})

    def on(self, row_ids: Collection[str]) -> "Score":
        return Score({row: tries for row, tries in self.tries.items() if row.id in row_ids}, self.samples)

    def against(self, other: "Score") -> Lead | None:
        """McNemar's test needs one outcome for each row."""
        if self.samples > 1 or other.samples > 1:
            return None
        ours, theirs = ({row for row, _ in each.having(Outcome.RESOLVED)} for each in (self, other))
        return Lead(len(ours - theirs), len(theirs - ours))


def score(rows: Iterable[Listed], samples: Sequence[Mapping[str, Cell]]) -> Score:
    """Each sample has its cells by row id."""
    tries = {row: Tries(tuple(sample.get(row.id, Cell(MISSING)) for sample in samples)) for row in rows}
    return Score(tries, len(samples))
