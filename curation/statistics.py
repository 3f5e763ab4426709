"""How far reviewers agree, what a sample says about the rest, and whether two models differ."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb, exp, lgamma, log, log1p

from grading.evaluation.estimates import CONFIDENCE

BISECTIONS = 40
# The digits after these are noise, which would push an exact bound a step too high when it is rounded up.
BOUND_DIGITS = 9


@dataclass(frozen=True)
class Agreement:
    # The units that have two values or more.
    size: int
    # The share of pairs whose values are equal. None without a pair.
    observed: float | None
    # None where all values are the same, so that chance explains everything.
    alpha: float | None


def agreement(units: Iterable[Sequence[int | None]], *, ordinal: bool = False) -> Agreement:
    """Krippendorff's alpha. A unit holds each reader's value for one thing, or None where they gave none."""
    given = [values for unit in units if len(values := [each for each in unit if each is not None]) > 1]
    if not given:
        return Agreement(0, None, None)
    totals = Counter(value for unit in given for value in unit)
    ranks = _middle_ranks(totals)

    def distance(one: int, other: int) -> float:
        return (ranks[one] - ranks[other]) ** 2 if ordinal else one != other

    pairs = [(one, other, len(unit)) for unit in given for one, other in combinations(unit, 2)]
    seen = sum(distance(one, other) / (readers - 1) for one, other, readers in pairs)
    by_chance = sum(distance(a, b) * totals[a] * totals[b] for a, b in combinations(totals, 2))
    return Agreement(
        size=len(given),
        observed=sum(one == other for one, other, _ in pairs) / len(pairs),
        alpha=1 - seen * (totals.total() - 1) / by_chance if by_chance else None,
    )


def _middle_ranks(totals: Counter[int]) -> dict[int, float]:
    return {
        value: count / 2 + sum(totals[lower] for lower in totals if lower < value)
        for value, count in totals.items()
    }


def upper_bound(found: int, sampled: int) -> float:
    """Clopper and Pearson's one-sided limit: at any higher rate, finding so few has a chance under 5%."""
    if found >= sampled:
        return 1.0
    log_ways = [lgamma(sampled + 1) - lgamma(k + 1) - lgamma(sampled - k + 1) for k in range(found + 1)]
    low, high = found / sampled, 1.0
    for _ in range(BISECTIONS):
        rate = (low + high) / 2
        hit, miss = log(rate), log1p(-rate)
        chance = sum(exp(ways + k * hit + (sampled - k) * miss) for k, ways in enumerate(log_ways))
        low, high = (rate, high) if chance > 1 - CONFIDENCE else (low, rate)
    return round(high, BOUND_DIGITS)


def paired_p_value(only_one: int, only_other: int) -> float:
    """McNemar's exact two-sided test, from the rows that just one of two models got right."""
    differing = only_one + only_other
    as_lopsided = sum(comb(differing, k) for k in range(min(only_one, only_other) + 1))
    return min(1.0, 2 * as_lopsided / (1 << differing))
