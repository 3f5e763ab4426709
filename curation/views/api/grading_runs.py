"""Grading a model's predictions against a release."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from ninja import File, Form, Query, Router, Status, UploadedFile
from pydantic import Field

from curation.actions.grading_runs.reports import report_of
from curation.actions.grading_runs.uploads import queue_grading
from curation.display.scores import WAITING
from curation.errors import Refused
from curation.forms.grading_runs import MOST_ATTEMPTS, PredictionsForm
from curation.models import GradingRun
from curation.models.grading_runs import LONGEST_NAME
from curation.views.access import actor
from curation.views.api.bearers import ADMINS
from curation.views.api.failures import BadFields
from curation.views.api.inputs import Upload, valid
from curation.views.api.outputs import Output, Progress, replies
from curation.views.api.paging import Page, Paging, paged
from curation.views.results.scoreboard import columns_of

router = Router(auth=ADMINS, tags=["Grading"])


class NewRun(Upload):
    release: int = Field(ge=1)
    """The id of a finished release."""
    model: str = Field("", max_length=LONGEST_NAME)
    """Left empty, it is read from the file. If that holds several, name one."""
    agent: str = Field("", max_length=LONGEST_NAME)
    """The scaffold and its version."""
    attempts: int | None = Field(None, ge=1, le=MOST_ATTEMPTS)
    """How many tries went into one answer."""
    network: bool | None = None
    """Whether it could reach the internet."""
    visible_tests: bool | None = None
    """Whether it could read the tests that grade it."""
    training_cutoff: str = ""
    """Such as 2025-03 or 2025-03-31."""


class Run(Output):
    id: int
    release: int
    model: str
    status: Progress
    error: str
    created_at: datetime
    outcomes: dict[str, int]
    """How many answers have each outcome so far, or are `waiting` or `missing`."""


class StartedRun(Run):
    warnings: list[str]
    """Such as that the predictions were made for another release."""


@router.get("/grading-runs", response=replies(Page[Run]))
def list_grading_runs(request: HttpRequest, paging: Query[Paging]) -> object:
    return paged(request, paging, GradingRun.objects.all(), _summaries)


@router.post("/grading-runs", response=replies(StartedRun, 202))
def start_grading_run(request: HttpRequest, file: File[UploadedFile], given: Form[NewRun]) -> object:
    """Takes a predictions file, in SWE-bench's or Multi-SWE-bench's format. Workers grade it."""
    data = given.form_data() | {"model_name": given.model}
    run = valid(PredictionsForm(data, request.FILES), renamed={"model_name": "model"}).instance
    try:
        caution = queue_grading(actor(request), run, file.name or "", file)
    except Refused as refusal:
        raise BadFields({"file": str(refusal)}) from None
    return Status(202, _summaries([run])[0] | {"warnings": [caution] if caution else []})


@router.get("/grading-runs/{int:id}", response=replies(Run))
def get_grading_run(request: HttpRequest, id: int) -> object:
    return _summaries([get_object_or_404(GradingRun, pk=id)])[0]


@router.get("/grading-runs/{int:id}/report", response=replies(dict[str, Any]))
def get_report(request: HttpRequest, id: int) -> JsonResponse:
    """The report of a finished run, as `patchbench grade --report` writes it."""
    run = get_object_or_404(GradingRun, pk=id)
    if why := columns_of([run])[0].score.why_unrated:
        raise Refused(f"{why}. The report is ready once every prediction has been graded.")
    return JsonResponse(report_of(run, lambda each: request.build_absolute_uri(each.get_absolute_url())))


def _summaries(page: Iterable[GradingRun]) -> list[dict[str, object]]:
    runs = list(page)
    scores = {column.run.pk: column.score for column in columns_of(runs)}
    summaries = []
    for run in runs:
        score = scores[run.pk]
        status = Progress.of(running=bool(score.counts[WAITING]), error=score.why_unrated)
        error = score.why_unrated if status == Progress.FAILED else ""
        named = {"release": run.release_id, "model": run.model_name, "outcomes": score.counts}
        summaries.append(vars(run) | named | {"status": status, "error": error})
    return summaries
