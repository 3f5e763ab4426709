"""The fields that we read from GitHub's replies."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

Time = Annotated[datetime, Meta(tz=True)]
# These reach git's command line and our own requests.
Sha = Annotated[str, Meta(pattern=r"\A[0-9a-f]{40}\Z")]
MaybeSha = Annotated[str, Meta(pattern=r"\A([0-9a-f]{40})?\Z")]
RepoName = Annotated[str, Meta(pattern=r"(?a)\A\w[\w.-]*/(?!\.\.?\Z)[\w.-]+\Z")]


class Repository(Struct):
    full_name: RepoName


class Base(Struct):
    """Its `sha` is left out: it need not be the commit that the pull request was merged onto."""

    repo: Repository


class Pointer(Struct):
    sha: Sha


class Label(Struct):
    name: str = ""


class Pull(Struct):
    number: int
    title: str
    html_url: str
    created_at: Time
    updated_at: Time
    merged_at: Time | None
    merge_commit_sha: MaybeSha | None
    base: Base
    head: Pointer
    body: str | None = None
    labels: tuple[Label, ...] = ()

    @property
    def repo(self) -> str:
        """Today's name, after any renaming."""
        return self.base.repo.full_name


class Signature(Struct):
    date: Time | None = None


class CommitDetails(Struct):
    message: str
    author: Signature | None = None
    committer: Signature | None = None


class PullCommit(Struct):
    sha: Sha
    commit: CommitDetails
    parents: list[Pointer]


class Issue(Struct):
    title: str
    repository_url: str
    created_at: Time
    comments: int
    body: str | None = None
    pull_request: dict[str, object] | None = None


class User(Struct):
    type: str = "User"


class IssueComment(Struct):
    created_at: Time
    updated_at: Time
    body: str | None = None
    user: User | None = None
