"""The jobs that verified a row or measured its tests, and the commands that they ran."""

from datetime import datetime

from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router

from curation.display.logs import plain_output, readable_command
from curation.models import Job
from curation.views.access import find_row
from curation.views.api.bearers import ANYONE
from curation.views.api.outputs import Output, replies
from curation.views.api.paging import Page, Paging, paged

router = Router(auth=ANYONE, tags=["Rows"])


class LogSummary(Output):
    id: int
    kind: str
    """`verify` or `strength`."""
    status: str
    """`queued`, `running`, `finished`, `interrupted`, `lost` or `cancelled`."""
    reason: str
    sentence: str
    """A code and words for why the job failed. Both are empty if it did not."""
    queued_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class Step(Output):
    phase: str
    title: str
    command: str
    output: str
    exit_code: int | None
    """Null while the command runs, and if it had to be stopped."""
    seconds: float
    finished: bool


class WholeLog(LogSummary):
    steps: list[Step]


@router.get("/rows/{slug:id}/logs", response=replies(Page[LogSummary]))
def list_logs(request: HttpRequest, id: str, paging: Query[Paging]) -> object:
    """One log for each job that the row has had."""
    return paged(request, paging, _jobs(request, id), list)


@router.get("/rows/{slug:id}/logs/{int:log_id}", response=replies(WholeLog))
def get_log(request: HttpRequest, id: str, log_id: int) -> object:
    job = get_object_or_404(_jobs(request, id), pk=log_id)
    steps = [
        vars(step) | {"command": readable_command(step.command), "output": plain_output(step.output)}
        for step in job.steps.all()
    ]
    return vars(job) | {"steps": steps}


def _jobs(request: HttpRequest, row_id: str) -> QuerySet[Job]:
    row = find_row(request, row_id)
    return Job.objects.filter(Q(row=row) | Q(strength=row.pk))
