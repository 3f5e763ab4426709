"""A released row's environment, built once, in which any state of its repository can be tested."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from grading.core.errors import Blocked, Reason
from grading.core.log import Phase
from grading.core.results import Run, Status
from grading.languages.command.targets import row_targets
from grading.languages.interface import Ecosystem, InstallFailed, PatchedTask, RunOptions, WorkArea
from grading.languages.registry import ecosystem_for
from grading.release.row import ReleasedRow
from grading.runs.repeats import build_testbed
from grading.runs.restored_tests import contradiction
from grading.workspace.git.tree import Tree
from grading.workspace.sandbox.services import ServiceFailed


def checked_ecosystem(row: ReleasedRow) -> Ecosystem:
    ecosystem = ecosystem_for(row.language)
    try:
        ecosystem.check(row.environment.recipe)
    except ValueError as error:
        raise Blocked(
            Reason.INSTALL_FAILED, f"This version of PatchBench cannot read the row's recipe: {error}"
        ) from error
    return ecosystem


class ReleasedTestbed:
    """No answer has a part in building it, so it is safe to share."""

    def __init__(self, row: ReleasedRow, patched: PatchedTask, area: WorkArea) -> None:
        """`patched` comes from `released_states`."""
        ecosystem = checked_ecosystem(row)
        self._targets, self._wider = row_targets(ecosystem, patched), row.wider
        self._testbed = build_testbed(ecosystem, row.environment, (patched.buggy, patched.fixed), area)

    def run(self, tree: Tree, phase: Phase, options: RunOptions) -> Run:
        own = self.run_own(tree, phase, options)
        return own if own.timed_out else own.joined(self.run_wider(tree, phase, options))

    def run_own(self, tree: Tree, phase: Phase, options: RunOptions) -> Run:
        return self._run(tree, self._targets, phase, options)

    def run_wider(self, tree: Tree, phase: Phase, options: RunOptions) -> Run:
        """Tells only of the tests that widening added. Empty for a row that has none."""
        whole, listed = Run(), frozenset(self._wider.tests)
        for targets in self._wider.runs:
            if not whole.timed_out:
                whole = whole.joined(_only(listed, self._run(tree, targets, phase, options)))
        all_pass = all(whole.status(name) is Status.PASSED for name in listed)
        return replace(whole, broken={}, cut_short=False) if all_pass else whole

    def _run(self, tree: Tree, targets: Sequence[str], phase: Phase, options: RunOptions) -> Run:
        try:
            return self._testbed.run(tree, targets, phase, options)
        except Blocked as error:
            # A patch to the project's build can cause either of these.
            by_patch = isinstance(error, InstallFailed) or error.reason is Reason.WRONG_TREE
            # A service without programs of its own may be the project's code.
            by_patch |= isinstance(error, ServiceFailed) and not error.service.programs
            if not by_patch or options.sound:
                raise
            return Run(broken={"the project": error.sentence}, unbuilt=True, exit_code=1)


def _only(listed: Collection[str], run: Run) -> Run:
    """Tests that were left out may fail, so the exit code counts only where no failure explains it."""
    return replace(
        run,
        statuses={name: status for name, status in run.statuses.items() if name in listed},
        errors={name: error for name, error in run.errors.items() if name in listed},
        exit_code=run.exit_code if run.timed_out or contradiction(run) else 0,
    )
