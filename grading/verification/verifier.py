"""Measure a row against the contract: two runs before the fix and two after it."""

import time
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial

from grading.core.config import Config
from grading.core.errors import Blocked, Dropped, Reason, RowError
from grading.core.log import Log, Phase, Relay
from grading.core.recipes import SavedRecipe, Settings, choose
from grading.core.results import Loss, Run, Status, Verification
from grading.core.task import Task
from grading.languages.command.targets import row_targets
from grading.languages.common.causes import gist, telling_line
from grading.languages.interface import (
    PLAIN,
    SOUND,
    Ecosystem,
    InstallFailed,
    PatchedTask,
    RunOptions,
    Testbed,
)
from grading.languages.registry import ecosystem_for
from grading.runs.restored_tests import unchanged
from grading.runs.states import States, apply_patches
from grading.verification.contract.early_drop import certain_drop
from grading.verification.contract.evidence import RunEvidence
from grading.verification.contract.verdict import judge, naming_given
from grading.verification.lacks import with_lack
from grading.verification.reach.own_tests import OwnTests
from grading.verification.reach.search import Choice, FurtherSearch
from grading.verification.recipe_search import RecipeSearch
from grading.verification.tries import Experience
from grading.verification.widening.wider_tests import widen
from grading.workspace.cache.holds import using_cache
from grading.workspace.git.tree import Tree, open_tree

# Raise it when a row that passed before could now fail, or get other lists. Older rows then count as stale.
CONTRACT_VERSION = 2


def verify(
    task: Task,
    config: Config,
    log: Log,
    *,
    excused: Collection[str] = (),
    saved: Sequence[SavedRecipe] = (),
    foresee: Callable[[Verification], object] | None = None,
) -> Verification:
    """A row that falls out comes back with its `loss` set. Whatever the log raises passes through.

    `excused` names the tests that an admin has accepted as never passing here.
    `saved` holds the repository's saved recipes, of which the commit's day picks one.
    `foresee` is told the likely result as the last run starts, and must return at once.
    """
    # A row that states its own set-up has no use for another row's.
    offers = [each for each in saved if each.is_firm or not task.has_own_setup]
    if task.recipe:
        offers.append(SavedRecipe(task.recipe, learned=True))
    with using_cache(config, task.repo), ExitStack() as folders:
        new_verifier = partial(_Verifier, task, config, log, excused, foresee, folders, Experience())
        return _verdict(new_verifier, offers, log)


def _verdict(
    new_verifier: "partial[_Verifier]",
    offers: Sequence[SavedRecipe],
    log: Log,
    judged: Sequence[Settings] = (),
) -> Verification:
    verifier = new_verifier(offers, judged)
    result = verifier.verdict()
    if not (verifier.remembers and (result.loss or result.unconfirmed)):
        return result
    # Even a recipe that runs well can hide the bug, so no row falls out on the strength of a memory.
    remembered = log.tried
    # A model's recipe may have stood in the way of another, such as the row's own.
    others = [each for each in offers if not each.model] if result.recipe_model else []
    title = "Start again without the model's recipe" if others else "Start again from the rules"
    log.note(Phase.SETUP, title, result.loss.sentence if result.loss else "")
    # The same recipe is not judged twice, which would give a flaky row a second chance to look steady.
    judged = [*judged, remembered.recipe] if remembered and result.statuses else judged
    with suppress(_AlreadyJudged):
        again = _verdict(new_verifier, others, log, judged)
        if result.loss or not again.loss:
            return again
    if remembered:
        log.attempt(remembered)
    return result


class _AlreadyJudged(Exception):
    pass


