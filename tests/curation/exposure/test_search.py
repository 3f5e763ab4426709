import itertools
import random

import pytest

from curation.exposure.graph import Exposures
from curation.exposure.search import RowCode, find_exposures
from tests.support.builders import diff

PATH = "shop/prices.py"
HEAD = "def checkout(prices, percent):\n    total = sum(each.amount for each in prices)\n"
TAIL = "    log.info('checked out %s', total)\n    return total\n"
ROUNDING = "    total = round_to_cents(total, percent)\n"
OTHER = "def refund(order):\n    total = order.total_paid_so_far()\n"


def is_exposed(buggy, fixed, text, path=PATH, before=None):
    row = RowCode("a", diff(PATH, buggy, fixed), {PATH: buggy} | (before or {}), [(PATH, buggy)])
    return "a" in find_exposures([row, RowCode("b", "", {}, [(path, text)])]).exposed({"a", "b"})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param("", ROUNDING, id="adds"),
        pytest.param(ROUNDING, "", id="only deletes"),
        pytest.param("    if a > b:\n", "    if a >= b:\n", id="a planted bug in a short line"),
        pytest.param("", "    return None\n", id="a trivial line"),
        pytest.param("    " + ROUNDING, ROUNDING, id="only indents"),
        pytest.param("a()\n" + ROUNDING, ROUNDING + "a()\n", id="only moves"),
    ],
)
def test_a_fix_is_read_in_the_fixed_code_and_not_in_the_buggy(old, new):
    buggy, fixed = HEAD + old + TAIL, HEAD + new + TAIL
    assert is_exposed(buggy, fixed, fixed)
    assert is_exposed(buggy, fixed, fixed.replace("\n", "\r\n\r\n"), "tests/copy.py")
    assert not is_exposed(buggy, fixed, buggy)


@pytest.mark.parametrize(
    "line",
    ["    return None\n", "}\n", "from decimal import ROUND_HALF_UP\n", "    # Round this to whole cents.\n"],
)
def test_a_line_that_tells_nothing_is_not_known_elsewhere(line):
    assert not is_exposed(HEAD + TAIL, HEAD + line + TAIL, OTHER + line)


def test_a_telling_line_is_enough_in_its_own_file_unless_it_was_there_before():
    buggy, fixed, elsewhere = HEAD + TAIL, HEAD + ROUNDING + TAIL, OTHER + ROUNDING
    assert is_exposed(buggy, fixed, elsewhere, f"src/{PATH}")
    assert not is_exposed(buggy, fixed, elsewhere, "shop/refunds.py")
    assert not is_exposed(buggy + elsewhere, fixed + elsewhere, elsewhere)


def test_a_gap_is_no_deletion():
    assert not is_exposed(
        HEAD + ROUNDING + TAIL, HEAD + TAIL, f"{HEAD}# [patchbench: line 3 omitted]\n{TAIL}"
    )


def test_half_of_a_fix_must_be_shown():
    lines = [ROUNDING.replace("percent", f"rate_{number}") for number in range(4)]
    shown = [is_exposed(HEAD, HEAD + "".join(lines), "".join(lines[:count])) for count in (1, 2)]
    assert shown == [False, True]


def test_the_one_row_that_shows_many_goes_in_their_place():
    exposures = Exposures(("late", "a", "b", "c"), (0, 1, 1, 1))
    assert exposures.to_leave_out({"late", "a", "b", "c"}) == {"late": "It shows the fix of a and 2 more."}
    assert exposures.to_leave_out({"a", "b", "c"}) == {}


@pytest.mark.parametrize("seed", range(10))
def test_none_stays_exposed_and_none_goes_needlessly(seed):
    draw, ids = random.Random(seed), tuple(map(str, range(20)))
    shown_in = [0] * len(ids)
    for owner, viewer in draw.sample(list(itertools.permutations(range(len(ids)), 2)), 30):
        shown_in[owner] |= 1 << viewer
    exposures = Exposures(ids, tuple(shown_in))

    gone = exposures.to_leave_out(ids)

    kept = set(ids) - gone.keys()
    assert not exposures.exposed(kept)
    assert all(exposures.exposed(kept | {each}) for each in gone)
