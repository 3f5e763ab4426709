"""A released row's environment, built so that nothing in it stems from the fix."""

from pathlib import Path

from grading.core.config import Config
from grading.core.log import Log, Phase
from grading.core.task import Language
from grading.evaluation.execution.saved_shell import SavedShell, generations_of
from grading.evaluation.execution.work_files import add_products
from grading.languages.interface import InstallFailed, RunOptions, WorkArea
from grading.release.row import ReleasedRow
from grading.runs.generation import generating_shell
from grading.runs.released_testbed import checked_ecosystem
from grading.runs.repeats import build_testbed
from grading.runs.states import released_states
from grading.workspace.git.store import Store
from grading.workspace.git.tree import open_tree

# Our own set-up for these takes only downloads from a state, and Java's needs one whose tests compile.
_DOWNLOAD_ONLY = (Language.GO, Language.JAVA)


def build_shell(
    row: ReleasedRow, work: Path, token: str, folder: Path, config: Config, log: Log
) -> SavedShell:
    """Builds in `folder`, which is empty, and gives `work` the products."""
    patched = released_states(row, open_tree(row.repo, row.base_commit, config, log)).patched
    public = row.as_published(patched.buggy)
    if not Store(work / ".git").ask("cat-file", "-t", public.id):
        raise FileExistsError(f"{work} is not a checkout of {row.id}; name one, or a new or empty folder.")
    ecosystem = checked_ecosystem(row)
    recipe = row.environment.recipe
    may_see_fix = row.language in _DOWNLOAD_ONLY and not (recipe.get("commands") or recipe.get("generate"))
    trees = (patched.buggy, patched.fixed) if may_see_fix else (public,)
    testbed = build_testbed(ecosystem, row.environment, trees, WorkArea(config, log, folder))
    try:
        shell = testbed.shell_in(public, Phase.SETUP, RunOptions(untrusted=True))
    except InstallFailed:
        # The tests may not compile until the bug is fixed.
        shell = generating_shell(testbed, public, Phase.SETUP)
    built = next((layer.source for layer in shell.layers if layer.path == shell.cwd), shell.cwd)
    layers = [layer for layer in shell.layers if layer.path != shell.cwd]
    mounted = [str(each.path.relative_to(shell.cwd)) for each in layers if shell.cwd in each.path.parents]
    writable = [path for path in shell.writable if path.is_relative_to(folder)]
    readable = [path for path in (*shell.readable, *shell.writable) if path not in writable and path.exists()]
    programs = [path for service in shell.services for path in service.programs]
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
        adjusted=add_products(built, work, public, mounted),
        generations=generations_of([*readable, *programs, *(layer.source for layer in layers)], config),
    )
