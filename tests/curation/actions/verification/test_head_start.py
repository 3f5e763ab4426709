"""Work that is begun on a guess."""

from functools import partial
from threading import current_thread

import pytest

from curation.actions.verification.head_start import HeadStart


def doer_of(_):
    return current_thread()


def test_only_a_right_guess_is_used():
    ahead = HeadStart()
    ahead.begin(partial(doer_of, "guess"))
    assert ahead.result(partial(doer_of, "guess")) is not current_thread()
    assert ahead.result(partial(doer_of, "truth")) is current_thread()


def test_a_failure_reaches_whoever_needs_the_result():
    ahead = HeadStart()
    ahead.begin(partial(int, "one"), partial(doer_of, "next"))
    with pytest.raises(ValueError, match="one"):
        ahead.result(partial(int, "one"))
    assert ahead.result(partial(doer_of, "next")) is not current_thread()
