"""Mining and injection: their forms, and each search's funnel and log."""

from collections.abc import Iterator
from dataclasses import asdict

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from curation.actions.searches.controls import queue_search, stop_search
from curation.forms.searches import InjectionForm, MiningForm
from curation.models import Batch, Step
from curation.sources.checks import storable
from curation.views.access import actor, admin_only
from curation.views.imports.batch_list import show_batches
from curation.views.imports.fates import Fates, still_stored
from curation.views.pages import attachment, show, showing_refusal
from curation.views.rows.job_log import as_text

STEPS_SHOWN = 12


@admin_only
@require_http_methods(["GET", "HEAD", "POST"])
def mine(request: HttpRequest) -> HttpResponse:
    return _ask(request, MiningForm, "imports/mine.html")


@admin_only
@require_http_methods(["GET", "HEAD", "POST"])
def inject(request: HttpRequest) -> HttpResponse:
    return _ask(request, InjectionForm, "imports/inject.html")


def _ask(request: HttpRequest, kind: type[MiningForm | InjectionForm], template: str) -> HttpResponse:
    form = kind(request.POST) if request.method == "POST" else kind(initial=request.GET.dict())
    if form.is_valid():
        return redirect("import", queue_search(actor(request), form.options()).pk)
    return show_batches(request, template, form)


def show_search(request: HttpRequest, batch: Batch) -> HttpResponse:
    assert batch.funnel
    jobs, steps = list(batch.jobs.all()), _steps(batch)
    context = {
        "batch": batch,
        "funnel": batch.funnel,
        "more_url": _more_url(batch),
        "queued": None if batch.finished_at or jobs[-1].started_at else jobs[-1],
        "seconds": sum(job.seconds or 0 for job in jobs),
        "breaks": [job for job in jobs[:-1] if job.sentence][-1:],
        "steps": list(steps.order_by("-id")[:STEPS_SHOWN])[::-1],
        "step_count": steps.count(),
        "fates": Fates.of(batch),
        "stored": still_stored([each.row_id for _, heap in batch.funnel.losses for each in heap.examples]),
    }
    return show(request, "imports/search.html", context)


def _more_url(batch: Batch) -> str:
    """The form, filled in as for this search but with twice its limit."""
    assert batch.search
    asked = asdict(batch.search) | {"limit": 2 * (batch.search.limit or 0)}
    query = {name: 1 if value is True else value for name, value in asked.items() if value}
    return reverse("mine" if batch.mining else "inject", query=query)


@admin_only
@require_safe
def download_log(request: HttpRequest, batch_id: int) -> StreamingHttpResponse:
    batch = get_object_or_404(Batch, pk=batch_id)
    headers = attachment(f"batch-{batch.pk}.log")
    return StreamingHttpResponse(_log(batch), content_type="text/plain; charset=utf-8", headers=headers)


def _log(batch: Batch) -> Iterator[str]:
    yield f"{batch}, batch {batch.pk}\n{batch.error}\n"
    for step in _steps(batch).iterator(16):
        yield storable("\n".join(as_text(step))) + "\n"


def _steps(batch: Batch) -> QuerySet[Step]:
    return Step.objects.filter(job__in=list(batch.jobs.values_list("pk", flat=True)))


@admin_only
@require_POST
def stop(request: HttpRequest, batch_id: int) -> HttpResponse:
    batch = get_object_or_404(Batch.objects.searches(), pk=batch_id)
    with showing_refusal(request):
        stop_search(actor(request), batch)
    return redirect("import", batch.pk)


@admin_only
@require_POST
def run_again(request: HttpRequest, batch_id: int) -> HttpResponse:
    options = get_object_or_404(Batch.objects.searches(), pk=batch_id).search
    assert options
    return redirect("import", queue_search(actor(request), options).pk)
