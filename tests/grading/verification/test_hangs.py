"""Bugs under which a test never ends."""

import time
from dataclasses import replace

import pytest

from grading.core.errors import Reason
from grading.core.log import Log, Phase
from grading.core.results import Run, Status
from grading.evaluation.grader import grade_unchanged
from grading.evaluation.outcomes import Outcome
from grading.languages.common import patience
from grading.languages.common.patience import NEVER_ENDED, Patience
from grading.languages.interface import SOUND, WorkArea
from grading.languages.registry import ecosystem_for
from grading.release.row import ReleasedRow
from grading.workspace.disk.scratch import scratch_folder
from grading.workspace.sandbox.pace import Pace
from grading.workspace.sandbox.shell import Shell
from tests.support.bench import SUM, TESTS, ZERO

HELD_IN_SET_UP = """
import unittest, calc

class A(unittest.TestCase):
    def test_it(self): pass

class B(A):
    @classmethod
    def setUpClass(cls):
        while calc.add(1, 2) != 3: pass

class C(A):
    pass
"""
RUNS_AWAY = """
import time, calc

def test_sum():
    while calc.add(1, 2) != 3:
        print("x" * 100_000)
        time.sleep(0.001)

def test_zero():
    pass
"""
HELD_ON_IMPORT = "import time, calc\nif calc.add(1, 2) != 3: time.sleep(999)\ndef test_it(): pass\n"


def test_a_row_whose_bug_hangs_verifies_and_grades(bench):
    task = bench.task(tests=HELD_IN_SET_UP, fail_to_pass=(), pass_to_pass=())
    result = bench.verify(task, idle_timeout=1)
    before, hung, after = (f"{TESTS}::{name}::test_it" for name in "ABC")
    assert (result.fail_to_pass, result.pass_to_pass, result.hangs) == ((hung,), (before, after), True)
    assert result.failures == {hung: NEVER_ENDED}

    measured = ("gold_patch", "test_patch", "fail_to_pass", "pass_to_pass", "environment", "hangs")
    fields = {name: getattr(result, name) for name in measured}
    row = ReleasedRow(
        id="calc", language=task.language, repo=task.repo, base_commit=task.base_commit, **fields
    )
    grade = grade_unchanged(row, replace(bench.config, idle_timeout=1), Log())
    assert (grade.outcome, set(grade.pass_to_pass.values())) == (Outcome.UNRESOLVED, {Status.PASSED})


def test_pytest_goes_on_after_a_hang_on_import_and_after_a_flood(bench):
    task = bench.task(tests={TESTS: RUNS_AWAY, "tests/test_a.py": HELD_ON_IMPORT})
    patched, python = bench.patched(task), ecosystem_for(task.language)
    config, targets = replace(bench.config, idle_timeout=1, output_limit_gb=0.002), python.targets(patched)
    with scratch_folder(config) as folder:
        area = WorkArea(config, bench.log, folder)
        testbed = python.build(python.propose(patched), (patched.buggy, patched.fixed), area)
        assert not testbed.run(patched.fixed, targets, Phase.AFTER_1, SOUND).hung
        run = testbed.run(patched.buggy, targets, Phase.BEFORE_1)
    assert (run.statuses, list(run.broken)) == ({SUM: Status.ERROR, ZERO: Status.PASSED}, ["tests/test_a.py"])
    assert (run.hung, run.timed_out, run.cut_short) == (True, False, False)


def test_only_the_first_hangs_of_a_state_get_the_full_wait(bench, monkeypatch, tmp_path):
    monkeypatch.setattr(patience, "GRACE_SECONDS", 0.4)
    monkeypatch.setattr(patience, "REPEAT_GRACE_SECONDS", 0.1)
    patched, waiting = bench.patched(bench.task()), Patience(bench.config)
    (folder := tmp_path / "sleeper").mkdir()
    waiting.begin(patched.fixed, [TESTS], sound=True)
    waiting.end(Run())
    waiting.begin(patched.buggy, [TESTS], sound=False)
    allowed = []
    for _ in range(3):
        allowed.append(waiting.seconds)
        waiting.run(Shell(bench.config, bench.log, folder), Phase.BEFORE_1, "Sleep", ["sleep", "999"])
    assert (allowed, waiting.end(Run()).hung) == ([0.4, 0.4, 0.1], True)
    waiting.begin(patched.fixed, [TESTS], sound=False)
    assert waiting.seconds == 0.4


class Clock:
    def __init__(self, monkeypatch):
        self.now = self.cpu = 0.0
        self.tests = 0
        monkeypatch.setattr(time, "monotonic", lambda: self.now)
        self.pace = Pace(lambda: self.tests, 10)

    def stops_after(self, seconds, *, share, wants_to_run):
        for second in range(1, seconds + 1):
            self.now, self.cpu = self.now + 1, self.cpu + share
            if overrun := self.pace.look(self.cpu, wants_to_run):
                assert (overrun.reason, "PATCHBENCH" in overrun.sentence) == (Reason.HUNG, False)
                return second
        return None


@pytest.mark.parametrize(
    ("share", "wants_to_run", "seconds"),
    [(1, True, 10), (8, True, 10), (0, False, 10), (0.25, True, 40), (0, True, None)],
)
def test_waiting_for_a_busy_host_does_not_use_up_patience(monkeypatch, share, wants_to_run, seconds):
    assert Clock(monkeypatch).stops_after(100, share=share, wants_to_run=wants_to_run) == seconds


def test_each_test_gets_the_whole_patience(monkeypatch):
    clock = Clock(monkeypatch)
    for clock.tests in range(5):
        assert clock.stops_after(9, share=1, wants_to_run=True) is None
    assert clock.pace.longest_wait(to_the_end=False) == 10
