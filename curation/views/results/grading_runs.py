"""One grading run: its page, its controls and its downloads."""

import json

from django.contrib import messages
from django.db.models import Count, FloatField, Q, Sum
from django.db.models.functions import Cast
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.text import slugify
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from curation.actions.grading_runs import controls
from curation.actions.grading_runs.reports import prediction_lines, report_of
from curation.display.scores import LABELS, MISSING, UNANSWERED, WAITING
from curation.errors import Refused
from curation.models import GradingRun, Prediction
from curation.views.access import actor, admin_only
from curation.views.pages import attachment, show, showing_refusal
from curation.views.results.scoreboard import columns_of
from grading.evaluation.outcomes import Outcome

# The page leaves these out while there is none.
RARE = (WAITING, UNANSWERED)


def _find(grading_run_id: int) -> GradingRun:
    return get_object_or_404(GradingRun.objects.select_related("release", "created_by"), pk=grading_run_id)


def results_of(run: GradingRun) -> str:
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
        "outcomes": [(name, LABELS[name], n) for name, n in score.counts.items() if n or name not in RARE],
        "errors": score.having(Outcome.ERROR),
        "unanswered": score.having(UNANSWERED),
        "missing": dict(score.having(MISSING)),
        "usage": _usage(run) if run.has_answers else {},
    }
    return show(request, "results/run.html", context)


def _usage(run: GradingRun) -> dict[str, float | None]:
    # As floats, since a file may state numbers whose sum no integer column holds.
    return run.predictions.aggregate(
        answered=Count("pk", filter=Q(unanswered=False)),
        sent=Sum(Cast("prompt_tokens", FloatField())),
        received=Sum(Cast("completion_tokens", FloatField())),
    )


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
    return redirect(results_of(run))


@admin_only
@require_safe
def report(request: HttpRequest, grading_run_id: int) -> HttpResponse:
    run = _find(grading_run_id)
    if columns_of([run])[0].score.why_unrated:
        messages.error(request, "The report is ready once every prediction has been graded.")
        return redirect(run)
    content = report_of(run, lambda each: request.build_absolute_uri(each.get_absolute_url()))
    headers = attachment(f"{slugify(str(run))}.json")
    return HttpResponse(
        json.dumps(content, indent=2) + "\n", content_type="application/json", headers=headers
    )


@admin_only
@require_safe
def answers(request: HttpRequest, grading_run_id: int) -> HttpResponseBase:
    run = _find(grading_run_id)
    if not run.asked_here:
        messages.error(request, "This run's predictions came in a file, which its uploader has.")
        return redirect(run)
    headers = attachment(f"{slugify(str(run))}.jsonl")
    return StreamingHttpResponse(prediction_lines(run), content_type="application/jsonl", headers=headers)
