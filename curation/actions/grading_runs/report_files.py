"""Reads a report that `grade` wrote, of one sample or of several. Unknown keys are passed over."""

import json
from collections import Counter
from dataclasses import dataclass, field
from math import isclose, isfinite
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from grading.core import limits
from grading.core.data_files import UnreadableFile, open_unpacked, whole_text
from grading.evaluation.outcomes import Grade, Outcome
from grading.evaluation.report import FORMAT_VERSION, Conditions

T = TypeVar("T")
_Count = Annotated[int, msgspec.Meta(ge=0, lt=10**18)]


@dataclass(frozen=True)
class _Release:
    name: str
    sha256: str
    rows: Annotated[int, msgspec.Meta(ge=1)]


@dataclass(frozen=True)
class _Tokens:
    answers: _Count
    prompt_tokens: _Count
    completion_tokens: _Count


@dataclass(frozen=True)
class ReportHeading:
    harness_version: str
    release: _Release
    model: str
    resolved_rate: float
    conditions: Conditions = field(default_factory=Conditions)
    test_timeout: int | None = None
    tokens: _Tokens | None = None


@dataclass(frozen=True)
class _Lists:
    counts: dict[str, int]
    resolved_ids: list[str]
    unknown_ids: list[str]
    rows: dict[str, dict[str, Any]]


@dataclass(frozen=True)
class _Ours:
    id: str


@dataclass(frozen=True)
class GradedSample:
    # Both are keyed by our id.
    given: dict[str, str]
    grades: dict[str, Grade]
    unknown: list[str]


@dataclass(frozen=True)
class Report:
    heading: ReportHeading
    # By number, lowest first. A plain report is sample 0.
    samples: dict[int, GradedSample]


def read_report(path: Path) -> Report:
    """Raises UnreadableFile unless it is whole, and its totals are those of its rows."""
    content = _content(path)
    heading = _typed(content, ReportHeading)
    parts = _typed(content.get("samples", {"0": content}), dict[_Count, dict[str, Any]], "samples")
    samples = {number: _sample(parts[number]) for number in sorted(parts)}
    grades = [grade for sample in samples.values() for grade in sample.grades.values()]
    if not grades:
        raise UnreadableFile("The report holds no graded row.")
    resolved = sum(grade.outcome is Outcome.RESOLVED for grade in grades)
    if not isclose(heading.resolved_rate, resolved / (heading.release.rows * len(samples))):
        raise _damaged("its resolved_rate is not that of its rows")
    return Report(heading, samples)


def _content(path: Path) -> dict[str, Any]:
    with open_unpacked(path, limits.PREDICTIONS) as file:
        text = whole_text(file)
    other = "This is not a report that `patchbench grade --report` wrote"
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UnreadableFile(f"{other}, or it was cut short. It is not one JSON object ({error}).") from None
    if not (isinstance(content, dict) and content.keys() >= {"format_version", "release"}):
        raise UnreadableFile(f"{other}: it lacks format_version or release.")
    if content["format_version"] != FORMAT_VERSION:
        raise UnreadableFile(f"This PatchBench reads only reports of format {FORMAT_VERSION}. Upgrade it.")
    return content


def _sample(part: dict[str, Any]) -> GradedSample:
    lists = _typed(part, _Lists)
    given, grades = {}, {}
    for name, row in lists.rows.items():
        place = f"the row {name[:100]}"
        ours, grade = _typed(row, _Ours, place).id, _typed(row, Grade, place)
        if ours in given:
            raise _damaged(f"it grades {ours[:100]} twice")
        if not (isfinite(grade.seconds) and 0 <= grade.seconds < 10**9):
            raise _damaged(f"the seconds of {place} are no time")
        given[ours], grades[ours] = name, grade
    counts = Counter(grade.outcome for grade in grades.values())
    resolved = {given[ours] for ours, grade in grades.items() if grade.outcome is Outcome.RESOLVED}
    if any(lists.counts.get(each, 0) != counts[each] for each in Outcome) or resolved != {
        *lists.resolved_ids
    }:
        raise _damaged("its counts or resolved_ids are not those of its rows")
    return GradedSample(given, grades, lists.unknown_ids)


def _typed(value: object, kind: type[T], place: str = "") -> T:
    try:
        return msgspec.convert(value, kind, str_keys=True)
    except ValueError as error:
        raise _damaged(f"{f'in {place}, ' if place else ''}{str(error)[:300]}") from None


def _damaged(cause: str) -> UnreadableFile:
    return UnreadableFile(f"The report is damaged or was edited: {cause}.")
