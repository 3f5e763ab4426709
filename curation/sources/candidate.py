"""What reading a rows file yields."""

from dataclasses import dataclass, field
from enum import StrEnum

from grading.core.dates import RowDate
from grading.core.task import Task


class Source(StrEnum):
    REAL = "real"
    SYNTHETIC = "synthetic"


class TextKind(StrEnum):
    """Where the issue text came from. Anything but a report goes to a person."""

    REPORT = "report"
    MISSING = "missing"
    GENERATED = "generated"
    COMMIT_MESSAGE = "commit_message"
    # By a reviewer, from one of the two above; by a model; or by a dataset's makers.
    REWRITTEN = "rewritten"


@dataclass(frozen=True)
class Candidate:
    # The line of a JSON Lines file; the position, from 1, in any other.
    line: int
    upstream_id: str
    origin: str
    source: Source
    # Holds no NUL and no lone surrogate, which databases refuse.
    issue_text: str
    text_kind: TextKind
    task: Task
    # 64 hex digits, equal for one version of a row whichever dataset it comes from.
    fingerprint: str
    # False if the row had no id, and upstream_id is made up.
    named: bool = True
    # The row's own `test_cmds`, read only for screening. A release publishes the measured ones.
    test_cmds: tuple[str, ...] = ()
    # It comes from a release, so its commit and patches are in the form that verification gives them.
    released: bool = False
    # A release's redactions of test files and commands, as a revision holds them.
    redacted_tests: dict[str, str] = field(default_factory=dict)
    # The model that a release names as having written the issue.
    issue_model: str = ""
    # The file shows it to be Multi-SWE-bench's, whatever origin the import gives it.
    community_terms: bool = False
    marks: tuple[str, ...] = ()
    date: RowDate | None = None


@dataclass(frozen=True)
class BadRow:
    line: int
    upstream_id: str
    cause: str
    # What filters can go by, as far as it could be read.
    repo: str = ""
    other_language: bool = False


@dataclass(frozen=True)
class Repeat:
    line: int
    upstream_id: str
    # What it repeats: a stored row, or else an earlier line of the same file.
    row_id: str = ""
    first_line: int = 0

    @property
    def match(self) -> str:
        return self.row_id or f"line {self.first_line}"
