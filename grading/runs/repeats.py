"""Building and testing again when a process was killed, since that says nothing of the code under test."""

import time
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from grading.core.errors import Blocked, Reason
from grading.core.log import Log, LogStep, Phase, Relay
from grading.core.results import Environment, Run, Status
from grading.languages.common.recipe import BaseRecipe
from grading.languages.common.service_signs import with_limits_told
from grading.languages.common.services import service_notices
from grading.languages.forwarding import ForwardingTestbed
from grading.languages.interface import PLAIN, Ecosystem, RunOptions, Testbed, WorkArea
from grading.runs.generation import generating_shell
from grading.runs.installed import Installed
from grading.runs.kills import tells_of_a_kill, was_cut_off, was_killed
from grading.runs.services import fetch_services
from grading.workspace.disk.scratch import remove_tree
from grading.workspace.git.tree import Tree
from grading.workspace.sandbox.deadline import extend
from grading.workspace.sandbox.shell import Shell

# So many kills at one place are the code's own doing.
KILLS_AT_ONE_PLACE = 3
MOST_KILLS = 5
# After a kill, an answer must pass so many whole runs, since it may have sent the signal itself.
CONFIRMATIONS = 3
_NOT_OURS = "A signal that PatchBench did not send ended a process."


def build_testbed(
    ecosystem: Ecosystem, environment: Environment, trees: Sequence[Tree], area: WorkArea
) -> Testbed:
    """`Ecosystem.build`, with the build and each later run repeated after a kill.

    The tests are run by the recipe's own command, if it has one, and beside its services.
    """
    log, recipe = _KillWatch(area.log), ecosystem.recipe_type.read(environment.recipe)
    for _ in range(MOST_KILLS):
        with suppress(_InstallKilled):
            watched = replace(area, log=log)
            watched = replace(watched, services=fetch_services(recipe.services, watched))
            installed = Installed(
                ecosystem.build(environment, trees, watched), ecosystem, recipe, trees, watched
            )
            log.installing = False
            return _RepeatingTestbed(installed, recipe, log)
        log.note(Phase.SETUP, "Start the set-up again", _NOT_OURS)
        remove_tree(area.folder)
        area.folder.mkdir()
    raise _kept_coming("set-up")


def reuse_testbed(testbed: Testbed, recipe: BaseRecipe) -> Testbed | None:
    """One for this recipe on what `build_testbed` made for another, if it needs no install or build."""
    if isinstance(testbed, _RepeatingTestbed) and testbed.installed.serves(recipe):
        return testbed.under(recipe)
    return None


class _InstallKilled(Exception):
    pass


class _KillWatch(Relay):
    """Ends a set-up at its first kill, before an installer works around the failure and caches the result."""

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self.installing = True
        # A testbed may add to a step's output after its end, so a run's steps are read when it is over.
        self.ended: list[LogStep] = []
        self._kills: Counter[tuple[str, str]] = Counter()

    def record(self, entry: LogStep) -> None:
        super().record(entry)
        if not (entry.finished and entry.command):
            return
        if not self.installing:
            self.ended.append(entry)
        elif was_killed(entry):
            self._kills[place := (entry.title, entry.command.partition(" ")[0])] += 1
            if self._kills[place] < KILLS_AT_ONE_PLACE:
                raise _InstallKilled


class _RepeatingTestbed(ForwardingTestbed):
    def __init__(self, installed: Installed, recipe: BaseRecipe, log: _KillWatch) -> None:
        self.installed, self._recipe, self._log = installed, recipe, log
        super().__init__(installed.testbed_for(recipe))
        # Where the code is known to end its own process, so that its next run needs no repeat.
        self._own_places: set[Hashable] = set()

    def under(self, recipe: BaseRecipe) -> "_RepeatingTestbed":
        return _RepeatingTestbed(self.installed, recipe, self._log)

    def _added_setup(self) -> Iterable[str]:
        return service_notices(self._recipe.services)

    def unbuilt_shell_in(self, tree: Tree, phase: Phase) -> Shell:
        return generating_shell(self.installed.following(self._recipe), tree, phase)

    def run(self, tree: Tree, targets: Sequence[str], phase: Phase, options: RunOptions = PLAIN) -> Run:
        killed: list[tuple[Hashable, Run]] = []
        whole: list[Run] = []
        while len(killed) < MOST_KILLS:
            started, self._log.ended = time.monotonic(), []
            run = with_limits_told(self._inner.run(tree, targets, phase, options), self._recipe.services)
            if place := _place_of_kill(run, self._log.ended):
                killed.append((place, run))
                alike = [each for where, each in killed if where == place]
                if len(alike) == KILLS_AT_ONE_PLACE or (tree.id, place) in self._own_places:
                    self._own_places.add((tree.id, place))
                    return replace(_with_failures(alike[0], whole), killed=True)
                why = _NOT_OURS
            else:
                whole.append(run)
                if not (killed and options.untrusted) or len(whole) == CONFIRMATIONS or run.timed_out:
                    return _with_failures(
                        _worst(whole), [*whole, *(_before_kill(each) for _, each in killed)]
                    )
                why = f"After a kill, an answer must pass {CONFIRMATIONS} whole runs."
            self._log.note(phase, "Repeat the run", why)
            # A repeat must not make the tests look as if they hung.
            extend(time.monotonic() - started)
            options = replace(options, afresh=bool(place))
        raise _kept_coming("tests")


def _place_of_kill(run: Run, steps: Iterable[LogStep]) -> Hashable | None:
    """The same each time that the code ends its own process. None for a run with no kill."""
    failing = [name for name, status in run.statuses.items() if status in (Status.FAILED, Status.ERROR)]
    errors = {*run.broken.values(), *(run.errors.get(name, "") for name in failing)}
    if run.statuses and not (errors or run.exit_code or run.timed_out or run.cut_short):
        return None
    titles = frozenset(step.title for step in steps if was_killed(step))
    if not (titles or any(map(tells_of_a_kill, errors))):
        return None
    cut_off = frozenset(name for name in failing if was_cut_off(run, name))
    return titles, cut_off, frozenset(run.broken), len(run.statuses)


def _before_kill(run: Run) -> Run:
    """The failures that the kill cannot have caused. Later tests may rely on what it destroyed."""
    earlier = takewhile(lambda name: not was_cut_off(run, name), run.statuses)
    failed = {name: Status.FAILED for name in earlier if run.statuses[name] is Status.FAILED}
    return Run(failed, errors=run.errors)


def _worst(runs: Sequence[Run]) -> Run:
    return min(runs, key=lambda run: (not run.timed_out, len(_passed(run)), not run.exit_code))


def _passed(run: Run) -> set[str]:
    return {name for name, status in run.statuses.items() if status is Status.PASSED}


def _with_failures(run: Run, others: Iterable[Run]) -> Run:
    """A test that did not pass gets no second chance from a repeat."""
    for other in others:
        lost = {
            name: other.statuses[name] for name in _passed(run) - _passed(other) if name in other.statuses
        }
        errors = {name: other.errors[name] for name in lost if name in other.errors}
        run = replace(run, statuses=run.statuses | lost, errors=run.errors | errors)
    return run


def _kept_coming(what: str) -> Blocked:
    return Blocked(
        Reason.KILLED,
        f"Signals that PatchBench did not send ended the {what} {MOST_KILLS} times, at differing places; "
        "see whether the machine is running out of memory, use fewer workers, and retry.",
    )
