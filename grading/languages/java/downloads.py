"""Fetching, once for each set of build files, all that the offline runs will need."""

import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grading.core.log import Phase
from grading.languages.common.reports import report_text
from grading.languages.interface import InstallFailed
from grading.languages.java.compiled import Compiled
from grading.languages.java.installer import BuildTool, Installer, install, pins
from grading.languages.java.report import tests_do_not_compile
from grading.workspace.cache.holds import generation, hold
from grading.workspace.disk.scratch import remove_tree
from grading.workspace.environments import cached_environment, finished_environment
from grading.workspace.git.store import Store
from grading.workspace.git.tree import Tree
from grading.workspace.locks import locked

_BUILD_FILE = re.compile(
    r"(^|/)(pom\.xml|gradle\.properties|[^/]+\.(gradle|gradle\.kts|lockfile|versions\.toml)|versions\.\w+)$"
    r"|(^|/)(\.mvn|buildSrc|build-logic|gradle)/|(^|/)(build|ivy[\w-]*|[^/]+\.ant)\.(xml|properties[\w.]*)$"
)
_OUTPUT_FOLDERS = {
    "pom.xml": ("target",),
    "build.gradle": ("build",),
    "settings.gradle": ("build", ".gradle"),
}


@dataclass(frozen=True)
class Downloads:
    store: Path
    kept: Path
    lock: str


def download(
    installer: Installer, tool: BuildTool, compiled: Compiled, trees: Sequence[Tree], lock: str
) -> Downloads:
    area, latest = installer.area, trees[-1]
    distinct = list({_build_files(tree): tree for tree in trees}.values())
    if installer.recipe.commands:
        # Stated commands may install the project's own artifacts, which no other row must find.
        store, kept = area.folder / "store", area.folder / "kept"
        kept.mkdir()
        _fill(installer, tool, compiled, distinct, store, kept, lock)
    else:
        store = _shared_store(installer, tool, latest)
        labels = [one.label for one in (*installer.jdks, tool.toolchain)]
        build_files = [_build_files(tree) for tree in distinct]

        # A finished download vouches for the store's content, so it must not outlast the store.
        filled = generation(area.config, store)

        def key(lock: str) -> str:
            return repr((latest.repo, store.name, filled, labels, installer.recipe, lock, build_files))

        # The download that first gave this lock serves as well as one made from it.
        first = finished_environment(area.config, key(""))
        if first and report_text(first / "lock") == lock:
            kept = first
        else:
            kept = cached_environment(
                area.config,
                area.log,
                key(lock),
                lambda kept: _fill(installer, tool, compiled, distinct, store, kept, lock),
            )
    found = report_text(kept / "lock")
    if lock and (drift := sorted(set(found.splitlines()) - set(lock.splitlines()))):
        area.log.note(Phase.SETUP, "These dependencies are not in the stored lock", "\n".join(drift))
    if installer.recipe.tool == "maven" and (stand_ins := pins(found)):
        area.log.note(Phase.SETUP, "These releases stand in for versions that the build names", stand_ins)
    return Downloads(store, kept, found)


def check_out(installer: Installer, tool: BuildTool, tree: Tree, store: Path) -> None:
    """Stated commands may generate code, so each state gets its own run of them. Raises InstallFailed."""
    if installer.recipe.commands and installer.worktree.differs_from_built(tree, bool):
        installer.worktree.build(tree, lambda: _run_stated(installer, tool, tree, store))

    installer.check_out(tree)
    if tag := installer.recipe.git_tag:
        identity = {
            "NAME": "PatchBench",
            "EMAIL": "patchbench@example.invalid",
            "DATE": tree.date.isoformat(),
        }
        git = Store(
            installer.worktree.path / ".git",
            **{f"GIT_COMMITTER_{key}": value for key, value in identity.items()},
        )
        git.git("tag", "--annotate", "--message", tag, tag)


def _shared_store(installer: Installer, tool: BuildTool, tree: Tree) -> Path:
    """A build's plug-ins can write anything here, so each repository has its own."""
    kind = installer.recipe.tool
    # Gradle's cache has a format for each version.
    owner = f"{tree.repo} {tool.toolchain.version if kind == 'gradle' else ''}"
    name = f"{kind}-{hashlib.sha256(os.fsencode(owner)).hexdigest()[:16]}"
    config = installer.area.config
    return hold(config, config.cache.resolve() / "downloads" / name)


def _build_files(tree: Tree) -> str:
    return " ".join(f"{path}:{tree.blob_id(path)}" for path in tree.paths() if _BUILD_FILE.search(path))


def _fill(
    installer: Installer,
    tool: BuildTool,
    compiled: Compiled,
    trees: Sequence[Tree],
    store: Path,
    kept: Path,
    lock: str,
) -> None:
    def fetch(tree: Tree) -> list[str]:
        check_out(installer, tool, tree, store)
        with compiled.in_setup(tool.online_shell(store), tree, kept) as shell:
            return tool.download(tree, shell, store, kept, lock)

    with locked(store.with_suffix(".lock"), installer.area.log, Phase.SETUP, "Wait for another download"):
        lines = []
        for tree in trees[:-1]:
            try:
                lines += fetch(tree)
            except InstallFailed as failure:
                if not tests_do_not_compile(failure.output, installer.worktree.path):
                    raise
        lines += fetch(trees[-1])
        tool.keep(store, kept)
    (kept / "lock").write_bytes("".join(f"{line}\n" for line in sorted(set(lines))).encode())


def _run_stated(installer: Installer, tool: BuildTool, tree: Tree, store: Path) -> None:
    script = "\n".join(installer.recipe.commands)
    install(tool.online_shell(store), "Run the stated set-up commands", ["bash", "-e", "-c", script])
    _remove_compiled(installer.worktree.path, tree)


def _remove_compiled(checkout: Path, tree: Tree) -> None:
    """What the commands leave is put back for every run, and each run compiles its own classes."""
    for folder, folders, files in os.walk(checkout):
        here = Path(folder)
        names = {name for file in files for name in _OUTPUT_FOLDERS.get(file.removesuffix(".kts"), ())}
        for name in names.intersection(folders):
            remove_tree(here / name)
        for name in files:
            if name.endswith(".class") and not tree.blob_id(str((here / name).relative_to(checkout))):
                (here / name).unlink(missing_ok=True)
