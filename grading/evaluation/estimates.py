"""What a count of resolved rows says about a model."""

from collections.abc import Sequence
from math import comb, fsum, sqrt
from statistics import NormalDist
from typing import Any

CONFIDENCE = 0.95


def interval(found: float, sampled: int) -> tuple[float, float]:
    """Wilson's two-sided score interval, which stays honest for few rows and for rates near 0 or 1."""
    if not sampled:
        return 0.0, 1.0
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    middle = (found + z * z / 2) / (sampled + z * z)
    reach = z * sqrt(found * (sampled - found) / sampled + z * z / 4) / (sampled + z * z)
    return (middle - reach if found else 0.0), (middle + reach if found < sampled else 1.0)


def pass_at(k: int, resolved: int, samples: int) -> float:
    """The chance that k of a row's samples, drawn without replacement, hold one that resolves it."""
    ways = comb(samples, k)
    return (ways - comb(samples - resolved, k)) / ways


def scores(resolved: Sequence[int], samples: int) -> dict[str, Any]:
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
