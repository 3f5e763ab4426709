"""What the leak screen says about a row's public text."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    LEAK = "leak"
    SUSPECT = "suspect"
    CLEAN = "clean"


class Field(StrEnum):
    """The public fields that can give a fix away."""

    ISSUE_TEXT = "issue_text"
    TEST_FILES = "test_files"
    TEST_CMDS = "test_cmds"


@dataclass(frozen=True)
class Evidence:
    """A span of public text, tied to a line of the fix. A `clean` one is only a note."""

    rule: str
    verdict: Verdict
    # A phrase for reviewers, such as "quotes a line that the fix adds".
    explanation: str
    # text[start:end] == quote, in the text that `field` and `item` name.
    start: int
    end: int
    quote: str
    # The file of the fix. Empty for a model's quote, and for a command, whose test is in `symbol`.
    path: str
    # A line that the gold diff shows: old_line for a removed one, new_line for an added one.
    old_line: int | None = None
    new_line: int | None = None
    symbol: str = ""
    field: Field = Field.ISSUE_TEXT
    # The test file's path, or the command's index in `test_cmds` as digits. Empty for the issue.
    item: str = ""
    # What a redaction puts in the span's place, which may be nothing. None for the usual marker.
    replacement: str | None = None
    # The model that quoted it. Empty for what a rule found.
    model: str = ""


@dataclass(frozen=True)
class Screening:
    verdict: Verdict
    # From 0 to 1; higher is riskier.
    score: float
    evidence: tuple[Evidence, ...] = ()

    @property
    def by_rules(self) -> Verdict:
        """The verdict without any model's opinion."""
        if not any(each.model for each in self.evidence):
            return self.verdict
        found = {Verdict.CLEAN, *(each.verdict for each in self.evidence if not each.model)}
        return next(each for each in Verdict if each in found)
