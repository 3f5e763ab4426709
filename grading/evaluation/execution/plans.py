"""Which states of a row an environment for commands is set up from. None of them lends it the fix's code."""

import posixpath
from dataclasses import dataclass

from grading.core.task import Language
from grading.languages.javascript.manifests import LOCK_FILES
from grading.languages.registry import PROFILES
from grading.release.row import ReleasedRow
from grading.runs.states import States
from grading.workspace.git.tree import Tree

# Our own set-up for these takes only downloads from a state.
_DOWNLOAD_ONLY = (Language.GO, Language.JAVA, Language.RUST)
_LISTS = {*LOCK_FILES, "pnpm-workspace.yaml", "go.sum", "Cargo.lock", "libs.versions.toml"}


@dataclass(frozen=True)
class Plan:
    # The project is built from this one.
    source: Tree
    # The dependencies of all these are installed.
    trees: tuple[Tree, ...]


def plans_for(row: ReleasedRow, states: States, public: Tree) -> list[Plan]:
    """To be tried in this order."""
    buggy, fixed = states.patched.buggy, states.patched.fixed
    if row.language in _DOWNLOAD_ONLY and not row.environment.recipe.get("commands"):
        return [Plan(public, (buggy, fixed))]
    lists = [path for path in states.patched.fix_paths if _lists_dependencies(row.language, path)]

    def with_lists(tree: Tree) -> Plan:
        return Plan(tree, (tree, tree.with_paths_of(fixed, lists)) if lists else (tree,))

    plans = [with_lists(public)]
    if lists:
        # The fix's manifests may name a file that only the fix brings.
        plans.append(Plan(public, (public,)))
    if states.untouched.id != buggy.id:
        # A set-up that compiles the tests may fail on the row's own until the bug is fixed.
        plans.append(with_lists(states.untouched))
    return plans


def _lists_dependencies(language: Language, path: str) -> bool:
    """Python's lock has them all, and its manifests would become part of the installed project."""
    name = posixpath.basename(path)
    is_manifest = PROFILES[language].manifests.fullmatch(name) and not name.endswith(".go")
    return language is not Language.PYTHON and bool(is_manifest or name in _LISTS)
