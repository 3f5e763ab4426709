"""The project's own releases in shared download caches. Other rows fetch them, and one may hold the fix."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from grading.core.task import Language
from grading.evaluation.execution.saved_shell import OwnReleases
from grading.languages.java import poms
from grading.languages.rust.downloads import registry_crates
from grading.languages.rust.manifests import Project
from grading.release.row import ReleasedRow
from grading.workspace.git.tree import Tree
from grading.workspace.sandbox.shell import Shell
from grading.workspace.toolchains.model import numbers


def own_releases(row: ReleasedRow, trees: Sequence[Tree], shell: Shell) -> list[OwnReleases]:
    if row.language is Language.GO:
        return list(_modules(trees, row.environment.lock, Path(shell.env["GOPATH"], "pkg/mod")))
    if row.language is Language.RUST:
        needed = [f"{name}-{version}" for name, version in registry_crates(row.environment.lock)]
        return [
            OwnReleases(pool, f"{package.name}-[0-9]*.*", needed)
            for pool in shell.readable
            if pool.name == "sources"
            for package in Project(trees[0]).packages.values()
        ]
    if row.language is Language.JAVA:
        stores = (path for path in shell.readable if path.match("downloads/maven-*"))
        return [each for store in stores for each in _artifacts(trees[0], row.environment.lock, store)]
    return []


def _artifacts(tree: Tree, lock: str, store: Path) -> Iterator[OwnReleases]:
    """The lock does not say what plug-ins need, but those are older than the commit that names them."""
    for group, name, version in poms.own_archives(tree):
        used = re.findall(rf"(?m)^{re.escape(f'{group}:{name}')}:.*?([^:\s]+)$", lock)
        if numbers(version):
            yield OwnReleases(store, f"{group.replace('.', '/')}/{name}/*", used, version)


def _modules(trees: Sequence[Tree], lock: str, cache: Path) -> Iterator[OwnReleases]:
    def texts(name: str) -> str:
        return "\n".join(t.text(path) or "" for t in trees for path in t.paths() if Path(path).name == name)

    sums = texts("go.sum") + lock
    # Whole histories, of the modules that were fetched without a proxy.
    yield OwnReleases(cache, "cache/vcs", [])
    for module in set(re.findall(r'(?m)^module\s+"?(\w[\w./~-]*?)(?:/v\d+)?"?(?:\s|$)', texts("go.mod"))):
        used = re.findall(rf"({re.escape(module)}(?:/v\d+)?) ([^\s/]+) h1:", sums)
        folders = [_escaped(f"{Path(name).name}@{version}") for name, version in used]
        archives = [_escaped(f"{version}.zip") for _, version in used]
        for place in (_escaped(module), f"{_escaped(module)}/v[0-9]*"):
            yield OwnReleases(cache, f"{place}@*", folders)
            yield OwnReleases(cache, f"cache/download/{place}/@v/*.zip", archives)


def _escaped(name: str) -> str:
    return re.sub(r"[A-Z]", lambda letter: f"!{letter[0].lower()}", name)
