"""Runs side by side: their rates, what makes them unlike, and their rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db.models import Case, F, OuterRef, Q, Subquery, Value, When
from django.db.models.lookups import Exact

from curation.display.scores import CANCELLED, LABELS, MISSING, WAITING, Cell, Lead, Listed, Score, score
from curation.models import FrozenRow, GradingRun, Job, Prediction
from curation.models.rows import language_choices
from curation.sources.candidate import Source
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
    # Against the first column. None where the two are not finished runs on one release.
    lead: Lead | None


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
    cells: dict[int, dict[str, Cell]] = defaultdict(dict)
    stored = Prediction.objects.filter(run__in=runs).values_list("run_id", "row_id", _outcome(), "id")
    for run_id, row_id, outcome, prediction_id in stored:
        cells[run_id][row_id] = Cell(outcome or WAITING, prediction_id)
    return {run.pk: score(rows[run.release_id], cells[run.pk]) for run in runs}


def _outcome() -> Case:
    """A cancelled prediction is stored as an error, and only its last job tells the two apart."""
    last_job = Job.objects.filter(prediction=OuterRef("pk")).order_by("-pk").values("status")[:1]
    cancelled = Q(outcome=Outcome.ERROR) & Q(Exact(Subquery(last_job), Job.Status.CANCELLED))
    return Case(When(cancelled, then=Value(CANCELLED)), default=F("outcome"))


def breakdowns(columns: Sequence[RunColumn]) -> list[Breakdown]:
    sources = [(each.value, each.value.capitalize()) for each in Source]
    rated = [column for column in columns if not column.score.why_unrated]
    return [*_groups(rated, "language", language_choices()), *_groups(rated, "source", sources)]


def _groups(
    columns: Sequence[RunColumn], field: str, choices: Sequence[tuple[str, str]]
) -> Iterator[Breakdown]:
    for value, label in choices:
        scores = [(column, column.score.where(field, value)) for column in columns]
        if sizes := sorted({len(each.cells) for _, each in scores} - {0}):
            yield Breakdown(label, sizes, scores)


def conditions(columns: Sequence[RunColumn]) -> list[Condition]:
    stated = [column.run.described() for column in columns]
    return [
        Condition(label, [(column, each[label]) for column, each in zip(columns, stated, strict=True)])
        for label in (stated[0] if stated else ())
    ]


def grid(columns: Sequence[RunColumn]) -> list[tuple[Listed, list[Cell | None]]]:
    """A cell is None where the run's release does not hold the row."""
    rows = sorted({row.id: row for column in columns for row in column.score.cells}.values())
    by_id = [{row.id: cell for row, cell in column.score.cells.items()} for column in columns]
    return [(row, [cells.get(row.id) for cells in by_id]) for row in rows]


def filters_passed(cells: Sequence[Cell | None]) -> set[str]:
    outcomes = {cell.outcome for cell in cells if cell}
    failures = outcomes - {Outcome.RESOLVED, Outcome.ERROR, CANCELLED, MISSING, WAITING}
    return outcomes | {CONTESTED} if failures and Outcome.RESOLVED in outcomes else outcomes
