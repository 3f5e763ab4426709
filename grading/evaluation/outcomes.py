"""What grading one answer gives, and the rule that turns test results into an outcome."""

from dataclasses import dataclass, field
from enum import StrEnum

from grading.core.errors import Overrun, Reason
from grading.core.results import Run, Status
from grading.evaluation.answers.litter import Litter
from grading.release.row import ReleasedRow
from grading.runs.restored_tests import PutBack


class Outcome(StrEnum):
    RESOLVED = "resolved"
    REGRESSED = "regressed"
    UNRESOLVED = "unresolved"
    EMPTY_PATCH = "empty_patch"
    APPLY_FAILED = "apply_failed"
    TIMEOUT = "timeout"
    # Our fault, never the answer's.
    ERROR = "error"

    @property
    def label(self) -> str:
        return self.value.replace("_", " ").capitalize()


@dataclass(frozen=True)
class Grade:
    outcome: Outcome
    # Why, in one sentence.
    sentence: str = ""
    # Every listed test's status; empty if no test was started.
    fail_to_pass: dict[str, Status] = field(default_factory=dict)
    pass_to_pass: dict[str, Status] = field(default_factory=dict)
    # Tests that passed before the patch and do not with it: of pass_to_pass, or of passed_untouched.
    broken_tests: tuple[str, ...] = ()
    # In brief, for listed tests that did not pass and for files that did not compile.
    errors: dict[str, str] = field(default_factory=dict)
    # How the answer was applied, and the plain diff that it came to.
    applied: str = ""
    patch: str = ""
    # The tests and runner configuration that were put back, and whether that looks like gaming the runner.
    put_back: tuple[PutBack, ...] = ()
    tampered: bool = False
    seconds: float = 0.0
    # What was left out of the answer before it was applied.
    litter: tuple[Litter, ...] = ()
    # Values that a resolved answer shares with the visible tests alone: a reason to read it.
    copied_literals: tuple[str, ...] = ()


def judge(row: ReleasedRow, run: Run, contradiction: str = "", *, overrun: Overrun | None = None) -> Grade:
    """`contradiction` says why the runner's exit code belies its results, if it does.

    `overrun` says why the run was stopped other than for time.
    """
    fail_to_pass = {name: run.status(name) for name in row.fail_to_pass}
    pass_to_pass = {name: run.status(name) for name in row.pass_to_pass}
    failing = [name for name, status in (fail_to_pass | pass_to_pass).items() if status is not Status.PASSED]
    passed_before = {*row.pass_to_pass, *row.passed_untouched}
    # Where every test passed on the untouched commit, it is those that show the fix.
    bug_tests = set(row.fail_to_pass) - passed_before or set(row.fail_to_pass)
    unfixed = [name for name in failing if name in bug_tests]
    broken = [name for name in failing if name not in bug_tests]
    if run.timed_out and overrun:
        outcome = Outcome.TIMEOUT if overrun.reason is Reason.HUNG else Outcome.UNRESOLVED
        sentence = overrun.sentence
    elif run.timed_out:
        outcome, sentence = (
            Outcome.TIMEOUT,
            "The tests ran out of the time that PATCHBENCH_TEST_TIMEOUT gives.",
        )
    elif unfixed:
        outcome, sentence = Outcome.UNRESOLVED, _why_unresolved(run, unfixed, len(bug_tests))
    elif broken:
        outcome, sentence = Outcome.REGRESSED, f"The bug tests pass, but the patch breaks {_some(broken)}."
    elif contradiction:
        outcome, sentence = Outcome.UNRESOLVED, contradiction
    else:
        outcome, sentence = Outcome.RESOLVED, "Every listed test passes."
    errors = {name: run.errors[name] for name in failing if name in run.errors}
    # A run that was stopped says nothing of the tests that it never reached.
    broken = [name for name in broken if name in run.statuses or not run.timed_out]
    return Grade(
        outcome, sentence, fail_to_pass, pass_to_pass, tuple(broken), (run.broken if failing else {}) | errors
    )


def _why_unresolved(run: Run, unfixed: list[str], bug_tests: int) -> str:
    if run.unbuilt:
        return "The project does not build with the patch."
    if run.broken and all(run.status(name) is Status.MISSING for name in unfixed):
        return f"With the patch, {_some(list(run.broken))} cannot be compiled or loaded."
    return f"Bug tests passing: {bug_tests - len(unfixed)} of {bug_tests}. Not passing: {_some(unfixed)}."


def _some(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1} more"
