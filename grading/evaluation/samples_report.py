"""The report on several samples for each row, as docs/evaluating/samples.md describes it."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from math import fsum
from typing import Any

from grading.evaluation.estimates import interval, pass_at
from grading.evaluation.outcomes import Outcome
from grading.evaluation.predictions import Usage
from grading.release.folder import RowSummary

_HEADING = ("format_version", "harness_version", "release", "model", "conditions", "test_timeout")


def combine_reports(reports: Mapping[int, dict[str, Any]], rows: Collection[RowSummary]) -> dict[str, Any]:
    """`reports` has each sample's own report by its number, and `rows` all of the release's."""
    first, samples = next(iter(reports.values())), len(reports)
    resolved = Counter(
        report["rows"][given]["id"] for report in reports.values() for given in report["resolved_ids"]
    )
    counts = {name: sum(report["counts"][name] for report in reports.values()) for name in first["counts"]}

    def split_by(field: str) -> dict[str, Any]:
        groups: dict[str, list[int]] = {}
        for row in rows:
            groups.setdefault(getattr(row, field), []).append(resolved[row.id])
        return {
            name: {"rows": len(groups[name]), **_scores(groups[name], samples)} for name in sorted(groups)
        }

    return {
        **{key: first[key] for key in _HEADING},
        **_scores([resolved[row.id] for row in rows], samples),
        "regressed_rate": counts[Outcome.REGRESSED] / (len(rows) * samples),
        "counts": counts,
        "by_language": split_by("language"),
        "by_source": split_by("source"),
        "resolved_samples": {row.id: resolved[row.id] for row in rows},
        "samples": {
            str(number): {key: value for key, value in report.items() if key not in _HEADING}
            for number, report in reports.items()
        },
    }


def _scores(resolved: Sequence[int], samples: int) -> dict[str, Any]:
    """`resolved` has, for each row, how many of its samples resolved it."""
    rows = len(resolved)
    passing = {str(k): fsum(pass_at(k, count, samples) for count in resolved) for k in range(1, samples + 1)}
    return {
        "resolved_rate": sum(resolved) / (rows * samples),
        # Samples of one row are not independent, so an interval counts each row once.
        "resolved_interval": interval(sum(resolved) / samples, rows),
        "pass_at_k": {k: found / rows for k, found in passing.items()},
        "pass_at_k_intervals": {k: interval(found, rows) for k, found in passing.items()},
    }


def total_tokens(usage: Collection[Usage]) -> dict[str, int]:
    return {
        "answers": len(usage),
        "prompt_tokens": sum(each.prompt_tokens for each in usage),
        "completion_tokens": sum(each.completion_tokens for each in usage),
    }