class _Verifier:
    """`result` grows step by step, so that it holds what was measured whenever a step raises."""

    def __init__(
        self,
        task: Task,
        config: Config,
        log: Log,
        excused: Collection[str],
        foresee: Callable[[Verification], object] | None,
        folders: ExitStack,
        experience: Experience,
        offers: Sequence[SavedRecipe],
        judged: Sequence[Settings],
    ) -> None:
        self.task, self.config, self.log, self.excused = task, config, Relay(log), excused
        self.offers, self.judged, self.foresee = offers, judged, foresee
        self.remembers = False
        self.base: Tree | None = None
        self.quickest_run = float("inf")
        self.folders, self.experience = folders, experience
        self.result = Verification()

    def verdict(self) -> Verification:
        try:
            self._measure()
        except RowError as error:
            if error is self.log.raised:
                raise
            self.result = replace(self.result, loss=_loss(error))
        if self.result.loss and self.base:
            return replace(self.result, loss=with_lack(self.result.loss, self.base.lack))
        return self.result

    def _measure(self) -> None:
        states = self._apply_patches()
        saved = self._saved(states.patched)
        states = states.run_by(saved.changes if saved else {})
        targets: tuple[str, ...] = ()
        runs: list[Run] = []
        try:
            targets = _targets(ecosystem_for(self.task.language), states.patched)
        except RowError as error:
            self.result = replace(self.result, loss=_loss(error))
        else:
            runs = self._judge(states, Choice(targets), saved)
        if self.result.loss:
            search = FurtherSearch(states, targets, runs, self.result.loss, self.log, self.experience)
            if search.is_needed:
                self._look_further(states, search, saved)
        if self.result.loss:
            self.result = replace(self.result, loss=_naming_the_runner(self.result.loss, states.patched))

    def _look_further(self, states: States, search: FurtherSearch, saved: SavedRecipe | None) -> None:
        first, attempt = self.result, self.log.tried
        # What was learned on other tests is no guide to these.
        saved = saved if saved and saved.is_firm else None
        for choice in search.finds(self.config, saved):
            self._judge(states.aimed_at(choice.targets), choice, saved)
            if not self.result.loss or search.is_settled_by(self.result.loss):
                self.result = replace(self.result, repairs=(*self.result.repairs, choice.note))
                return
        self.result = replace(first, loss=search.last_word())
        if attempt:
            self.log.attempt(attempt)

    def _judge(self, states: States, choice: Choice, saved: SavedRecipe | None) -> list[Run]:
        """Measures the row on these targets, and returns the runs that it took."""
        ecosystem, patched, targets = ecosystem_for(self.task.language), states.patched, choice.targets
        self.quickest_run = float("inf")
        search = RecipeSearch(ecosystem, patched, self.log, saved, choice.changes, self.experience)
        trial = search.best_trial(targets, self.config, self.folders, lasting=True)
        if trial.recipe in self.judged:
            raise _AlreadyJudged
        testbed, states = trial.testbed, states.run_by(trial.recipe)
        self.result = replace(
            self.result,
            targets=targets,
            environment=testbed.environment,
            undated=trial.undated,
            env_setup_cmds=testbed.setup_commands(),
            test_cmds=testbed.test_commands(targets),
        )
        # The fixed tree went first, to try the recipe; its repeat follows at once to save a build.
        after = [self._in_time(trial.run)]
        weigh = partial(
            RunEvidence,
            self.task,
            own_files=patched.test_paths,
            naming=ecosystem,
            written=lambda tests: OwnTests(states).written(tests),
        )
        # As grading would test it, so that no answer resolves by what it is given.
        start = unchanged(states)
        before = [self._run(testbed, start, targets, Phase.BEFORE_1)] if _built_nothing(trial.run) else []
        if before and _built_nothing(before[0]):
            # Neither state builds, so repeats would only fail to build them again.
            before, after = before * 2, after * 2
        else:
            after.append(self._run(testbed, patched.fixed, targets, Phase.AFTER_2, SOUND))
        verdict = None
        for phase in (Phase.BEFORE_1, Phase.BEFORE_2)[len(before) :]:
            if verdict := certain_drop(before, after, weigh):
                break
            if before:
                self._foretell(states, judge(weigh([*before, *before, *after]), excused=self.excused))
            before.append(self._run(testbed, start, targets, phase))
        verdict = verdict or judge(weigh([*before, *after]), excused=self.excused)
        self._keep(naming_given(verdict, patched.buggy.changed_paths(start)))
        if not self.result.loss:
            failing = self.result.fail_to_pass
            if patched.targets:
                # They were found by a search, so the row's own files do not show its tests.
                states = states.aimed_at(targets, (after[-1].files.get(name, "") for name in failing))
            self.result = replace(
                self.result,
                test_files=states.test_files(failing),
                failures=before[0].errors_of(failing),
                hangs=any(run.hung for run in before),
            )
            self._check_untouched(states, testbed, targets, before[0])
            self._widen(states.patched, testbed)
        return [*before, *after]

    def _foretell(self, states: States, verdict: Verification) -> None:
        if self.foresee and not verdict.loss:
            failing = verdict.fail_to_pass
            likely = replace(self.result, fail_to_pass=failing, test_files=states.test_files(failing))
            # No sooner, or its work would take turns with ours in preparing the run.
            self.log.meanwhile = partial(self.foresee, likely)

    def _saved(self, patched: PatchedTask) -> SavedRecipe | None:
        saved = choose(self.offers, patched.fixed.date.date())
        if saved and saved.learned and not saved.changes:
            # It marks a period in which the rules alone did best.
            saved = None
        self.remembers = bool(saved and saved.learned)
        self.result = replace(self.result, recipe_model=saved.model if saved else "")
        return saved

    def _apply_patches(self) -> States:
        self.base = base = open_tree(self.task.repo, self.task.base_commit, self.config, self.log)
        self.result = replace(self.result, base_commit=base.commit)
        states = apply_patches(self.task, base)
        patched = states.patched
        # A file that the fix creates is not there to be shown, unless the fix does nothing else.
        existing = tuple(path for path in patched.fix_paths if patched.buggy.blob_id(path))
        self.result = replace(
            self.result,
            gold_patch=states.gold_patch,
            test_patch=states.test_patch,
            buggy_files=existing or patched.fix_paths,
            test_files=states.test_files(),
        )
        return states

    def _run(
        self, testbed: Testbed, tree: Tree, targets: Sequence[str], phase: Phase, options: RunOptions = PLAIN
    ) -> Run:
        started = time.monotonic()
        run = testbed.run(tree, targets, phase, options)
        self.quickest_run = min(self.quickest_run, time.monotonic() - started)
        return self._in_time(run)

    def _widen(self, patched: PatchedTask, testbed: Testbed) -> None:
        if budget := self.config.widen_seconds:
            self.result = widen(
                self.result, patched, testbed, self.log, budget=budget, usual=self.quickest_run
            )

    def _in_time(self, run: Run) -> Run:
        if run.timed_out and (overrun := self.log.overrun):
            raise Blocked(overrun.reason, overrun.sentence)
        if run.timed_out:
            raise Blocked(
                Reason.TIMEOUT,
                f"The tests were stopped after {self.config.test_timeout} seconds; "
                "if they need longer, raise PATCHBENCH_TEST_TIMEOUT and retry.",
            )
        return run

    def _keep(self, verdict: Verification) -> None:
        self.result = replace(
            self.result,
            loss=verdict.loss,
            fail_to_pass=verdict.fail_to_pass,
            pass_to_pass=verdict.pass_to_pass,
            statuses=verdict.statuses,
            repairs=verdict.repairs,
            unconfirmed=verdict.unconfirmed,
        )

    def _check_untouched(self, states: States, testbed: Testbed, targets: Sequence[str], before: Run) -> None:
        """Tests that could not even run before the fix may be old ones, held up by the new."""
        held_up = [
            name for name in self.result.fail_to_pass if self.result.statuses[name][0] is Status.MISSING
        ]
        if held_up:
            # A row that brings no tests of its own has had that run already.
            same = states.untouched.id == unchanged(states).id
            run = before if same else self._run(testbed, states.untouched, targets, Phase.UNTOUCHED)
            if run.unbuilt:
                cause = telling_line("\n".join(run.broken.values())) or f"exit code {run.exit_code}"
                raise Blocked(
                    Reason.INSTALL_FAILED,
                    "The project does not build before the fix, even without the row's tests "
                    f"({cause}); see the log.",
                )
            passed = tuple(name for name in held_up if run.status(name) is Status.PASSED)
            self.result = replace(self.result, passed_untouched=passed)


