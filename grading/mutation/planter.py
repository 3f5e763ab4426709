"""Builds the testbeds in which a repository's own tests meet injected bugs."""

import json
import time
from collections.abc import Sequence
from contextlib import ExitStack
from math import inf

from grading.core.config import Config
from grading.core.errors import Blocked, Reason
from grading.core.log import Log, Phase
from grading.core.recipes import SavedRecipe, choose
from grading.core.results import Run, Status
from grading.core.task import Language, SourceFile, Task
from grading.languages.command.targets import row_targets
from grading.languages.interface import PLAIN, SOUND, PatchedTask, Testbed
from grading.languages.registry import ecosystem_for
from grading.mutation.baseline import Baseline, Effect
from grading.mutation.entry_probes import ProbedFile
from grading.verification.recipe_search import RecipeSearch
from grading.workspace.git.tree import Tree
from grading.workspace.sandbox.deadline import within
from grading.workspace.sandbox.drop_box import drop_box

# Each holds a checkout and its build on disk.
MOST_TESTBEDS = 3
# Faults of one recipe or one set of tests: other parts of the repository may do better.
SETUP_FAULTS = frozenset(
    {Reason.INSTALL_FAILED, Reason.NO_TOOLCHAIN, Reason.NO_RESULTS, Reason.WRONG_TREE, Reason.TIMEOUT}
)


class Planter(ExitStack):
    """Builds nothing until a bug is tried. Tests that need the same recipe share one testbed."""

    def __init__(
        self, sound: Tree, language: Language, config: Config, log: Log, saved: Sequence[SavedRecipe] = ()
    ) -> None:
        super().__init__()
        self._sound, self._config, self._log = sound, config, log
        self._task = Task(language, sound.repo, sound.commit, gold_patch="")
        self._ecosystem = ecosystem_for(language)
        self._saved = choose(saved, sound.date.date())
        # By the first recipe that the rules propose, the last used last.
        self._testbeds: dict[str, tuple[Testbed, ExitStack]] = {}
        self._faults: dict[str, Blocked] = {}
        self._baselines: dict[tuple[str, ...], Baseline] = {}
        self._entered: dict[tuple[str, tuple[str, ...]], frozenset[int]] = {}

    def effect(self, buggy: Tree, path: str, test_paths: tuple[str, ...]) -> Effect:
        """Raises `Blocked` if these tests cannot be made to pass on the sound code."""
        testbed, targets = self._ready(path, test_paths)
        return self._baseline(testbed, targets).try_bug(lambda: testbed.run(buggy, targets, Phase.BEFORE_1))

    def entered(self, file: ProbedFile, test_paths: tuple[str, ...]) -> frozenset[int]:
        """The file's functions that these tests enter, or all if the probes fail. Raises as `effect` does."""
        testbed, targets = self._ready(file.path, test_paths)
        if (file.path, targets) not in self._entered:
            self._entered[file.path, targets] = self._probe(file, testbed, targets)
        return self._entered[file.path, targets]

    def _probe(self, file: ProbedFile, testbed: Testbed, targets: tuple[str, ...]) -> frozenset[int]:
        known = self._baseline(testbed, targets) if targets in self._baselines else None
        with drop_box(self._config) as folder, within(known.limit if known else inf):
            probed = self._sound.with_files([SourceFile(file.path, file.text(folder))])
            started = time.monotonic()
            run = testbed.run(probed, targets, Phase.PLANTED, PLAIN if known else SOUND)
            seconds, entered = time.monotonic() - started, file.entered(folder)
        if not known and _is_flawless(run):
            # That saves a run without the probes.
            self._baselines[targets] = self._as_baseline(run, seconds)
        effect = self._baseline(testbed, targets).try_bug(lambda: run)
        # A test that is named after the time of day goes missing in every run.
        if not _is_flawless(run) and (effect.lost or effect.hung or not effect.loads):
            cause = "they were stopped" if effect.hung else _cause(run)
            text = f"The tests do not pass with probes in {file.path} ({cause})."
            self._log.note(Phase.SETUP, "Go on without knowing what the tests reach", text, exit_code=1)
            return file.functions
        return entered

    def _ready(self, path: str, test_paths: tuple[str, ...]) -> tuple[Testbed, tuple[str, ...]]:
        patched = PatchedTask(self._task, self._sound, self._sound, test_paths, (path,))
        patched = patched.run_by(self._saved.changes if self._saved else {})
        targets = row_targets(self._ecosystem, patched)
        if not targets:
            raise Blocked(Reason.NO_RESULTS, f"No runner was found for the tests of {path}.")
        return self._testbed(patched, targets), targets

    def _testbed(self, patched: PatchedTask, targets: tuple[str, ...]) -> Testbed:
        proposal = self._ecosystem.propose(patched)
        key = json.dumps(proposal and proposal.recipe, sort_keys=True)
        if key in self._faults:
            raise self._faults[key]
        try:
            built = self._testbeds.pop(key) if key in self._testbeds else self._build(patched, targets)
        except Blocked as fault:
            self._faults[key] = fault
            raise
        self._testbeds[key] = built
        if len(self._testbeds) > MOST_TESTBEDS:
            self._testbeds.pop(next(iter(self._testbeds)))[1].close()
        return built[0]

    def _build(self, patched: PatchedTask, targets: tuple[str, ...]) -> tuple[Testbed, ExitStack]:
        try:
            return self._search(patched, targets, self._saved)
        except Blocked as fault:
            if not (self._saved and self._saved.learned and fault.reason in SETUP_FAULTS):
                raise
        return self._search(patched, targets, None)

    def _search(
        self, patched: PatchedTask, targets: tuple[str, ...], saved: SavedRecipe | None
    ) -> tuple[Testbed, ExitStack]:
        with ExitStack() as folders:
            search = RecipeSearch(self._ecosystem, patched, self._log, saved)
            trial = search.best_trial(targets, self._config, folders)
            self._baselines[targets] = self._as_baseline(trial.run, trial.seconds)
            return trial.testbed, self.enter_context(folders.pop_all())

    def _baseline(self, testbed: Testbed, targets: tuple[str, ...]) -> Baseline:
        if targets not in self._baselines:
            started = time.monotonic()
            run = testbed.run(self._sound, targets, Phase.AFTER_1, SOUND)
            self._baselines[targets] = self._as_baseline(run, time.monotonic() - started)
        baseline = self._baselines[targets]
        if baseline.run.timed_out:
            raise Blocked(Reason.TIMEOUT, "The tests were stopped at a limit, even without a bug.")
        if not baseline.names:
            raise Blocked(Reason.NO_RESULTS, f"No test passes, even without a bug ({_cause(baseline.run)}).")
        return baseline

    def _as_baseline(self, run: Run, seconds: float) -> Baseline:
        passed = sorted(name for name, status in run.statuses.items() if status is Status.PASSED)
        return Baseline(self._task.language, run, seconds, passed)


def _is_flawless(run: Run) -> bool:
    statuses = set(run.statuses.values())
    has_fault = run.broken or run.cut_short or run.hung or statuses & {Status.FAILED, Status.ERROR}
    return run.exit_code == 0 and Status.PASSED in statuses and not has_fault


def _cause(run: Run) -> str:
    error = next(filter(str.strip, [*run.broken.values(), *run.errors.values()]), "none was reported")
    return error.strip().splitlines()[-1].removeprefix("E ").strip()[:200]
