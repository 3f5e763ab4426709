"""What a release is told about a row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from curation.licences.terms import Terms
from curation.screening.findings import Screening
from curation.slicing.context import Context
from grading.core.dates import RowDate
from grading.core.results import Verification
from grading.core.task import Language
from grading.mutation.strength.score import StrengthScore


class HelpedWith(StrEnum):
    LEAKS = "leaks"
    ISSUE_TEXT = "issue_text"
    RECIPE = "recipe"


@dataclass(frozen=True, order=True)
class ModelHelp:
    part: HelpedWith
    model: str


@dataclass(frozen=True)
class ReleaseRow:
    id: str
    upstream_id: str
    language: Language
    source: str
    origin: str
    repo: str
    issue_text: str
    bug_patch: str
    verification: Verification
    context: Context
    screening: Screening
    # How the row came to be approved: by a "person", or unread, by "rule" or in "bulk".
    approval: str
    terms: Terms = field(default_factory=Terms)
    strength: StrengthScore | None = None
    date: RowDate | None = None
    model_help: Sequence[ModelHelp] = ()
    # The rest lets an import of the release give this row again.
    text_kind: str = "report"
    # The `env_setup_cmds` that the row came with, if any.
    stated_setup: Sequence[str] = ()
    # As its revision holds them: published texts, by a digest of the measured ones.
    redacted_tests: Mapping[str, str] = field(default_factory=dict)
