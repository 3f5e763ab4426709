"""One grading run: its upload, its page and its report."""

import json

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.text import slugify
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from curation.actions.grading_runs import controls
from curation.display.scores import LABELS, MISSING, WAITING
from curation.errors import Refused
from curation.forms.grading_runs import RunForm
from curation.models import GradingRun, Prediction
from curation.views.access import actor, admin_only
from curation.views.pages import attachment, show, showing_refusal
from curation.views.results.scoreboard import columns_of
from grading.evaluation.matches import Matching
from grading.evaluation.outcomes import Outcome
from grading.evaluation.report import Heading, build_report
from grading.release.folder import MANIFEST


def _find(grading_run_id: int) -> GradingRun:
    return get_object_or_404(GradingRun.objects.select_related("release", "created_by"), pk=grading_run_id)


@admin_only
@require_http_methods(["GET", "HEAD", "POST"])
def upload(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        form = RunForm(request.POST, request.FILES)
    else:
        form = RunForm(initial={"release": request.GET.get("release")})
    if form.is_valid():
        file, run = form.cleaned_data["file"], form.instance
        try:
            controls.queue_grading(actor(request), run, file.name, file)
            return redirect(_results_of(run))
        except Refused as refusal:
            form.add_error("file", str(refusal))
    return show(request, "results/upload.html", {"form": form}, status=400 if form.errors else 200)


def _results_of(run: GradingRun) -> str:
    return f"{reverse('results')}?release={run.release_id}"


@admin_only
@require_safe
def run_page(request: HttpRequest, grading_run_id: int) -> HttpResponse:
    run = _find(grading_run_id)
    [column] = columns_of([run])
    score = column.score
    context = {
        "run": run,
        "column": column,
        "columns": [column],
        "outcomes": [(name, LABELS[name], n) for name, n in score.counts.items() if n or name != WAITING],
        "errors": [(row, score.cells[row]) for row in score.rows(Outcome.ERROR)],
        "missing": score.rows(MISSING),
    }
    return show(request, "results/run.html", context)


@admin_only
@require_POST
def steer(request: HttpRequest, grading_run_id: int) -> HttpResponse:
    run = _find(grading_run_id)
    carry_out(request, run)
    return redirect(run)


def carry_out(request: HttpRequest, run: GradingRun, only: Prediction | None = None) -> None:
    with showing_refusal(request):
        if not (action := controls.ACTIONS.get(request.POST.get("action", ""))):
            raise Refused("Choose whether to retry or to cancel.")
        messages.success(request, action(actor(request), run, only))


@admin_only
@require_http_methods(["GET", "HEAD", "POST"])
def delete(request: HttpRequest, grading_run_id: int) -> HttpResponse:
    run = _find(grading_run_id)
    if request.method != "POST":
        return show(request, "results/delete.html", {"run": run, "count": run.predictions.count()})
    messages.success(request, controls.delete_run(actor(request), run))
    return redirect(_results_of(run))


@admin_only
@require_safe
def report(request: HttpRequest, grading_run_id: int) -> HttpResponse:
    run = _find(grading_run_id)
    predictions = list(run.predictions.defer("answer"))
    grades = {each.row_id: each.grade for each in predictions if each.grade}
    if len(grades) < len(predictions) or columns_of([run])[0].score.why_unrated:
        messages.error(request, "The report is ready once every prediction has been graded.")
        return redirect(run)
    given = {each.row_id: each.given_id for each in predictions}
    missing = tuple(each for each in run.release.rows.values_list("row_id", flat=True) if each not in given)
    logs = {each.row_id: request.build_absolute_uri(each.get_absolute_url()) for each in predictions}
    manifest = run.release.contents.files[MANIFEST]
    heading = Heading(str(run.release), manifest.sha256, run.model_name, run.conditions)
    content = build_report(heading, Matching(given, missing, tuple(run.unknown_ids)), grades, logs)
    headers = attachment(f"{slugify(str(run))}.json")
    return HttpResponse(
        json.dumps(content, indent=2) + "\n", content_type="application/json", headers=headers
    )
