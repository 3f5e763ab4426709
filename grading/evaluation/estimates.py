"""What a count of resolved rows says about a model."""

from math import comb, sqrt
from statistics import NormalDist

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
