"""Verification logs, and stopping or repeating their job."""

from collections.abc import Iterator
from itertools import groupby

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from curation.actions.suggestions.controls import cancel_suggestions
from curation.actions.verification.controls import RETRYABLE, cancel_row_job, retry_row
from curation.display import failures, logs
from curation.models import Job, JobKind, Row, Step
from curation.sources.checks import storable
from curation.views.access import actor, admin_only, find_row
from curation.views.pages import attachment, show, showing_refusal


def _find(request: HttpRequest, row_id: str, job_id: int) -> tuple[Row, Job]:
    row = find_row(request, row_id)
    trials = Q(kind=JobKind.TRIAL, suggestion__row=row)
    return row, get_object_or_404(Job, Q(row=row) | Q(strength=row.pk) | trials, pk=job_id)


@require_safe
def job_log(request: HttpRequest, row_id: str, job_id: int) -> HttpResponse:
    row, job = _find(request, row_id, job_id)
    steps, opened = list(job.steps.all()), None
    if job.sentence or not job.finished_at:
        opened = failures.failing_step(steps, job.reason, job.blamed_test, job.blamed_statuses)
    statuses: dict[str, str] = dict(zip(failures.TEST_PHASES, job.blamed_statuses, strict=False))
    context = {
        "row": row,
        "job": job,
        "jobs": Job.objects.filter(kind=job.kind, **JobKind(job.kind).subject_fields(job.subject_key)),
        "retryable": row.state in RETRYABLE and not job.suggestion_id,
        "phases": [
            (phase, list(members), statuses.get(phase))
            for phase, members in groupby(steps, lambda step: step.phase)
        ],
        "opened": opened,
        "excerpt": opened and failures.around_test(logs.plain_output(opened.output), job.blamed_test),
    }
    return show(request, "jobs/log.html", context)


@require_safe
def download_log(request: HttpRequest, row_id: str, job_id: int) -> HttpResponse:
    row, job = _find(request, row_id, job_id)
    lines = [f"{row}, job {job.pk}: {job.reason or job.status}", job.sentence]
    lines += [line for step in job.steps.all() for line in as_text(step)]
    headers = attachment(f"{row}-job-{job.pk}.log")
    return HttpResponse(storable("\n".join(lines)), content_type="text/plain; charset=utf-8", headers=headers)


def as_text(step: Step) -> Iterator[str]:
    unended = "stopped" if step.finished else "running"
    ending = unended if step.exit_code is None else f"exit {step.exit_code}"
    phase = logs.PHASE_TITLES.get(step.phase, step.phase)
    yield f"\n== {phase}: {step.title} ({ending}, {logs.duration(step.seconds)})"
    if step.command:
        yield f"$ {logs.readable_command(step.command)}"
    yield logs.plain_output(step.output)


@admin_only
@require_POST
def cancel(request: HttpRequest, row_id: str, job_id: int) -> HttpResponse:
    row, job = _find(request, row_id, job_id)
    with showing_refusal(request):
        if job.suggestion_id:
            cancel_suggestions(actor(request), row.suggestions.filter(pk=job.suggestion_id))
        else:
            cancel_row_job(actor(request), job)
    return redirect("job_log", row.pk, job.pk)


@admin_only
@require_POST
def retry(request: HttpRequest, row_id: str) -> HttpResponse:
    row = find_row(request, row_id)
    with showing_refusal(request):
        retry_row(actor(request), row.pk, accept_shorter="accept_shorter" in request.POST)
        messages.success(request, f"Queued a new job for {row}.")
        return redirect("job_log", row.pk, row.jobs.latest("pk").pk)
    return redirect(row)
