"""Looking further for a row's tests, when the first targets may not have held them."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from grading.core.config import Config
from grading.core.errors import Blocked, Reason
from grading.core.log import Phase, Relay
from grading.core.recipes import SavedRecipe, Settings, as_toml
from grading.core.results import Loss, Repair, Run, Status
from grading.languages.common.causes import gist
from grading.languages.registry import ecosystem_for
from grading.runs.restored_tests import unchanged
from grading.runs.states import States
from grading.verification.contract.names import Claim, Names
from grading.verification.contract.statuses import FAILING
from grading.verification.reach.circles import Batch, Circle, Circles
from grading.verification.reach.own_tests import OwnTests
from grading.verification.recipe_search import RecipeSearch
from grading.verification.tries import Experience

# No batch starts after this many seconds, or after the test timeout if that is longer.
SEARCH_SECONDS = 1800
MOST_RUNNERS = 3
# After so many batches that could not be set up for one cause, no other is tried.
MOST_FAULTS_ALIKE = 2
_DOUBTFUL = (Reason.NO_FAIL_TO_PASS, Reason.FIX_FAILS, Reason.FLAKY, Reason.NO_RESULTS)
# Other batches may do better. Any other fault would stop them all.
_BATCH_FAULTS = (Reason.INSTALL_FAILED, Reason.NO_TOOLCHAIN, Reason.NO_RESULTS, Reason.WRONG_TREE)
_OTHER_RUNNER = (
    "Set the runner, its options or a run_command in the recipe, or list the row's tests, and retry."
)
_NO_RUNNER = "Name the test files in the recipe's run_files, with a run_command that runs them, and retry."
_NOTHING_FIXED = Loss(True, Reason.NO_FAIL_TO_PASS, "No test goes from failing to passing.")


@dataclass(frozen=True)
class Choice:
    """Targets to run, and the changes to their first recipe that choose another runner."""

    targets: tuple[str, ...]
    changes: Settings = field(default_factory=dict)

    @property
    def note(self) -> Repair:
        how = "under another runner" if self.changes else "in these targets"
        return Repair(
            f"The first choice of tests missed the row's own, which were found {how}.", self.targets
        )


class FurtherSearch:
    """Starts from the first targets' runs and their loss. There are no runs if no target was found."""

    def __init__(
        self,
        states: States,
        targets: tuple[str, ...],
        runs: Sequence[Run],
        loss: Loss,
        log: Relay,
        experience: Experience,
    ) -> None:
        self._patched, self._first, self._loss, self._log = states.patched, targets, loss, log
        self._states, self._task = states, states.patched.task
        self._experience = experience
        self._ecosystem = ecosystem_for(self._task.language)
        self._own = OwnTests(states)
        self._circles = Circles(self._patched, self._own.changed)
        self._first_runs, self._runs = runs, list(runs)
        self._tried: dict[str, set[str]] = {}
        self._faults: list[str] = []
        self._is_out_of_time = False

    @property
    def is_needed(self) -> bool:
        own, loss = self._own, self._loss
        if loss.reason is Reason.NEEDS_NETWORK:
            return not own.are_known
        if self._runs and loss.reason not in _DOUBTFUL:
            return False
        if listed := self._listed_as(loss.test):
            if loss.reason is Reason.FLAKY:
                return False
            if loss.reason is Reason.FIX_FAILS:
                return any(test.name in listed for test in own.unseen(self._runs))
        if not own.are_known:
            # A library may define a file's tests for it. If each changed file ran as tests, these are they.
            has_run = own.changed and own.heard(self._runs).issuperset(own.changed)
            if has_run and loss.reason is Reason.NO_FAIL_TO_PASS:
                return False
            # A row that brings nothing has no tests of its own, but any test may catch an injected bug.
            return bool(own.changed or self._task.bug_patch)
        return bool(own.unseen(self._runs) or (loss.reason is Reason.NO_FAIL_TO_PASS and self._unread()))

    def finds(self, config: Config, saved: SavedRecipe | None) -> Iterator[Choice]:
        """The choices that are worth measuring against the contract, likeliest first."""
        deadline = time.monotonic() + max(SEARCH_SECONDS, config.test_timeout)
        for where, choice in self._choices():
            if time.monotonic() > deadline:
                self._is_out_of_time = True
                return
            self._tried.setdefault(where, set()).update(choice.targets)
            text = "\n".join([*choice.targets, as_toml(choice.changes)]).strip()
            self._log.note(Phase.SETUP, f"Look for the row's tests in {where}", text)
            try:
                after, before = self._probe(choice, config, saved)
            except Blocked as error:
                if error is self._log.raised or error.reason not in _BATCH_FAULTS:
                    raise
                self._faults.append(error.sentence)
                if [*map(gist, self._faults)].count(gist(error.sentence)) >= MOST_FAULTS_ALIKE:
                    return
                continue
            if after.timed_out:
                self._faults.append("A run was stopped at a limit, such as PATCHBENCH_TEST_TIMEOUT.")
            unseen = set(self._own.unseen(self._runs))
            self._runs += [after, before]
            is_seen = unseen and not self._own.unseen(self._runs)
            if (mended := _mended(before, after)) or is_seen:
                yield replace(choice, targets=self._narrowed(choice.targets, mended))

    def is_settled_by(self, loss: Loss) -> bool:
        """Whether this loss, measured on a find, is about the row's own tests."""
        if self._own.are_known:
            return not self._own.unseen(self._runs)
        return not loss.dropped or loss.reason is not Reason.NO_FAIL_TO_PASS

    def last_word(self) -> Loss:
        """Once nothing more is to be found."""
        if self._loss.reason is Reason.NEEDS_NETWORK or (self._is_stuck and not self._loss.dropped):
            return self._loss
        if self._were_run():
            return self._loss if self._loss.dropped or self._readers_fail() else _NOTHING_FIXED
        tried = [f"{where} ({_counted(targets)})" for where, targets in self._tried.items()]
        first = [f"{self._first[0]}{' and others' * (len(self._first) > 1)}"] if self._first else []
        ran = f"Tried {', then '.join([*first, *tried])}." if first or tried else "No test file was found."
        cause = self._faults[:1] if self._loss.dropped else [self._loss.sentence]
        late = ["The search ran out of time; PATCHBENCH_TEST_TIMEOUT can extend it."] * self._is_out_of_time
        remedy = _OTHER_RUNNER if first or tried else _NO_RUNNER
        reason = Reason.NO_RESULTS if self._loss.dropped else self._loss.reason
        return Loss(False, reason, " ".join([f"{self._sought()}.", ran, *cause, *late, remedy]))

    def _probe(self, choice: Choice, config: Config, saved: SavedRecipe | None) -> tuple[Run, Run]:
        """One run after the fix, and one before it. A row that starts again from the rules has had them."""
        probes, key = self._experience.probes, repr(choice)
        if key not in probes:
            probes[key] = self._run_both(choice, config, saved)
        return probes[key]

    def _run_both(self, choice: Choice, config: Config, saved: SavedRecipe | None) -> tuple[Run, Run]:
        states = self._states.aimed_at(choice.targets)
        with ExitStack() as folders:
            search = RecipeSearch(
                self._ecosystem, states.patched, self._log, saved, choice.changes, self._experience
            )
            trial = search.best_trial(choice.targets, config, folders)
            if trial.run.timed_out or not trial.run.statuses:
                return trial.run, Run()
            return trial.run, trial.testbed.run(unchanged(states), choice.targets, Phase.BEFORE_1)

    def _choices(self) -> Iterator[tuple[str, Choice]]:
        own, circles = self._own, self._circles
        if self._first and (own.unseen(self._runs) or self._is_any_silent(self._first)):
            yield from self._under_other_runners(self._first)
        unseen = own.unseen(self._runs)
        sources = own.fixtures + tuple(test.path for test in unseen if test.path in own.changed)
        holders = {test.path for test in unseen}
        # Once the row's tests have run, or have been found and do not load, no other suite can help.
        is_located = (own.are_known and not unseen) or self._is_stuck
        near = circles.near(self._unread() if is_located else sources)
        for batch in circles.batches([holders, circles.naming(sources), *near], self._first):
            if is_located and batch.circle is not Circle.READERS:
                return
            yield batch.circle, Choice(batch.targets)
            if self._needs_other_runner(batch):
                yield from self._under_other_runners(batch.targets)

    def _under_other_runners(self, targets: tuple[str, ...]) -> Iterator[tuple[str, Choice]]:
        for changes in self._ecosystem.other_runners(replace(self._patched, targets=targets))[:MOST_RUNNERS]:
            yield "the same files under another runner", Choice(targets, changes)

    def _needs_other_runner(self, batch: Batch) -> bool:
        if batch.circle is Circle.READERS:
            return self._is_any_silent(batch.targets)
        return self._own.heard(self._runs).isdisjoint(self._paths(batch.targets))

    def _is_any_silent(self, targets: Sequence[str]) -> bool:
        return not self._paths(targets) <= self._own.heard(self._runs)

    def _paths(self, targets: Sequence[str]) -> set[str]:
        return {file.path for file in self._circles.files if file.target in targets}

    @property
    def _is_stuck(self) -> bool:
        """A file of the row's own tests did not load in any of the first runs, with the fix or without."""
        runs = self._first_runs
        paths = {test.path for test in self._own.unseen(runs)}.union(self._own.files)
        places = paths | {file.target for file in self._circles.files if file.path in paths}
        return bool(runs) and all(not places.isdisjoint(run.broken) for run in runs)

    def _unread(self) -> list[str]:
        """The changed fixtures that no test which ran is known to read. A list says more than they do."""
        if self._task.fail_to_pass:
            return []
        heard = self._own.heard(self._runs)
        unread = (path for path in self._own.fixtures if path not in heard)
        return [path for path in unread if not ((named := self._circles.naming([path])) and named <= heard)]

    def _were_run(self) -> bool:
        if self._own.are_known:
            return not self._own.unseen(self._runs)
        if self._faults or self._is_out_of_time or self._loss.reason is Reason.FLAKY:
            return False
        if self._own.changed:
            return len(self._unread()) < len(self._own.fixtures)
        return bool(self._own.heard(self._runs))

    def _readers_fail(self) -> bool:
        """In every run, which may be the environment's doing."""
        readers = self._circles.naming(self._own.changed) | set(self._own.files)
        tests = {name for run in self._runs for name, path in run.files.items() if path in readers}
        return not tests or any(all(run.status(name) in FAILING for run in self._runs) for name in tests)

    def _sought(self) -> str:
        if unseen := self._own.unseen(self._runs):
            skipped = any(
                Status.SKIPPED in run.statuses.values() or run.skipped_prefixes for run in self._runs
            )
            return f"The row's own test {unseen[0]} was never seen to run{' (some were skipped)' * skipped}"
        if changed := self._unread() or self._own.changed:
            return f"No test that was run is known to read {changed[0]}, which the test patch changes"
        return "Not all the tests that might catch the injected bug could be run"

    def _claims(self) -> list[Claim]:
        return Names(self._runs, self._ecosystem).claims((*self._task.fail_to_pass, *self._task.pass_to_pass))

    def _listed_as(self, test: str) -> set[str]:
        return {claim.name for claim in self._claims() if test in claim.tests}

    def _narrowed(self, targets: tuple[str, ...], mended: set[str]) -> tuple[str, ...]:
        """Those that hold a mended test or one of the row's own, and such of the first as run beside them."""
        files = {name: path for run in self._runs for name, path in run.files.items()}
        wanted = {files.get(name) for name in mended.union(*(claim.tests for claim in self._claims()))}
        suite = self._circles.files
        holding = {file.target for file in suite if file.path in wanted or file.path in self._own.files}
        are_placed = {files.get(name) for name in mended} <= self._paths(targets)
        kept = (holding.intersection(targets) if are_placed else set()) or set(targets)
        packages = {file.package for file in suite if file.target in kept}
        beside = {file.target for file in suite if file.package in packages}.intersection(self._first)
        loaded = beside.difference(*(run.broken for run in self._first_runs[-1:]))
        return tuple(sorted(kept | (loaded & holding)))


def _mended(before: Run, after: Run) -> set[str]:
    """A test that is merely absent before the fix may be one that is made for each file of the source."""
    held_up = before.broken or before.timed_out
    failing = (Status.FAILED, Status.ERROR, *([Status.MISSING] if held_up else []))
    passed = (name for name, status in after.statuses.items() if status is Status.PASSED)
    return {name for name in passed if before.status(name) in failing}


def _counted(targets: set[str]) -> str:
    return f"{len(targets):,} target{'s' * (len(targets) != 1)}"
