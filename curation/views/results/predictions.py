"""One prediction: its patch, what grading did with it, its tests and its log."""

from itertools import groupby

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from curation.actions.grading_runs.prompts import known_prompt
from curation.display.diffs import read_diff
from curation.display.scores import CANCELLED, UNANSWERED, WAITING
from curation.display.sheets import first_sheets
from curation.models import Job, Prediction, Row
from curation.views.access import admin_only
from curation.views.pages import show
from curation.views.results.grading_runs import carry_out
from grading.core.results import Status
from grading.evaluation.outcomes import Grade, Outcome

# A longer patch is shown as plain text.
MOST_DIFF_LINES = 3000
MOST_TESTS = 200
MOST_MESSAGES = 1000


def _find(prediction_id: int) -> Prediction:
    return get_object_or_404(Prediction.objects.select_related("run__release"), pk=prediction_id)


@admin_only
@require_safe
def prediction_page(request: HttpRequest, prediction_id: int) -> HttpResponse:
    prediction = _find(prediction_id)
    release, grade = prediction.run.release, prediction.grade
    jobs = list(prediction.jobs.all())
    job = next((each for each in jobs if str(each.pk) == request.GET.get("job")), jobs[-1] if jobs else None)
    steps = list(job.steps.all()) if job else []
    frozen = release.rows.defer(None).get(row_id=prediction.row_id)
    rivals = Prediction.objects.filter(run__release=release, row_id=prediction.row_id)
    context = {
        "prediction": prediction,
        "run": prediction.run,
        "grade": grade,
        "outcome": _outcome_of(prediction, jobs),
        "frozen": frozen,
        "prompt": known_prompt(prediction, frozen),
        "trajectory": _ends_of(prediction.exchange.trajectory),
        "stored_row": Row.objects.filter(pk=prediction.row_id).first(),
        "rivals": rivals.select_related("run").only(
            "outcome", "sample", "unanswered", "run__model_name", "run__sample_numbers"
        ),
        "tests": _not_passing(grade) if grade else {},
        "tallies": _tallies(grade) if grade else [],
        "jobs": jobs,
        "job": job,
        "phases": [(phase, list(members)) for phase, members in groupby(steps, lambda step: step.phase)],
        "opened": steps[-1] if steps and prediction.outcome in ("", Outcome.ERROR, Outcome.TIMEOUT) else None,
        **_as_diff((grade and grade.patch) or prediction.answer),
    }
    return show(request, "results/prediction.html", context)


def _outcome_of(prediction: Prediction, jobs: list[Job]) -> str:
    if prediction.unanswered and prediction.outcome:
        return CANCELLED if jobs[-1].status == Job.Status.CANCELLED else UNANSWERED
    return prediction.outcome or WAITING


def _ends_of(trajectory: list[dict[str, str]]) -> list[tuple[int, dict[str, str]]]:
    """Each message with its number. A long trajectory loses its middle."""
    numbered = list(enumerate(trajectory, 1))
    half = MOST_MESSAGES // 2
    return numbered if len(numbered) <= MOST_MESSAGES else numbered[:half] + numbered[-half:]


def _as_diff(patch: str) -> dict[str, object]:
    diff = read_diff("patch", patch, {})
    sheets = list(first_sheets(diff, MOST_DIFF_LINES))
    return {"diff": diff, "sheets": sheets} if all(sheet.rest is None for sheet in sheets) else {}


def _tallies(grade: Grade) -> list[tuple[str, int, int]]:
    lists = {"fail_to_pass": grade.fail_to_pass, "pass_to_pass": grade.pass_to_pass}
    return [(name, [*each.values()].count(Status.PASSED), len(each)) for name, each in lists.items() if each]


def _not_passing(grade: Grade) -> dict[str, dict[str, object]]:
    statuses = grade.fail_to_pass | grade.pass_to_pass
    broken = set(grade.broken_tests)
    unfixed = [
        name for name in grade.fail_to_pass if statuses[name] is not Status.PASSED and name not in broken
    ]
    kinds = {
        "Broken tests": list(grade.broken_tests),
        "Bug tests that do not pass": unfixed,
        "Files that do not load": [name for name in grade.errors if name not in statuses],
    }
    return {
        heading: {
            "count": len(names),
            "shown": [(name, statuses.get(name), grade.errors.get(name)) for name in names[:MOST_TESTS]],
        }
        for heading, names in kinds.items()
        if names
    }


@admin_only
@require_POST
def steer(request: HttpRequest, prediction_id: int) -> HttpResponse:
    prediction = _find(prediction_id)
    carry_out(request, prediction.run, prediction)
    return redirect(prediction)
