"""A score, split by whether the model could have been trained on the row."""

import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import date
from typing import Any

from grading.evaluation.estimates import scores
from grading.release.folder import RowSummary

PERIODS = ("before", "after", "undated")


def read_cutoff(given: str) -> str:
    """As YYYY-MM or YYYY-MM-DD, so that it compares with dates as text. Raises ValueError."""
    for pattern, length in (("%Y-%m", len("YYYY-MM")), ("%Y-%m-%d", None)):
        with suppress(ValueError):
            return date(*time.strptime(given, pattern)[:3]).isoformat()[:length]
    with suppress(ValueError):
        return date.fromisoformat(given).isoformat()
    raise ValueError("Give a month or a day, such as 2025-03 or 2025-03-31.")


def period_of(created_at: str, cutoff: str) -> str:
    """`cutoff` is YYYY-MM or YYYY-MM-DD. Training may have seen all of that month or day."""
    if not created_at:
        return "undated"
    return "before" if created_at[: len(cutoff)] <= cutoff else "after"


def split_by_cutoff(
    cutoff: str | None,
    rows: Collection[RowSummary],
    resolved: Mapping[str, int],
    answered: Mapping[str, int],
    samples: int,
) -> dict[str, dict[str, Any]]:
    """The scores of each period that has rows. Empty without a cut-off, or if no row has a date.

    `rows` are all of the release's, and the two mappings count samples by our id.
    """
    if not (cutoff and any(row.created_at for row in rows)):
        return {}
    groups: dict[str, list[RowSummary]] = {period: [] for period in PERIODS}
    for row in rows:
        groups[period_of(row.created_at, cutoff)].append(row)
    return {
        period: {
            "rows": len(group),
            "synthetic_rows": sum(row.source == "synthetic" for row in group),
            "missing": sum(samples - answered.get(row.id, 0) for row in group),
            **scores([resolved.get(row.id, 0) for row in group], samples),
        }
        for period, group in groups.items()
        if group
    }
