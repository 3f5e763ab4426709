"""The checkout and toolchains in which a build tool runs, and what such a tool must offer."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from grading.core.log import Phase
from grading.languages.common.reports import read_report
from grading.languages.common.worktree import Worktree, replace_file
from grading.languages.interface import WorkArea, require_success
from grading.languages.java.checks import without_error_prone
from grading.languages.java.gradle_files import may_name_a_vendor, without_vendor
from grading.languages.java.recipe import Recipe
from grading.languages.java.stuck_tests import Omission
from grading.workspace.git.tree import Tree
from grading.workspace.sandbox.shell import Shell
from grading.workspace.toolchains.choice import find_toolchain
from grading.workspace.toolchains.model import Toolchain, ToolKind

INSTALL_SECONDS = 3600
# A build's JVM is too short-lived for the optimising compiler to pay for itself.
QUICK_START = "-XX:TieredStopAtLevel=1"


class BuildTool(Protocol):
    """A `store` holds downloads. `kept` is a folder for what the offline runs of one environment need."""

    toolchain: Toolchain
    # Whether it files what it compiles, and waits before its first test. See `compiled.py`.
    reuses_classes: bool

    def online_shell(self, store: Path) -> Shell:
        """The tool is on its PATH, and downloads into the store."""

    def download(self, tree: Tree, shell: Shell, store: Path, kept: Path, lock: str) -> list[str]:
        """Build in the online shell, and run no test. Returns the lock's lines; raises InstallFailed."""

    def keep(self, store: Path, kept: Path) -> None:
        """Called after the last download, while the store is still locked."""

    def setup_command(self, tree: Tree) -> list[str]: ...

    def test_command(self, tree: Tree, targets: Sequence[str], kept: Path) -> list[str]: ...

    def offline(self, tree: Tree, store: Path, kept: Path) -> tuple[Shell, list[str]]:
        """A shell in the checkout's root, and the tool with the arguments that it needs there."""

    def prepare_test(
        self, tree: Tree, targets: Sequence[str], store: Path, kept: Path, omission: Omission
    ) -> tuple[Shell, list[str]]:
        """The offline command, and the shell to run it in."""

    def diverted_output(self) -> str:
        """What the tests' JVM itself printed, if the tool keeps that from the console."""

    def reports(self, tree: Tree) -> list[Path]: ...


class Installer:
    def __init__(self, recipe: Recipe, area: WorkArea) -> None:
        self.recipe, self.area = recipe, area
        self.worktree = Worktree(area.folder)
        self.jdks = [self.find(ToolKind.JDK, [version]) for version in (recipe.jdk, *recipe.other_jdks)]
        self._libraries = area.libraries(recipe.conda_packages)

    def find(self, kind: ToolKind, wanted: Sequence[str]) -> Toolchain:
        return find_toolchain(kind, wanted, self.area.config, self.area.log)

    def shell(
        self,
        tools: Sequence[Toolchain],
        env: Mapping[str, str],
        *,
        writable: Sequence[Path] = (),
        readable: Sequence[Path] = (),
    ) -> Shell:
        """It starts in the checkout's root."""
        active, root = [self.jdks[0], *tools, *self._libraries], self.worktree.path
        jdks = [path for jdk in self.jdks for path in jdk.readable]
        # The recipe's JDK is named by its version, and its options for a tool go after ours.
        given = {name: value for name, value in self.recipe.env.items() if name not in ("JAVA_HOME", "PATH")}
        joined = {name: f"{env[name]} {given[name]}" for name in env.keys() & given if name.endswith("_OPTS")}
        shell = self.area.shell(
            active, root, {**given, **env, **joined}, [root, *writable], [*jdks, *readable]
        )
        return replace(shell, own_address=self.recipe.own_address)

    def check_out(self, tree: Tree) -> None:
        self.worktree.check_out(tree)
        for path in tree.paths():
            if path.rpartition("/")[2] == "pom.xml" and not self.recipe.error_prone:
                self._edit(path, without_error_prone)
            elif self.recipe.tool == "gradle" and may_name_a_vendor(path):
                self._edit(path, without_vendor)

    def in_project(self, shell: Shell) -> Shell:
        folder = self.worktree.path / self.recipe.project
        return replace(shell, cwd=folder) if folder.is_dir() and folder.resolve() == folder else shell

    def _edit(self, path: str, change: Callable[[bytes], bytes]) -> None:
        content = read_report(file := self.worktree.path / path)
        if (changed := change(content)) != content:
            replace_file(file, changed)


def install(shell: Shell, title: str, argv: Sequence[str | Path]) -> str:
    entry = shell.run(Phase.SETUP, title, argv, network=True, timeout=INSTALL_SECONDS)
    require_success(entry, f"The step “{title}” failed")
    return entry.output


def pins(lock: str) -> str:
    """The lines that say which version was taken for the one that a build names."""
    return "\n".join(line for line in lock.splitlines() if line.count(" -> ") == 1 and line.isprintable())


def with_host_options(variable: str, options: str) -> dict[str, str]:
    """For downloads only: the host's options are how Java is told of a proxy."""
    return {variable: f"{options} {os.environ.get(variable, '')}".strip()}
