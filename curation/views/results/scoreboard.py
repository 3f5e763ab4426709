"""Runs side by side: their rates, what makes them unlike, and their rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Case, F, OuterRef, Q, Subquery, Value, When
from django.db.models.lookups import Exact

from curation.display.scores import (
    CANCELLED,
    LABELS,
    MISSING,
    UNANSWERED,
    WAITING,
    Cell,
    Lead,
    Listed,
    Score,
    Tries,
    score,
)
from curation.models import FrozenRow, GradingRun, Job, Prediction
from curation.models.rows import language_choices
from curation.sources.candidate import Source
from grading.evaluation.cutoff import PERIODS, period_of
from grading.evaluation.outcomes import Outcome

# The grid's filter for rows that one run resolved and another was graded on and did not.
CONTESTED = "contested"
FILTERS = {CONTESTED: "Runs disagree", **LABELS}
# How many colours results.css has for runs.
COLOURS = 6


@dataclass(frozen=True)
class RunColumn:
    run: GradingRun
    name: str
    colour: int
    score: Score
    # Against the first column. None where the two are not finished runs of one sample on one release.
    lead: Lead | None

    @cached_property
    def periods(self) -> list[tuple[str, Score]]:
        """Its score on each side of its training cut-off. Empty without one, or if no row has a date."""
        dates, cutoff = self.run.row_dates, self.run.training_cutoff
        if self.score.why_unrated or not dates:
            return []
        found = {row.id: period_of(dates.get(row.id, ""), cutoff) for row in self.score.tries}
        ids = {period: {row_id for row_id in found if found[row_id] == period} for period in PERIODS}
        return [(period, self.score.on(ids[period])) for period in PERIODS if ids[period]]


@dataclass(frozen=True)
class Breakdown:
    label: str
    # Each number of rows that the runs' releases have in it.
    sizes: list[int]
    scores: list[tuple[RunColumn, Score]]

    @property
    def best(self) -> float:
        return max(each.resolved.percent for _, each in self.scores)


@dataclass(frozen=True)
class Condition:
    label: str
    values: list[tuple[RunColumn, str]]

    @property
    def differs(self) -> bool:
        return len({value.casefold() for _, value in self.values}) > 1


def columns_of(runs: Sequence[GradingRun]) -> list[RunColumn]:
    """Best first, then those without rates. A run's colour follows its age, so that it never changes."""
    scores = _scores(runs)
    rated = [run for run in runs if not scores[run.pk].why_unrated]
    ranked = sorted(rated, key=lambda run: -scores[run.pk].resolved.percent)
    ranked += [run for run in runs if run not in rated]
    names = [run.model_name for run in runs]

    def lead(run: GradingRun) -> Lead | None:
        ours, best = scores[run.pk], scores[ranked[0].pk]
        alike = run != ranked[0] and run.release_id == ranked[0].release_id
        return ours.against(best) if alike and run in rated else None

    return [
        RunColumn(
            run=run,
            name=run.model_name if names.count(run.model_name) == 1 else str(run),
            colour=runs.index(run) % COLOURS,
            score=scores[run.pk],
            lead=lead(run),
        )
        for run in ranked
    ]


def _scores(runs: Sequence[GradingRun]) -> dict[int, Score]:
    rows = defaultdict(list)
    frozen = FrozenRow.objects.filter(release__in={run.release_id for run in runs})
    for release_id, *facts in frozen.values_list("release_id", "row_id", *Listed._fields[1:]):
        rows[release_id].append(Listed(*facts))
    cells: dict[tuple[int, int], dict[str, Cell]] = defaultdict(dict)
    stored = Prediction.objects.filter(run__in=runs).values_list(
        "run_id", "sample", "row_id", _outcome(), "id"
    )
    for run_id, sample, row_id, outcome, prediction_id in stored:
        cells[run_id, sample][row_id] = Cell(outcome or WAITING, prediction_id)
    return {
        run.pk: score(rows[run.release_id], [cells[run.pk, sample] for sample in run.sample_numbers])
        for run in runs
    }


def _outcome() -> Case:
    """A cancelled prediction is stored as an error, and only its last job tells the two apart."""
    last_job = Job.objects.filter(prediction=OuterRef("pk")).order_by("-pk").values("status")[:1]
    cancelled = Q(outcome=Outcome.ERROR) & Q(Exact(Subquery(last_job), Job.Status.CANCELLED))
    failed = When(outcome=Outcome.ERROR, unanswered=True, then=Value(UNANSWERED))
    return Case(When(cancelled, then=Value(CANCELLED)), failed, default=F("outcome"))


def breakdowns(columns: Sequence[RunColumn]) -> list[Breakdown]:
    sources = [(each.value, each.value.capitalize()) for each in Source]
    rated = [column for column in columns if not column.score.why_unrated]
    return [*_groups(rated, "language", language_choices()), *_groups(rated, "source", sources)]


def _groups(
    columns: Sequence[RunColumn], field: str, choices: Sequence[tuple[str, str]]
) -> Iterator[Breakdown]:
    for value, label in choices:
        scores = [(column, column.score.where(field, value)) for column in columns]
        if sizes := sorted({len(each.tries) for _, each in scores} - {0}):
            yield Breakdown(label, sizes, scores)


def conditions(columns: Sequence[RunColumn]) -> list[Condition]:
    stated = [column.run.described() for column in columns]
    return [
        Condition(label, [(column, each[label]) for column, each in zip(columns, stated, strict=True)])
        for label in (stated[0] if stated else ())
    ]


def grid(columns: Sequence[RunColumn]) -> list[tuple[Listed, list[Tries | None]]]:
    """None stands where the run's release does not hold the row."""
    rows = sorted({row.id: row for column in columns for row in column.score.tries}.values())
    by_id = [{row.id: tries for row, tries in column.score.tries.items()} for column in columns]
    return [(row, [each.get(row.id) for each in by_id]) for row in rows]


def filters_passed(line: Sequence[Tries | None]) -> set[str]:
    outcomes = {cell.outcome for tries in line if tries for cell in tries.cells}
    best = {tries.best.outcome for tries in line if tries}
    failures = best - {Outcome.RESOLVED, Outcome.ERROR, UNANSWERED, CANCELLED, MISSING, WAITING}
    return outcomes | {CONTESTED} if failures and Outcome.RESOLVED in best else outcomes
