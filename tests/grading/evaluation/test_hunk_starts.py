import pytest

from grading.evaluation.answers.hunk_starts import find_starts
from grading.patches import PatchError
from grading.patches.hunks import Cue, RawHunk

LINES = """\
class A:
    def run(self):
        stop()
    def walk(
        self,
    ):
        stop()
        rest()
class B:
    def run(self):
        stop()
        rest()
        stop()
""".splitlines(keepends=True)


def hunk(text, *anchors):
    return RawHunk(0, 0, "", (f"-        {text}",), Cue(anchors))


@pytest.mark.parametrize(
    ("hunks", "starts"),
    [
        ([hunk("stop()", "def walk")], [6]),
        ([hunk("stop()", "class A:", "def run(self):")], [2]),
        ([hunk("rest()", "class B:"), hunk("stop()", "class B:")], [11, 12]),
        ([hunk("stop()", "class B:"), hunk("rest()")], [10, 11]),
        ([hunk("stop()")] * 4, [2, 6, 10, 12]),
        ([hunk("rest()", "class B:"), hunk("stop()", "def walk(")], [11, 6]),
        ([hunk("stop()", "self,")], [6]),
    ],
)
def test_anchors_and_order_settle_a_place(hunks, starts):
    assert find_starts("a.py", LINES, hunks) == starts


@pytest.mark.parametrize(
    "hunks",
    [
        [hunk("stop()")],
        [hunk("stop()")] * 3,
        [hunk("stop()", "class A:")],
        [hunk("stop()", "def run(self):")],
        [hunk("stop()", "class B:", "def run(self):")],
        [hunk("rest()", "def walk("), hunk("stop()")],
    ],
)
def test_a_hunk_that_still_fits_two_places_is_refused(hunks):
    with pytest.raises(PatchError, match="is not unique"):
        find_starts("a.py", LINES, hunks)
