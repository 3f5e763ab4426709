"""The report of a run, as docs/evaluating/grading.md describes it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from grading.evaluation.matches import Matching
from grading.evaluation.outcomes import Grade, Outcome

# Raise it when a reader of the previous version would misread a report.
FORMAT_VERSION = 1

# Every graded row is on exactly one of these lists.
_LISTS = {
    "resolved_ids": (Outcome.RESOLVED,),
    "regressed_ids": (Outcome.REGRESSED,),
    "unresolved_ids": (Outcome.UNRESOLVED, Outcome.APPLY_FAILED, Outcome.TIMEOUT),
    "empty_patch_ids": (Outcome.EMPTY_PATCH,),
    "error_ids": (Outcome.ERROR,),
}
# These tell apart two kinds of unresolved row.
_SUBLISTS = {"apply_failed_ids": (Outcome.APPLY_FAILED,), "timeout_ids": (Outcome.TIMEOUT,)}


@dataclass(frozen=True)
class Conditions:
    """How the predictions were made, in their maker's word. None is "not stated"."""

    agent: str | None = None
    attempts: int | None = None
    network: bool | None = None
    visible_tests: bool | None = None
    training_cutoff: str | None = None


@dataclass(frozen=True)
class Heading:
    release_name: str
    # Of the release's manifest.
    release_sha256: str
    model: str = ""
    conditions: Conditions = Conditions()
    test_timeout: int | None = None


def build_report(
    heading: Heading,
    matching: Matching,
    grades: Mapping[str, Grade],
    logs: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """`grades`, and `logs` with the place of each row's log, are keyed by our id."""
    total = len(matching.given) + len(matching.missing)
    graded = {given: grades[ours] for ours, given in matching.given.items()}
    counts = Counter(grade.outcome for grade in graded.values())
    return {
        "format_version": FORMAT_VERSION,
        "harness_version": harness_version(),
        "release": {"name": heading.release_name, "sha256": heading.release_sha256, "rows": total},
        "model": heading.model,
        "conditions": asdict(heading.conditions),
        "test_timeout": heading.test_timeout,
        "resolved_rate": counts[Outcome.RESOLVED] / total if total else 0.0,
        "regressed_rate": counts[Outcome.REGRESSED] / total if total else 0.0,
        "counts": {**{str(each): counts[each] for each in Outcome}, "missing": len(matching.missing)},
        **{name: _ids(graded, outcomes) for name, outcomes in (_LISTS | _SUBLISTS).items()},
        "tampered_ids": [given for given, grade in graded.items() if grade.tampered],
        "copied_ids": [given for given, grade in graded.items() if grade.copied_literals],
        "missing_ids": list(matching.missing),
        "unknown_ids": list(matching.unknown),
        "rows": {
            given: {"id": ours, **asdict(grades[ours]), "log": (logs or {}).get(ours)}
            for ours, given in matching.given.items()
        },
    }


def harness_version() -> str:
    try:
        return version("patchbench")
    except PackageNotFoundError:  # run from a checkout that was never installed
        return "unknown"


def _ids(graded: Mapping[str, Grade], outcomes: Iterable[Outcome]) -> list[str]:
    return [given for given, grade in graded.items() if grade.outcome in outcomes]
