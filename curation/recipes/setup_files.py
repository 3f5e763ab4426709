"""The files in which a repository says how it is set up."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from grading.core.errors import Reason
from grading.core.task import Language
from grading.languages.common.ci import ci_paths
from grading.workspace.git.tree import Tree

# The faults that another recipe might mend.
MENDABLE = (
    Reason.NO_TOOLCHAIN,
    Reason.INSTALL_FAILED,
    Reason.WRONG_TREE,
    Reason.NO_RESULTS,
    Reason.SUSPECT_ENVIRONMENT,
)
MOST_MANIFESTS, MOST_CI_FILES, MOST_CHARACTERS = 5, 2, 8000
_NODE = r"package\.json|\.nvmrc|\.node-version"
_MANIFESTS = {
    Language.PYTHON: r"pyproject\.toml|setup\.(py|cfg)|tox\.ini|(requirements/)?[\w-]*requirements[\w-]*\.txt"
    r"|requirements/(tests?|dev)\w*\.txt",
    Language.GO: r"go\.(mod|work)|Gopkg\.toml|glide\.yaml",
    Language.RUST: r"Cargo\.toml|rust-toolchain(\.toml)?",
    Language.JAVA: r"pom\.xml|build\.xml|build\.gradle(\.kts)?|gradle/wrapper/gradle-wrapper\.properties",
    Language.JAVASCRIPT: _NODE,
    Language.TYPESCRIPT: _NODE,
}
_README = re.compile(r"(?i)readme(\.(md|rst|txt))?")


def setup_files(tree: Tree, language: Language, near: Iterable[str]) -> dict[str, str]:
    """The start of each: the manifests above the `near` files, innermost first, then CI's and a README."""
    folders = {"", *(f"{each}/" for path in near for each in PurePosixPath(path).parents[:-1])}
    inside = "|".join(map(re.escape, folders))
    wanted = re.compile(f"({inside})(?:{_MANIFESTS[language]})")
    found = sorted(filter(None, map(wanted.fullmatch, tree.paths())), key=lambda match: -len(match[1]))
    paths = [
        *(match[0] for match in found[:MOST_MANIFESTS]),
        *ci_paths(tree)[:MOST_CI_FILES],
        *list(filter(_README.fullmatch, tree.paths()))[:1],
    ]
    return {path: text[:MOST_CHARACTERS] for path in paths if (text := tree.text(path))}
