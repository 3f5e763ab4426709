"""A released row's environment, built so that nothing in it stems from the fix."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from grading.core.config import Config
from grading.core.log import Log, Phase
from grading.evaluation.execution.adjusted_files import ORIGINALS, keep_originals
from grading.evaluation.execution.own_releases import own_releases
from grading.evaluation.execution.plans import Plan, plans_for
from grading.evaluation.execution.saved_shell import SavedShell, generations_of
from grading.evaluation.execution.work_files import add_products
from grading.languages.interface import InstallFailed, RunOptions, WorkArea
from grading.release.row import ReleasedRow
from grading.runs.generation import GeneratingTestbed, generating_shell
from grading.runs.released_testbed import checked_ecosystem
from grading.runs.repeats import build_testbed
from grading.runs.states import released_states
from grading.workspace.disk.scratch import remove_tree
from grading.workspace.git.store import Store
from grading.workspace.git.tree import Tree, open_tree
from grading.workspace.sandbox.shell import Shell


def build_shell(
    row: ReleasedRow, work: Path, token: str, folder: Path, config: Config, log: Log
) -> SavedShell:
    """Builds in `folder`, which is empty, and gives `work` the products."""
    states = released_states(row, open_tree(row.repo, row.base_commit, config, log))
    public = row.as_published(states.patched.buggy)
    if not Store(work / ".git").ask("cat-file", "-t", public.id):
        raise FileExistsError(f"{work} is not a checkout of {row.id}; name one, or a new or empty folder.")
    source, shell = _first_built(row, plans_for(row, states, public), WorkArea(config, log, folder / "area"))
    built = next((layer.source for layer in shell.layers if layer.path == shell.cwd), shell.cwd)
    if source.id != public.id:
        # Commands get this .git, so its commit must be the published one.
        public.checkout(spare := folder / "public")
        remove_tree(built / ".git")
        (spare / ".git").rename(built / ".git")
        remove_tree(spare)
    layers = [layer for layer in shell.layers if layer.path != shell.cwd]
    mounted = [str(each.path.relative_to(shell.cwd)) for each in layers if shell.cwd in each.path.parents]
    writable = [path for path in shell.writable if path.is_relative_to(folder)]
    readable = [path for path in (*shell.readable, *shell.writable) if path not in writable and path.exists()]
    programs = [path for service in shell.services for path in service.programs]
    rewritten = add_products(built, work, source, public, mounted)
    return SavedShell(
        token=token,
        cwd=shell.cwd,
        built=built,
        writable=writable,
        readable=readable,
        env=dict(shell.env),
        layers=layers,
        services=list(shell.services),
        own_address=shell.own_address,
        adjusted=keep_originals(rewritten, public, folder / ORIGINALS),
        own_releases=own_releases(row, (public, states.patched.fixed), shell),
        generations=generations_of([*readable, *programs, *(layer.source for layer in layers)], config),
    )


def _first_built(row: ReleasedRow, plans: Sequence[Plan], area: WorkArea) -> tuple[Tree, Shell]:
    """With the state that it was built from."""
    for plan in plans[:-1]:
        try:
            return plan.source, _built(row, plan, area)
        except InstallFailed as failure:
            area.log.note(Phase.SETUP, "Set up again, with less of the row's changes", failure.sentence)
    return plans[-1].source, _built(row, plans[-1], area)


def _built(row: ReleasedRow, plan: Plan, area: WorkArea) -> Shell:
    remove_tree(area.folder)
    area.folder.mkdir()
    ecosystem = checked_ecosystem(row)
    generate = ecosystem.recipe_type.read(row.environment.recipe).generate
    # Left in the recipe, these would take their generated tests from the last of the plan's trees.
    recipe = {key: value for key, value in row.environment.recipe.items() if key != "generate"}
    testbed = build_testbed(ecosystem, replace(row.environment, recipe=recipe), plan.trees, area)
    whole = GeneratingTestbed(testbed, generate, plan.source) if generate else testbed
    try:
        return whole.shell_in(plan.source, Phase.SETUP, RunOptions(untrusted=True))
    except InstallFailed:
        # The tests may not compile until the bug is fixed.
        return generating_shell(testbed, plan.source, Phase.SETUP)
