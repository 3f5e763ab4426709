from math import comb

import pytest

from curation.actions.review.leak_risks import LeakRisk
from curation.statistics import Agreement, agreement, paired_p_value, upper_bound
from grading.core.task import Language
from grading.evaluation.estimates import interval

# From Krippendorff, "Computing Krippendorff's Alpha-Reliability" (2011). A string for each observer.
FOUR_OBSERVERS = ("123321412...", "1233224125.3", ".3332342251.", "12332441251.")
BINARY = ("0100000010", "1110010000")
TWO_OBSERVERS = ("112243335441", "212223335444")
# From Wikipedia's article on the coefficient.
THREE_CODERS = (".....34121133.3", "1.213343.......", "..21344.21133.4")


@pytest.mark.parametrize(
    ("observers", "ordinal", "size", "published"),
    [
        (FOUR_OBSERVERS, False, 11, 0.743),
        (FOUR_OBSERVERS, True, 11, 0.815),
        (BINARY, False, 10, 0.095),
        (TWO_OBSERVERS, False, 12, 0.692),
        (THREE_CODERS, False, 12, 0.691),
    ],
)
def test_alpha_matches_published_examples(observers, ordinal, size, published):
    units = [[None if mark == "." else int(mark) for mark in unit] for unit in zip(*observers, strict=True)]
    result = agreement(units, ordinal=ordinal)
    assert (result.size, round(result.alpha, 3)) == (size, published)


def test_alpha_is_undefined_without_pairs_or_variety():
    assert agreement([[1], [2, None]]) == Agreement(0, None, None)
    assert agreement([[1, 1], [1, 1]]) == Agreement(2, 1.0, None)


@pytest.mark.parametrize(("found", "sampled"), [(0, 1), (0, 59), (1, 50), (7, 300), (9, 10), (60, 900)])
def test_at_the_bound_so_few_leaks_have_a_chance_of_five_percent(found, sampled):
    rate = upper_bound(found, sampled)
    chance = sum(comb(sampled, k) * rate**k * (1 - rate) ** (sampled - k) for k in range(found + 1))
    assert chance == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("leaks", "read", "percent"), [(0, 1, 95.0), (0, 2, 77.7), (0, 59, 5.0), (1, 1, 100.0)]
)
def test_a_bound_is_rounded_up_unless_it_is_exact(leaks, read, percent):
    assert LeakRisk(Language.GO, 5, unread=1, read=read, leaks=leaks).bound_percent == percent


def test_the_bound_at_its_edges():
    assert upper_bound(0, 0) == upper_bound(3, 3) == 1
    assert upper_bound(0, 59) < 0.05 < upper_bound(0, 58)
    assert 0.1 < upper_bound(2000, 20_000) < 0.104


@pytest.mark.parametrize(
    ("found", "sampled", "expected"),
    # Newcombe's worked examples (Statistics in Medicine 17, 1998).
    [
        (81, 263, (0.2553, 0.3662)),
        (15, 148, (0.0624, 0.1605)),
        (0, 20, (0, 0.1611)),
        (1, 29, (0.0061, 0.1718)),
    ],
)
def test_the_interval_is_wilsons(found, sampled, expected):
    assert interval(found, sampled) == pytest.approx(expected, abs=5e-5)


def test_the_paired_test_is_a_two_sided_toss_of_coins():
    assert paired_p_value(1, 9) == paired_p_value(9, 1) == 2 * (1 + 10) / 1024
    assert paired_p_value(0, 0) == paired_p_value(4, 4) == 1
    assert paired_p_value(0, 2000) == 0
