"""The whole report, from each sample's own. docs/evaluating/samples.md describes it for several."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from grading.evaluation.cutoff import split_by_cutoff
from grading.evaluation.estimates import scores
from grading.evaluation.outcomes import Outcome
from grading.evaluation.predictions import Usage
from grading.release.folder import RowSummary

_HEADING = ("format_version", "harness_version", "release", "model", "conditions", "test_timeout")


def whole_report(
    reports: Mapping[int, dict[str, Any]], rows: Collection[RowSummary], usage: Collection[Usage]
) -> dict[str, Any]:
    """`reports` has each sample's own report by its number, and `rows` all of the release's."""
    first = reports[min(reports)]
    whole = _combined(reports, rows) if len(reports) > 1 else dict(first)
    cutoff = first["conditions"]["training_cutoff"]
    answered = Counter(row["id"] for report in reports.values() for row in report["rows"].values())
    if split := split_by_cutoff(cutoff, rows, _count_resolved(reports.values()), answered, len(reports)):
        whole["by_cutoff"] = split
    return whole | {"tokens": _total_tokens(usage)} if usage else whole


def _combined(reports: Mapping[int, dict[str, Any]], rows: Collection[RowSummary]) -> dict[str, Any]:
    first, samples = next(iter(reports.values())), len(reports)
    resolved = _count_resolved(reports.values())
    counts = {name: sum(report["counts"][name] for report in reports.values()) for name in first["counts"]}

    def split_by(field: str) -> dict[str, Any]:
        groups: dict[str, list[int]] = {}
        for row in rows:
            groups.setdefault(getattr(row, field), []).append(resolved[row.id])
        return {name: {"rows": len(groups[name]), **scores(groups[name], samples)} for name in sorted(groups)}

    return {
        **{key: first[key] for key in _HEADING},
        **scores([resolved[row.id] for row in rows], samples),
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


def _count_resolved(reports: Iterable[dict[str, Any]]) -> Counter[str]:
    """How many of these samples' reports resolve each row, by our id."""
    return Counter(report["rows"][given]["id"] for report in reports for given in report["resolved_ids"])


def _total_tokens(usage: Collection[Usage]) -> dict[str, int]:
    return {
        "answers": len(usage),
        "prompt_tokens": sum(each.prompt_tokens for each in usage),
        "completion_tokens": sum(each.completion_tokens for each in usage),
    }
