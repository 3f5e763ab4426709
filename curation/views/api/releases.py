"""Making a release, and downloading its files."""

import json
from collections.abc import Iterable
from datetime import datetime

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status
from pydantic import ConfigDict, Field, StrictBool, StrictInt

from curation.actions.releases.creation import queue_release
from curation.errors import Refused
from curation.exports.publication import LONGEST_CANARY, LONGEST_TEXT
from curation.forms.releases import ReleaseForm
from curation.models import Release
from curation.models.reviews import RATINGS
from curation.screening.findings import Verdict
from curation.sources.candidate import Source
from curation.sources.selection import MOST_ROWS
from curation.views.access import actor
from curation.views.api.bearers import ADMINS
from curation.views.api.inputs import Body, Repo, valid
from curation.views.api.outputs import Output, Progress, replies
from curation.views.api.paging import Page, Paging, paged
from curation.views.releases.release_page import file_of
from grading.core.task import Language

_BYTES = {"schema": {"type": "string", "format": "binary"}}
_DOWNLOAD = {"responses": {200: {"content": {"application/zip": _BYTES, "application/octet-stream": _BYTES}}}}

router = Router(auth=ADMINS, tags=["Releases"])


class NewRelease(Body):
    """With no filter, it asks for every approved row. An empty list is refused, lest it mean them all."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"name": "v1.0"}]})

    name: str = ""
    """Such as v1.0."""
    ids: list[str] = Field(default_factory=list, min_length=1)
    """Only these rows, by our ids or upstream's."""
    language: list[Language] = Field(default_factory=list, min_length=1)
    source: Source | None = None
    leak: Verdict | None = None
    repo: list[Repo] = Field(default_factory=list, min_length=1)
    """Such as pallets/flask or tokio-rs/*."""
    batch: StrictInt | None = Field(None, ge=1)
    """The id of the import that the rows came in."""
    without_unread: StrictBool = False
    """Only rows that a person read."""
    permissive_only: StrictBool = False
    without_exposed: StrictBool = False
    """No row whose fix another shows."""
    without_trained: StrictBool = False
    """No row that went into fine-tuning chats."""
    min_strength: StrictInt | None = Field(None, ge=1, le=100)
    """The least percentage of planted bugs caught."""
    min_rating: StrictInt | None = Field(None, ge=1, le=RATINGS[-1])
    """The least rating, for clarity and fairness alike. Rows that nobody rated stay out too."""
    quota: dict[Language, StrictInt] = {}
    """The most rows in each language. JavaScript's covers TypeScript, unless that has its own."""
    limit_per_repo: StrictInt | None = Field(None, ge=1, le=MOST_ROWS)
    seed: StrictInt | None = Field(None, ge=0, le=MOST_ROWS)
    """Of the draws that keep to a limit or a quota."""
    publish_gold: StrictBool = False
    description: str = Field("", max_length=LONGEST_TEXT)
    citation: str = Field("", max_length=LONGEST_TEXT)
    canary: str = Field("", max_length=LONGEST_CANARY)


class ReleaseSummary(Output):
    id: int
    name: str
    status: Progress
    error: str
    created_at: datetime
    row_count: int


class ReleaseFile(Output):
    name: str
    size: int
    sha256: str
    public: bool


class LeftOut(Output):
    id: str
    hold: str
    """A code for what kept this row out."""
    sentence: str


class WholeRelease(ReleaseSummary):
    files: list[ReleaseFile]
    left_out: list[LeftOut]
    warnings: list[str]
    """About quotas that were not filled, and rows that went in all the same."""


@router.get("/releases", response=replies(Page[ReleaseSummary]))
def list_releases(request: HttpRequest, paging: Query[Paging]) -> object:
    return paged(request, paging, Release.objects.defer("contents"), _summaries)


@router.post("/releases", response=replies(WholeRelease, 202))
def start_release(request: HttpRequest, given: NewRelease) -> object:
    """A worker copies the approved rows that pass the filters and the gate into a release's files."""
    as_typed = {
        "ids": json.dumps(given.ids) if given.ids else "",
        "repo": ", ".join(given.repo),
        "read_only": given.without_unread,
        "quota": ", ".join(f"{language}={rows}" for language, rows in given.quota.items()),
    }
    form = valid(ReleaseForm(given.form_data() | as_typed))
    release = queue_release(actor(request), form.cleaned_data["name"], form.plan(), None, form.publication())
    return Status(202, _whole(release))


@router.get("/releases/{int:id}", response=replies(WholeRelease))
def get_release(request: HttpRequest, id: int) -> object:
    return _whole(get_object_or_404(Release, pk=id))


@router.get("/releases/{int:id}/files/{name}", response=replies(None), openapi_extra=_DOWNLOAD)
def download_file(request: HttpRequest, id: int, name: str) -> HttpResponseBase:
    """One of the release's `files`, or one of the archives `public.zip`, `gold.zip` and `whole.zip`."""
    release = get_object_or_404(Release, pk=id)
    if not release.ready:
        raise Refused(f"{release} has no files. {release.error or 'It is not finished yet.'}")
    return file_of(release, name)


def _whole(release: Release) -> dict[str, object]:
    contents, public = release.contents, release.publication.public_files
    return _summaries([release])[0] | {
        "files": [
            vars(file) | {"name": name, "public": name in public} for name, file in contents.files.items()
        ],
        "left_out": contents.left_out,
        "warnings": [
            *contents.shortfalls,
            *map(str, contents.warnings),
            *(f"{each.id}: {each.sentence}" for each in contents.cautions),
        ],
    }


def _summaries(releases: Iterable[Release]) -> list[dict[str, object]]:
    return [
        vars(each) | {"status": Progress.of(running=not each.finished_at, error=each.error)}
        for each in releases
    ]
