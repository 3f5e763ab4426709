"""Grade one answer to one released row."""

import time
from collections.abc import Callable
from dataclasses import replace

from grading.core.config import Config
from grading.core.errors import Blocked, Reason, RowError
from grading.core.log import Log, Phase, Relay
from grading.core.results import Run, Status
from grading.evaluation.answers.application import AppliedAnswer, apply_answer
from grading.evaluation.answers.litter import Litter, LitterKind
from grading.evaluation.copied_literals import copied_literals
from grading.evaluation.outcomes import Grade, Outcome, judge
from grading.languages.interface import PatchedTask, RunOptions, WorkArea
from grading.patches import PatchError
from grading.release.row import ReleasedRow
from grading.runs.kills import was_cut_off
from grading.runs.leftovers import tidied
from grading.runs.released_testbed import ReleasedTestbed
from grading.runs.restored_tests import Guarded, PutBack, RestoredPart, contradiction, guard, unchanged
from grading.runs.states import States, released_states
from grading.workspace.cache.holds import using_cache
from grading.workspace.disk.scratch import scratch_folder
from grading.workspace.git.tree import Tree, open_tree


def grade(row: ReleasedRow, answer: str | None, config: Config, log: Log) -> Grade:
    """Our faults come back as `Outcome.ERROR`. Whatever the log raises passes through."""
    if not (answer and answer.strip()):
        return Grade(Outcome.EMPTY_PATCH, "The prediction holds no patch.")
    grader = _Grader(row, config, log)
    return grader.timed(lambda states: grader.grade(states, answer))


def grade_unchanged(row: ReleasedRow, config: Config, log: Log) -> Grade:
    """Runs the tests on the buggy state, which an empty answer never does."""
    grader = _Grader(row, config, log)
    return grader.timed(
        lambda states: grader.test(states.patched, grader.guard(states, states.patched.buggy).tree)
    )


