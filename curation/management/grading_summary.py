"""What `grade` says of a report when it is done."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from curation.management.base import count_of
from grading.evaluation.outcomes import Outcome

_NOTED_LISTS = {
    "tampered_ids": "Seemed to game the test runner",
    "copied_ids": "Resolved with values from the tests, so worth reading",
    "unknown_ids": "Not rows of this release",
}


def summary_of(report: dict[str, Any], path: Path) -> str:
    release, counts = report["release"], report["counts"]
    samples = list(report["samples"].values()) if "samples" in report else [report]
    size = count_of(release["rows"], "row") + (f", {len(samples):,} samples" if len(samples) > 1 else "")
    lines = [f"\n{report['model'] or 'The predictions'} on {release['name']}, {size}:"]
    lines += [
        f"  {name:<13}{count:>6,}{count / (release['rows'] * len(samples)):>8.1%}"
        for name, count in counts.items()
        if count or name in (Outcome.RESOLVED, Outcome.REGRESSED)
    ]
    if len(samples) > 1:
        for k in ("1", str(len(samples))):
            lines.append(
                f"pass@{k} is {report['pass_at_k'][k]:.1%} {_range(report['pass_at_k_intervals'][k])}."
            )
    if cutoff := report["conditions"]["training_cutoff"]:
        lines += _split(report.get("by_cutoff", {}), cutoff)
    if tokens := report.get("tokens"):
        lines.append(
            f"{count_of(tokens['answers'], 'answer')} took {tokens['prompt_tokens']:,} prompt tokens "
            f"and {tokens['completion_tokens']:,} completion tokens."
        )
    for key, meaning in _NOTED_LISTS.items():
        if ids := list(dict.fromkeys(given for sample in samples for given in sample[key])):
            lines.append(f"{meaning} ({key}): {_some(ids)}.")
    return "\n".join([*lines, f"The report is {path}, and the logs are in {path}.logs."])


def _split(periods: dict[str, Any], cutoff: str) -> Iterator[str]:
    if not periods:
        yield (
            f"The score is not split at {cutoff}, because no row of this release has a date. "
            "Releases from earlier versions have none; ask its maker to export a new one."
        )
        return
    labels = {"before": f"Up to the end of {cutoff}", "after": f"After {cutoff}", "undated": "Undated"}
    for period, label in labels.items():
        if scores := periods.get(period):
            rows, rate = count_of(scores["rows"], "row"), scores["resolved_rate"]
            missing = f" That counts {count_of(scores['missing'], 'missing answer')}." * bool(
                scores["missing"]
            )
            yield f"{label}: {rate:.1%} of {rows} resolved {_range(scores['resolved_interval'])}.{missing}"
        elif period != "undated":
            yield f"{label}: no rows."
    if planted := periods.get("after", {}).get("synthetic_rows"):
        yield (
            f"The later rows include {count_of(planted, 'planted bug')}. "
            "Such a fix restores code that may be older than the cut-off."
        )


def _range(interval: Sequence[float]) -> str:
    low, high = interval
    return f"(95% interval: {low:.1%} to {high:.1%})"


def _some(ids: list[str]) -> str:
    return ids[0] if len(ids) == 1 else f"{ids[0]} and {len(ids) - 1:,} more"
