import json
import re

import pytest

from curation.issue_drafts.markdown import screened_draft
from grading.core.results import Run
from grading.languages.go.report import KEPT_CHARACTERS, read_report
from grading.languages.rust.libtest import failure_texts
from tests.support.bench import BUGGY, OLD_TESTS, TESTS

PYTEST = """
def test_sum():
    total = add(1, 2)
    check(total)

def check(total):
    assert total == 3, "off by %d\\n" % (3 - total) + "more detail\\n" * 400
"""
UNITTEST = """import unittest
from calc import add

class Sums(unittest.TestCase):
    def test_sum(self):
        total = add(1, 2)
        self.assertTrue(total == 3, "off by %d\\n" % (3 - total) + "more detail\\n" * 400)
"""


@pytest.mark.parametrize(
    "tests", [f"import pytest\n{OLD_TESTS}{PYTEST}", UNITTEST], ids=["pytest", "unittest"]
)
def test_a_long_error_keeps_the_tests_line_and_its_point(bench, tests):
    hints = ("python -m unittest",) if tests is UNITTEST else ()
    result = bench.verified(tests=tests, fail_to_pass=(), pass_to_pass=(), command_hints=hints)
    assert [name.split("::")[0] for name in result.failures] == [TESTS]
    text = screened_draft(result.failures, result.test_files, result.gold_patch, {"calc.py": BUGGY})
    assert "at its last statement" in text
    assert "total = add(1, 2)" in text
    assert "off by 4" in text


SUBTESTS = """import unittest
from calc import add

class Sums(unittest.TestCase):
    def test_sum(self):
        for a, b, total in [
            (5, 0, 5),
            (1, 2, 3),
        ]:
            with self.subTest(a=a, b=b):
                self.assertEqual(add(a, b), total)
"""


@pytest.mark.parametrize("hints", [(), ("python -m unittest",)], ids=["pytest", "unittest"])
def test_a_subtests_parameters_are_kept(bench, hints):
    result = bench.verified(tests=SUBTESTS, fail_to_pass=(), pass_to_pass=(), command_hints=hints)
    text = screened_draft(result.failures, result.test_files, result.gold_patch, {"calc.py": BUGGY})
    assert "**Case:** `(a=1, b=2)`" in text
    assert ("(1, 2, 3)" in text, "(5, 0, 5)" in text) == (True, False)


def test_a_long_go_failure_keeps_its_first_line_and_its_last():
    said = ["    a_test.go:9: first\n", *["        more\n"] * 900, "    a_test.go:12: last\n"]
    events = ({"Action": "output", "Package": "p", "Test": "TestA", "Output": line} for line in said)
    kept = read_report(json.dumps(event).encode() for event in events).packages["p"].output["TestA"]
    assert (kept.startswith(said[0]), kept.endswith(said[-1]), len(kept)) == (True, True, KEPT_CHARACTERS)


def test_a_long_rust_failure_keeps_the_place_of_its_panic():
    panic = "thread 'a' panicked at tests/a.rs:3:5:\n"
    kept = failure_texts(f"---- a stdout ----\nprinted\n{panic}{'1, ' * 2000}end\n\nfailures:\n")["a"]
    assert (kept.startswith(panic), kept.endswith("end"), len(kept)) == (True, True, 2000)


def test_a_long_rust_comparison_keeps_both_of_its_values():
    left, right = list(range(900)), list(range(1, 901))
    panic = "thread 'a' (7) panicked at tests/a.rs:3:5:\nassertion `left == right` failed\n"
    kept = failure_texts(f"---- a stdout ----\n{panic}  left: {left}\n right: {right}\n\nfailures:\n")["a"]
    assert re.search(r"\n  left: \[0, 1, .*….* 899]\n right: \[1, 2, .*….* 900]\Z", kept)


def test_a_go_subtest_is_kept_before_its_parent():
    errors = {"p::TestA": "--- FAIL", "p::TestA/x": "got 1"}
    assert Run(errors=errors).errors_of(list(errors), most=1) == {"p::TestA/x": "got 1"}


def test_tests_that_never_ran_share_the_error_of_their_file():
    assert Run(broken={"a.py": "No module"}).errors_of(["x", "y"]) == {"x": "No module"}
    assert Run(errors={"y": "No", "z": "Other"}).errors_of(["x", "y"]) == {"y": "No"}