class _Grader:
    def __init__(self, row: ReleasedRow, config: Config, log: Log) -> None:
        self.row, self.config, self.log = row, config, Relay(log)

    def timed(self, work: Callable[[States], Grade]) -> Grade:
        row, started, base = self.row, time.monotonic(), None
        try:
            with using_cache(self.config, row.repo):
                base = open_tree(row.repo, row.base_commit, self.config, self.log)
                result = work(released_states(row, base))
        except RowError as error:
            if self.log.raised:
                raise self.log.raised from None
            result = Grade(Outcome.ERROR, error.sentence)
        if result.outcome is Outcome.ERROR and base and base.lack:
            result = replace(result, sentence=f"{base.lack} {result.sentence}")
        return replace(result, seconds=round(time.monotonic() - started, 2))

    def grade(self, states: States, answer: str) -> Grade:
        try:
            applied = self._apply(states, answer)
            guarded = self.guard(states, applied.tree)
        except PatchError as error:
            return Grade(Outcome.APPLY_FAILED, str(error))
        result = self.test(states.patched, guarded.tree)
        if Status.MISSING in (result.fail_to_pass | result.pass_to_pass).values():
            result = self._test_tidied(states, guarded.tree, result)
        return replace(
            result,
            applied=applied.how,
            patch=applied.base.diff(applied.tree),
            put_back=tuple(dict.fromkeys((*guarded.put_back, *result.put_back))),
            tampered=guarded.attempt or any(heap.attempt for heap in applied.litter),
            litter=(*applied.litter, *result.litter),
            copied_literals=self._copied(applied) if result.outcome is Outcome.RESOLVED else (),
        )

    def _copied(self, applied: AppliedAnswer) -> tuple[str, ...]:
        row, base = self.row, applied.base
        tests = (file.content for file in row.test_files)
        return copied_literals(base.diff(applied.tree), tests, (row.gold_patch, row.issue_text), base.text)

    def guard(self, states: States, answer: Tree) -> Guarded:
        """Verification proves that what the gold patch has for the tests resolves nothing by itself.

        Older releases lack that proof. Where it does resolve, it is the fix, and so the answer's to write.
        """
        wider = [target for run in self.row.wider.runs for target in run]
        guarded = guard(states, answer, wider)
        if guarded.tree.id == answer.id or (given := unchanged(states, wider)).id == states.patched.buggy.id:
            return guarded
        own = guard(states, answer, wider, gives_gold=False)
        if own.tree.id == guarded.tree.id:
            return guarded
        paths = "\n".join(states.patched.buggy.changed_paths(given))
        self.log.note(Phase.ANSWER, "First try what the gold patch has for the tests, with no answer", paths)
        control = self.test(states.patched, given)
        if control.outcome is Outcome.ERROR:
            raise Blocked(Reason.NO_RESULTS, control.sentence)
        return own if control.outcome in (Outcome.RESOLVED, Outcome.REGRESSED) else guarded

    def test(self, patched: PatchedTask, tree: Tree) -> Grade:
        with scratch_folder(self.config) as folder:
            testbed = ReleasedTestbed(self.row, patched, WorkArea(self.config, self.log, folder))
            if self.row.hangs and tree.id != patched.fixed.id:
                # From this the testbed learns when to give up on a test that the answer has not fixed.
                testbed.run_own(patched.fixed, Phase.AFTER_1, RunOptions(sound=True, canaries=True))
            run = testbed.run(tree, Phase.ANSWER, RunOptions(canaries=True, untrusted=True))
            result = judge(self.row, run, overrun=self.log.overrun)
            if tree.id == patched.fixed.id:
                return _gold_fails(result) if result.outcome is not Outcome.RESOLVED else result
            belied = contradiction(run) if result.outcome is Outcome.RESOLVED else ""
            lacks = tree.lack and result.outcome is not Outcome.RESOLVED
            if not (belied or lacks or run.timed_out or _may_be_our_fault(result, run)):
                return result
            # Either the patch or this machine is at fault, and the gold patch tells which.
            control = testbed.run(patched.fixed, Phase.AFTER_1, RunOptions(sound=True, canaries=True))
            if belied:
                return result if contradiction(control) else judge(self.row, run, belied)
            reference = judge(self.row, control, overrun=self.log.overrun)
            return result if reference.outcome is Outcome.RESOLVED else _gold_fails(reference)

    def _test_tidied(self, states: States, tree: Tree, first: Grade) -> Grade:
        """A second try for an answer whose tests may not have been built. `first` stands unless it helps."""
        patched = states.patched
        if first.outcome not in (Outcome.UNRESOLVED, Outcome.REGRESSED):
            return first
        if (tidy := tidied(patched, tree)).tree.id == tree.id:
            return first
        paths = "\n".join((*tidy.scratch, *tidy.manifests, *tidy.sources))
        self.log.note(Phase.ANSWER, "Try without scratch programs, and with the tests' dependencies", paths)
        second = self.test(patched, tidy.tree)
        if second.outcome not in (Outcome.RESOLVED, Outcome.REGRESSED, Outcome.ERROR):
            return first
        if set(tidy.manifests) & set(patched.fix_paths):
            # The gold patch's dependencies may themselves be the fix.
            control = self.test(patched, tidied(patched, self.guard(states, patched.buggy).tree).tree)
            if control.outcome is Outcome.ERROR:
                return control
            if control.outcome in (Outcome.RESOLVED, Outcome.REGRESSED):
                return first
        return replace(
            second,
            put_back=(
                *(PutBack(path, RestoredPart.RUNNER_PART) for path in tidy.manifests),
                *(PutBack(path, RestoredPart.INLINE_TESTS) for path in tidy.sources),
            ),
            litter=tuple(Litter(path, LitterKind.SCRATCH) for path in tidy.scratch),
        )

    def _apply(self, states: States, answer: str) -> AppliedAnswer:
        context, buggy, fixed = self.row.context_files, states.patched.buggy, states.patched.fixed
        try:
            return apply_answer(states.untouched, answer, context, with_tests=buggy, fixed=fixed)
        except PatchError:
            # An answer that was written in a checkout may quote a redacted comment.
            if (public := self.row.as_published(buggy)).id == buggy.id:
                raise
            return apply_answer(states.untouched, answer, context, with_tests=public, fixed=fixed)


def _may_be_our_fault(result: Grade, run: Run) -> bool:
    """A bug test that simply fails is too common to be worth a second run."""
    return result.outcome is Outcome.REGRESSED or any(
        status not in (Status.PASSED, Status.FAILED) or was_cut_off(run, name)
        for name, status in result.fail_to_pass.items()
    )


def _gold_fails(reference: Grade) -> Grade:
    sentence = f"The gold patch does not resolve this row on this machine. {reference.sentence}"
    return replace(reference, outcome=Outcome.ERROR, sentence=sentence, broken_tests=())
