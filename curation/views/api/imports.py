"""Uploading a rows file, and following it until its rows are verified."""

from collections.abc import Iterable
from datetime import datetime

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import File, Form, Query, Router, Status, UploadedFile
from pydantic import Field

from curation.errors import Refused
from curation.forms.imports import UploadForm
from curation.models import Batch
from curation.sources.checks import MAX_ORIGIN
from curation.sources.selection import MOST_ROWS
from curation.views.access import actor
from curation.views.api.bearers import ADMINS
from curation.views.api.failures import BadFields
from curation.views.api.inputs import Repo, Upload, valid
from curation.views.api.outputs import Output, Progress, replies
from curation.views.api.paging import Page, Paging, paged
from curation.views.imports.fates import Fates
from grading.core.task import Language

BAD_ROWS_SHOWN = 1000

router = Router(auth=ADMINS, tags=["Imports"])


class NewImport(Upload):
    origin: str = Field("", max_length=MAX_ORIGIN)
    """The dataset's name, such as swe-bench-lite. Without it, rows may get no credit."""
    repo: list[Repo] = []
    """Only these repositories, such as pallets/flask or tokio-rs/*."""
    language: list[Language] = []
    """Only these languages."""
    limit: int | None = Field(None, ge=1, le=MOST_ROWS)
    """The most new rows."""
    limit_per_repo: int | None = Field(None, ge=1, le=MOST_ROWS)
    set_language: Language | None = None
    """Every row's language, in place of the one inferred from its fix."""
    encoding: str = ""
    """Such as windows-1251. Left empty, it is detected."""
    dry_run: bool = False
    """Counts the rows, and stores none."""


class ImportSummary(Output):
    """A search of a repository for new rows is listed as an import too."""

    id: int
    name: str
    status: Progress
    """`running` until the file is read and none of its rows is pending."""
    error: str
    """Why reading stopped before the end. The rows before that are kept."""
    created_at: datetime
    dry_run: bool
    paused: bool
    added: int
    repeats: int
    """Rows that were here already."""
    refused: int
    """Rows that could not be read."""
    left_out: int
    """By the filters and limits."""
    states: dict[str, int]
    """How many of its rows are in each state."""


class BadRow(Output):
    line: int
    upstream_id: str
    cause: str


class WholeImport(ImportSummary):
    bad_rows: list[BadRow]
    """The first 1,000 of those refused."""


@router.get("/imports", response=replies(Page[ImportSummary]))
def list_imports(request: HttpRequest, paging: Query[Paging]) -> object:
    return paged(request, paging, Batch.objects.defer("bad_rows", "repeated_rows"), _summaries)


@router.post("/imports", response=replies(WholeImport, 202))
def start_import(request: HttpRequest, file: File[list[UploadedFile]], given: Form[NewImport]) -> object:
    """Takes one rows file, or the parts of one release. Workers read it and verify its rows."""
    data = given.form_data() | {"repos": ", ".join(given.repo), "languages": given.language}
    form = valid(UploadForm(data, request.FILES), renamed={"repos": "repo", "languages": "language"})
    try:
        batch = form.queue(actor(request), dry_run=given.dry_run)
    except Refused as refusal:
        raise BadFields({"origin": str(refusal)}) from None
    return Status(202, _whole(batch))


@router.get("/imports/{int:id}", response=replies(WholeImport))
def get_import(request: HttpRequest, id: int) -> object:
    return _whole(get_object_or_404(Batch.objects.defer("repeated_rows"), pk=id))


def _whole(batch: Batch) -> dict[str, object]:
    return _summaries([batch])[0] | {"bad_rows": batch.bad_rows[:BAD_ROWS_SHOWN]}


def _summaries(batches: Iterable[Batch]) -> list[dict[str, object]]:
    return [
        vars(fates.batch)
        | {
            "status": Progress.of(running=fates.may_change, error=fates.batch.error),
            "states": {state: rows.count for state, rows in fates.states.items()},
        }
        for fates in Fates.of_each(list(batches))
    ]
