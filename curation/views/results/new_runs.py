"""The three ways to start a grading run: from predictions, from a report, and from a model."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from curation.actions.grading_runs.asking import queue_asking, why_no_server
from curation.actions.grading_runs.uploads import File, WrongPredictions, queue_grading, store_report
from curation.errors import Refused
from curation.forms.grading_runs import ModelRunForm, PredictionsForm, ReportForm, RunForm
from curation.views.access import actor, admin_only
from curation.views.pages import show
from curation.views.results.grading_runs import results_of

_shows_and_takes = require_http_methods(["GET", "HEAD", "POST"])


@admin_only
@_shows_and_takes
def upload(request: HttpRequest) -> HttpResponse:
    form = PredictionsForm(**_given(request))
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            if caution := queue_grading(actor(request), form.instance, file.name, file):
                messages.warning(request, caution)
            return redirect(results_of(form.instance))
        except Refused as refusal:
            form.add_error("file", str(refusal))
    return _show(request, "results/upload.html", form)


@admin_only
@_shows_and_takes
def upload_report(request: HttpRequest) -> HttpResponse:
    form = ReportForm(**_given(request))
    if form.is_valid():
        report, answers = form.cleaned_data["report_file"], form.cleaned_data["file"]
        try:
            files = File(report.name, report), File(answers.name, answers) if answers else None
            store_report(actor(request), form.instance, *files)
            return redirect(results_of(form.instance))
        except Refused as refusal:
            form.add_error("file" if isinstance(refusal, WrongPredictions) else "report_file", str(refusal))
    return _show(request, "results/upload_report.html", form)


@admin_only
@_shows_and_takes
def run_model(request: HttpRequest) -> HttpResponse:
    form = ModelRunForm(**_given(request))
    if form.is_valid():
        try:
            queue_asking(actor(request), form.instance, form.settings())
            return redirect(form.instance)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return _show(request, "results/run_model.html", form, no_server=why_no_server())


def _given(request: HttpRequest) -> dict[str, Any]:
    if request.method == "POST":
        return {"data": request.POST, "files": request.FILES}
    return {"initial": {"release": request.GET.get("release")}}


def _show(request: HttpRequest, template: str, form: RunForm, **more: object) -> HttpResponse:
    return show(request, template, {"form": form, **more}, status=400 if form.errors else 200)