def _built_nothing(run: Run) -> bool:
    """A run in several batches may have failed to build only one of them."""
    return run.unbuilt and not run.statuses


def _loss(error: RowError) -> Loss:
    cause = gist(error.output) if isinstance(error, InstallFailed) else ""
    return Loss(isinstance(error, Dropped), error.reason, error.sentence, setup_cause=cause)


def _naming_the_runner(loss: Loss, patched: PatchedTask) -> Loss:
    """Whatever another runner made of such tests is beside the point."""
    if loss.reason is not Reason.NO_RESULTS or patched.run_command:
        return loss
    if not (runner := ecosystem_for(patched.task.language).unsupported_runner(patched)):
        return loss
    sentence = (
        f"The row's tests are written for {runner}, which PatchBench does not support. Give the recipe a "
        "run_command that reports on them in JUnit XML, TAP or CTRF, name them in run_files, and retry."
    )
    return replace(loss, sentence=sentence)


def _targets(ecosystem: Ecosystem, patched: PatchedTask) -> tuple[str, ...]:
    if targets := row_targets(ecosystem, patched):
        return targets
    if patched.task.test_patch.strip():
        raise Blocked(Reason.NO_RESULTS, "No runner was found for the files that the test patch touches.")
    raise Dropped(Reason.NO_TESTS, "The row adds no test file and lists no test that can be found.")
