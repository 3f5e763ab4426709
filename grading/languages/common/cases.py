"""What a report says, in whichever format it was written."""

from collections.abc import Iterable
from dataclasses import dataclass

from grading.core.results import Status

ERROR_CHARACTERS = 2000


@dataclass(frozen=True)
class Case:
    # The names of the enclosing suites, outermost first.
    suites: tuple[str, ...]
    classname: str
    name: str
    status: Status
    error: str = ""
    file: str = ""


@dataclass(frozen=True)
class Report:
    # In order, repeats included.
    cases: tuple[Case, ...] = ()
    # Why it may not tell of every test. Empty for a whole report.
    flaw: str = ""


def both_ends(error: str, most: int) -> str:
    """A long error names the failing line and case at its start, and often its cause at its end."""
    cut, start = "\n        …\n", most // 4
    return error if len(error) <= most else error[:start] + cut + error[start + len(cut) - most :]


def joined(reports: Iterable[Report]) -> Report:
    parts = list(reports)
    flaw = next((part.flaw for part in parts if part.flaw), "")
    return Report(tuple(case for part in parts for case in part.cases), flaw)
