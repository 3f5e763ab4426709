"""Finding a recipe under which the fixed tree's tests pass, in a bounded number of tries."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from grading.core.config import Config
from grading.core.errors import Blocked, Reason
from grading.core.log import Log, LogStep, Phase, Relay
from grading.core.recipes import UNSET, Attempt, SavedRecipe, Settings, as_toml, changed, difference
from grading.core.results import Environment
from grading.languages.common.causes import Lack
from grading.languages.interface import SOUND, Ecosystem, InstallFailed, PatchedTask, Testbed, WorkArea
from grading.runs.repeats import build_testbed, reuse_testbed
from grading.verification.assessment import Assessment
from grading.verification.own_commands.proposals import OwnCommands, Proposal
from grading.verification.tries import TOOLCHAIN, Experience, Trial, Try, changed_fields
from grading.workspace.disk.scratch import scratch_folder

# Of recipes by the rules, and then of those from the project's own commands.
MOST_TRIES, MOST_OWN_TRIES = 6, 4
# Of test runs that passed some tests, but no more than a run before them.
MOST_SECONDS_IN_VAIN = 120


class RecipeSearch:
    """Starts from the saved recipe, if any. The log is left with the recipe that decided the outcome."""

    def __init__(
        self,
        ecosystem: Ecosystem,
        patched: PatchedTask,
        log: Log,
        saved: SavedRecipe | None = None,
        changes: Settings | None = None,
        experience: Experience | None = None,
    ) -> None:
        """`changes` are made to the rules' first recipe, before the saved ones."""
        self.changes, self.experience = changes or {}, experience or Experience()
        self.ecosystem, self.patched, self.log, self.saved = ecosystem, patched, log, saved
        self._tries: list[Try] = []
        # The tries that the next recipe builds on.
        self._line: list[Try] = []
        self._own_commands = OwnCommands(ecosystem, patched)
        # What the rules alone propose first.
        self.plain: Settings = {}

    def best_trial(
        self, targets: Sequence[str], config: Config, folders: ExitStack, *, lasting: bool = False
    ) -> Trial:
        """Each try works in a folder of its own, which lasts until `folders` is closed.

        With `lasting`, that is not before the row's last search, which may then use these trials again.
        """
        environment, base = self._first(), None
        while environment:
            one = self.experience.recall(environment.recipe, targets)
            if one:
                self.log.note(Phase.SETUP, "Take the result of the same recipe from before", one.cause)
            one = one or self._try(environment, targets, config, folders)
            if isinstance(one.failure, InstallFailed) or (one.trial and lasting):
                self.experience.keep(one, targets)
            self._add(replace(one, base=base))
            if not (setback := one.setback):
                break
            if self._is_from_memory and setback.severe and len(self._tries) == 1:
                raise Blocked(Reason.INSTALL_FAILED, "The recipe that worked before does not suit this row.")
            environment, base = self._next(targets)
        if self._own and self.experience.own_changes is None and not self._is_from_memory:
            self.experience.own_changes = self._own_changes()
        return self._outcome()

    @property
    def _is_from_memory(self) -> bool:
        return bool(self.saved and not self.saved.is_firm)

    def _first(self) -> Environment | None:
        environment = self.ecosystem.propose(self.patched)
        if environment is None:
            return None
        self.plain = environment.recipe
        environment = replace(environment, recipe=changed(self.plain, self.changes))
        if self.saved is None:
            return environment
        self.log.note(Phase.SETUP, f"Start from {_whose(self.saved)}", as_toml(self.saved.changes))
        return self._from_saved(environment, self.saved)

    def _from_saved(self, environment: Environment, saved: SavedRecipe) -> Environment:
        recipe = changed(environment.recipe, saved.changes)
        # A recipe that came with an imported row was stored unchecked.
        if saved.learned and (unknown := sorted(recipe.keys() - self.ecosystem.example.keys())):
            self.log.note(
                Phase.SETUP, "Leave out the fields that this version does not know", "\n".join(unknown)
            )
            recipe = changed(recipe, {UNSET: unknown})
        try:
            self.ecosystem.check(recipe)
        except ValueError as error:
            self._announce(recipe)
            raise Blocked(
                Reason.INSTALL_FAILED, f"The saved recipe does not fit this row: {error}"
            ) from error
        return replace(environment, recipe=recipe)

    def _add(self, one: Try) -> None:
        self._tries.append(one)
        # A toolchain that cannot be had says nothing about the project.
        if not (one.trial or isinstance(one.failure, InstallFailed)):
            return
        # What the project's commands did not improve is not built on.
        if not one.base or not one.setback or one.is_further_than(one.base):
            if self._line:
                self.experience.compare(self._line[-1], one)
            self._line.append(one)

    @property
    def _own(self) -> list[Try]:
        return [one for one in self._tries if one.base]

    def _next(self, targets: Sequence[str]) -> tuple[Environment | None, Try | None]:
        """With the try that it builds on, if it comes from the project's own commands."""
        if self._seconds_in_vain() > MOST_SECONDS_IN_VAIN:
            self.log.note(
                Phase.SETUP, "Try no further recipe", "The tests are slow, and no change has helped."
            )
            return None, None
        by_rules = len(self._tries) - len(self._own)
        environment, objection = self._remedy(targets) if by_rules < MOST_TRIES else (None, "")
        # What the project is known to do is likelier to help than other versions are.
        is_guess = not environment or _only_guesses(self._line[-1], environment.recipe)
        if is_guess and (own := self._as_the_project_does(base := self._furthest())):
            return own, base
        if environment:
            changes = difference(self._line[-1].recipe, environment.recipe)
            self.log.note(Phase.SETUP, f"Change the recipe for try {len(self._tries) + 1}", as_toml(changes))
        elif objection:
            self.log.note(Phase.SETUP, "Try no further recipe", objection)
        return environment, None

    def _seconds_in_vain(self) -> float:
        trials = [one.trial for one in self._tries if one.trial and one.trial.assessment.passed]
        return sum(
            trial.seconds
            for position, trial in enumerate(trials)
            if any(earlier.assessment.score >= trial.assessment.score for earlier in trials[:position])
        )

    def _remedy(self, targets: Sequence[str]) -> tuple[Environment | None, str]:
        """The language's best remedy that can touch the error, or else why the last one cannot."""
        objection, setbacks = "", [setback for one in self._line if (setback := one.setback)]
        for recipe in self.ecosystem.next_recipes(self.patched, setbacks):
            if environment := self._if_new(recipe.environment()):
                objection = self.experience.objection(self._line[-1], environment.recipe)
                # A known result costs nothing, and keeps this search on the path of the one before.
                if not objection or self.experience.recall(environment.recipe, targets):
                    return environment, ""
        return None, objection

    def _as_the_project_does(self, base: Try) -> Environment | None:
        if len(self._own) >= MOST_OWN_TRIES or base.lack is Lack.DOCKER or self.patched.task.env_setup_cmds:
            return None
        known = self.experience.own_changes
        # Each batch of a search for the row's tests would otherwise try all the same steps again.
        again = [Proposal("the first search", changed(base.recipe, known or {}))]
        for proposal in self._own_commands.proposals(base) if known is None else again:
            if environment := self._if_new(replace(base.environment, recipe=proposal.recipe)):
                title = f"Change the recipe for try {len(self._tries) + 1}, after {proposal.source}"
                self.log.note(Phase.SETUP, title, as_toml(difference(base.recipe, environment.recipe)))
                return environment
        return None

    def _own_changes(self) -> Settings:
        """From before the first of the project's changes that helped, to after the last."""
        helped = [(one.base.recipe, one.recipe) for one in self._line if one.base]
        return difference(helped[0][0], helped[-1][1]) if helped else {}

    def _if_new(self, environment: Environment) -> Environment | None:
        if self.saved and self.saved.is_firm:
            environment = self._from_saved(environment, self.saved)
        return (
            environment
            if all(changed_fields(one.recipe, environment.recipe) for one in self._tries)
            else None
        )

    def _try(
        self, environment: Environment, targets: Sequence[str], config: Config, folders: ExitStack
    ) -> Try:
        self._announce(environment.recipe)
        recipe = self.ecosystem.recipe_type.read(environment.recipe)
        for earlier in (one.trial for one in reversed(self._tries) if one.trial):
            if testbed := reuse_testbed(earlier.testbed, recipe):
                self.log.note(
                    Phase.SETUP, "Keep what is installed and built", "The change needs nothing new."
                )
                return self._tested(environment, testbed, targets, earlier.undated)
        steps = _SetupProgress(self.log)
        area = WorkArea(config, steps, folders.enter_context(scratch_folder(config)))
        try:
            testbed = build_testbed(
                self.ecosystem, environment, (self.patched.buggy, self.patched.fixed), area
            )
        except InstallFailed as failure:
            return Try(environment, (failure.output,), None, failure, frozenset(steps.passed), steps.failed)
        except Blocked as failure:
            if failure is steps.raised or failure.reason is not Reason.NO_TOOLCHAIN or not self._line:
                raise
            self.log.note(Phase.SETUP, "Pass over this recipe", failure.sentence)
            return Try(environment, (failure.sentence,), failure=failure)
        if undated := tuple(sorted(area.undated)):
            self.log.note(Phase.SETUP, "Take versions that could not be dated", "\n".join(undated))
        return self._tested(environment, testbed, targets, undated)

    def _tested(
        self, environment: Environment, testbed: Testbed, targets: Sequence[str], undated: tuple[str, ...]
    ) -> Try:
        started = time.monotonic()
        run = testbed.run(self.patched.fixed, targets, Phase.AFTER_1, SOUND)
        seconds = time.monotonic() - started
        assessment = Assessment(self.ecosystem, self.patched, run)
        trial = Trial(environment.recipe, testbed, run, seconds, assessment, undated)
        return Try(environment, assessment.errors, trial)

    def _furthest(self) -> Try:
        furthest = self._line[0]
        for one in self._line[1:]:
            furthest = one if one.is_further_than(furthest) else furthest
        return furthest

    def _last_by_rules(self) -> Try:
        return next(one for one in reversed(self._tries) if not one.base)

    def _outcome(self) -> Trial:
        if not self._line:
            raise Blocked(Reason.NO_TOOLCHAIN, "No way to set this project up was found.")
        first, best, last = self._line[0], self._furthest(), self._last_by_rules()
        trial = best.trial
        if trial and last.failure and trial.assessment.bug_test_fails:
            # The remedy for that failure could not be installed, so the fault may well be ours.
            self._announce(last.recipe)
            raise last.failure
        self._announce(best.recipe)
        if trial and (trial.run.statuses or trial.run.timed_out or not first.failure):
            return trial
        sentence = best.failure.sentence if best.failure else _not_run(best)
        if best is not first:
            sentence += (
                f" Under the first recipe, the install failed ({first.cause or 'it printed no cause'})."
            )
        raise InstallFailed(sentence, "\n".join(best.errors))

    def _announce(self, recipe: Settings) -> None:
        if self.saved and recipe == changed(self.plain, self.saved.changes):
            changes = self.saved.changes
        else:
            # Commands that the row does not state are the repository's, and may serve its other rows.
            carried = set() if self.patched.task.env_setup_cmds else {"commands"}
            changes = difference(self.plain, recipe, {*self.ecosystem.recipe_type.row_fields} - carried)
        self.log.attempt(Attempt(self.patched.fixed.date.date(), recipe, changes, self.saved))


class _SetupProgress(Relay):
    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self.passed: set[str] = set()
        self.failed = ""

    def record(self, entry: LogStep) -> None:
        super().record(entry)
        if entry.finished and entry.exit_code == 0:
            self.passed.add(entry.title)
        elif entry.finished:
            self.failed = entry.title


def _whose(saved: SavedRecipe) -> str:
    if saved.model:
        return f"a recipe that {saved.model} suggested"
    return "a recipe that worked before" if saved.learned else "an admin's recipe"


def _only_guesses(last: Try, recipe: Settings) -> bool:
    return (
        changed_fields(last.recipe, recipe) <= TOOLCHAIN | {"as_of", "serial"} and not last.blames_toolchain
    )


def _not_run(one: Try) -> str:
    return f"The tests could not be run ({one.cause or 'no test was reported'}); see the log."
