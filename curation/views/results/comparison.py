"""The Results page: grading runs side by side."""

from collections import Counter

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from curation.display.latex import results_table
from curation.display.scores import WAITING
from curation.models import GradingRun, Release
from curation.views.access import admin_only
from curation.views.pages import page_of, show
from curation.views.results import scoreboard


@admin_only
@require_safe
def results(request: HttpRequest) -> HttpResponse:
    every_run = list(GradingRun.objects.select_related("release").defer("release__contents"))
    releases = list(Release.objects.ready().defer("contents"))
    runs, release = chosen_runs(request, every_run, releases)
    columns = scoreboard.columns_of(runs)
    context = {
        "releases": releases,
        "release": release,
        "every_run": sorted(every_run, key=lambda run: -run.release_id),
        "runs": runs,
        "busy": any(column.score.counts[WAITING] for column in columns),
        "finished": any(not column.score.why_unrated for column in columns),
        "latex": results_table(
            (f"{each.name} (uploaded report)" if each.run.report else each.name, each.score)
            for each in columns
        ),
    }
    return show(request, "results/page.html", context | side_by_side(columns) | _grid(request, columns))


def side_by_side(columns: list[scoreboard.RunColumn]) -> dict[str, object]:
    """What this page shares with the one that is published."""
    conditions = scoreboard.conditions(columns)
    return {
        "columns": columns,
        "compared": any(column.lead for column in columns),
        "breakdowns": scoreboard.breakdowns(columns),
        "sampled": [each for each in columns if each.score.samples > 1 and not each.score.why_unrated],
        "dated": [column for column in columns if column.periods],
        "conditions": conditions,
        "differences": [condition for condition in conditions if condition.differs],
    }


def chosen_runs(
    request: HttpRequest, every_run: list[GradingRun], releases: list[Release]
) -> tuple[list[GradingRun], Release | None]:
    """The runs asked for, or else a release's. The release is None if the runs are of several."""
    if runs := [run for run in every_run if str(run.pk) in request.GET.getlist("run")]:
        return runs, runs[0].release if len({run.release_id for run in runs}) == 1 else None
    if wanted := request.GET.get("release"):
        release = next((each for each in releases if str(each.pk) == wanted), None)
        if release is None:
            raise Http404
    else:
        release = every_run[-1].release if every_run else next(iter(releases), None)
    return [run for run in every_run if run.release == release], release


def _grid(request: HttpRequest, columns: list[scoreboard.RunColumn]) -> dict[str, object]:
    lines = scoreboard.grid(columns)
    passed = [scoreboard.filters_passed(cells) for _, cells in lines]
    counts = Counter(name for names in passed for name in names)
    outcome = asked if (asked := request.GET.get("outcome", "")) in scoreboard.FILTERS else ""
    shown = [line for line, names in zip(lines, passed, strict=True) if not outcome or outcome in names]
    return {
        "row_count": len(lines),
        "outcome": outcome,
        "filters": [
            (name, label, counts[name])
            for name, label in scoreboard.FILTERS.items()
            if counts[name] or name == outcome
        ],
        "page": page_of(request, shown),
    }
