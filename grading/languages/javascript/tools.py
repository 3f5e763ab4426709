"""Node, the package manager and the recipe's programs and C libraries, and shells that have them."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path

from grading.core.errors import Blocked, Reason
from grading.core.log import Phase
from grading.languages.common.reports import report_text
from grading.languages.interface import WorkArea, require_success
from grading.languages.javascript.events import summary
from grading.languages.javascript.managers import Manager
from grading.languages.javascript.recipe import Recipe
from grading.languages.javascript.runners.base import ASSETS
from grading.languages.javascript.settings import blank_variables
from grading.languages.javascript.versions import OLDEST
from grading.workspace.cache.holds import hold
from grading.workspace.disk.layers import Layer
from grading.workspace.environments import cached_environment
from grading.workspace.git.tree import Tree
from grading.workspace.locks import locked
from grading.workspace.sandbox.shell import Shell
from grading.workspace.toolchains.choice import find_toolchain
from grading.workspace.toolchains.model import Toolchain, ToolKind, search_path

# In place of a version, which the label holds.
_FROM_NPM = "npm"


@dataclass(frozen=True)
class Tools:
    area: WorkArea
    manager: Manager
    node: Toolchain
    others: tuple[Toolchain, ...]
    # For every command.
    variables: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def find(cls, recipe: Recipe, area: WorkArea, tree: Tree) -> "Tools":
        manager = Manager(recipe.manager)
        least = str(max(manager.least_node, OLDEST))
        node = find_toolchain(ToolKind.NODE, recipe.node, area.config, area.log, at_least=least)
        libraries = tuple(area.libraries(recipe.conda_packages))
        tools = cls(area, manager, node, libraries, blank_variables(tree, recipe.project))
        packages = dict.fromkeys(filter(None, (manager.package, *recipe.tools)))
        return replace(tools, others=(*libraries, *map(tools._program, packages)))

    @property
    def label(self) -> str:
        return f"{self.node.label}, {self.manager.spec}"

    def shell(
        self,
        cwd: Path,
        writable: Sequence[Path],
        *,
        env: Mapping[str, str] | None = None,
        programs: Sequence[Path] = (),
        readable: Sequence[Path] = (),
        layers: Sequence[Layer] = (),
    ) -> Shell:
        toolchains = (self.node, *self.others)
        # A program of our own choosing comes before the one beside Node.
        own = [tool.bin for tool in self.others if tool.version == _FROM_NPM]
        variables = {**self.variables, "NO_COLOR": "1", **self.manager.settings(), **(env or {})}
        if self.manager.name == "pnpm":
            # From version 11 it reads no setting under npm's name.
            variables |= {f"p{name}": value for name, value in variables.items() if name.startswith("npm_")}
        variables["PATH"] = os.pathsep.join([*map(str, (*programs, *own)), search_path(*toolchains)])
        return replace(
            self.area.shell(toolchains, cwd, variables, writable, [ASSETS, *readable]), layers=layers
        )

    def download(self, title: str, argv: Sequence[str], cwd: Path, root: Path, as_of: str = "") -> None:
        """Run a package manager with the network and the shared caches. Raises InstallFailed.

        `as_of` is the last day whose releases the command may take.
        """
        config = self.area.config
        cache = hold(config, config.cache.resolve() / "downloads" / "javascript", shared=True)
        env = self.manager.download_settings(cache, self.registry if self.manager.name == "yarn" else "")
        cached_since = _first_use(cache / "npm")
        # npm asks for lists of versions one by one. Any that it fetched after that day is new enough.
        is_known = self.manager.name == "npm" and as_of and date.fromisoformat(as_of) < cached_since
        with ExitStack() as stack:
            if self.manager.name == "yarn" and not self.manager.is_berry:
                # Two of its installs at once corrupt its cache.
                lock = cache.with_name("yarn.lock")
                stack.enter_context(locked(lock, self.area.log, Phase.SETUP, "Wait for another install"))
            shell = self.shell(cwd, [root, cache], env=env)
            words = [*argv, "--prefer-offline"] if is_known else argv
            entry = shell.run(Phase.SETUP, title, words, network=True)
            # A mirror may have gained an old release since.
            if is_known and entry.exit_code and re.search("ETARGET|ENOVERSIONS", entry.output):
                entry = shell.run(Phase.SETUP, title, argv, network=True)
        require_success(entry, "The packages could not be installed", summary(entry.output))

    @cached_property
    def registry(self) -> str:
        """npm's, for yarn too, so that one setting on the host serves every manager."""
        report = self.area.folder / "registry" / "address"
        # `npm config` will not show an address that holds a password, but npm gives it to its scripts.
        script = "npm config get registry > address || npm exec -c 'echo \"$npm_config_registry\" > address'"
        argv = ["sh", "-c", script]
        entry = self.shell(report.parent, [report.parent]).run(
            Phase.SETUP, "Find the registry", argv, network=True
        )
        if entry.exit_code != 0:
            raise Blocked(Reason.NO_TOOLCHAIN, f"{self.node.label} has no working npm; install it and retry.")
        return report_text(report).strip().rstrip("/")

    def dates_releases(self, package: str, project: Path, root: Path) -> bool:
        """False only if the registry answers, and gives no day for any release of this package."""
        report = self.area.folder / "registry" / "times"
        argv = ["sh", "-c", 'npm view --json -- "$1" time > "$0"', str(report), package]
        shell = self.shell(project, [report.parent], readable=[root])
        entry = shell.run(Phase.SETUP, "Ask whether the registry has dates", argv, network=True)
        return entry.exit_code != 0 or bool(re.search(r'"\d[^"]*":', report_text(report)))

    def _program(self, package: str) -> Toolchain:
        def install(folder: Path) -> None:
            plain, place = replace(self, manager=Manager("npm")), ["--global", f"--prefix={folder}"]
            plain.download(
                f"Install {package}", ["npm", "install", *place, "--ignore-scripts", package], folder, folder
            )
            # A native program's script puts the binary for this machine in place, which needs no network.
            entry = plain.shell(folder, [folder]).run(
                Phase.SETUP, f"Finish installing {package}", ["npm", "rebuild", *place]
            )
            require_success(entry, f"{package} could not be installed", summary(entry.output))

        folder = cached_environment(self.area.config, self.area.log, f"program {package}", install)
        return Toolchain(_FROM_NPM, package, folder, (folder,))


def _first_use(cache: Path) -> date:
    """Nothing in the cache was fetched before this day."""
    mark = cache / "begun"
    if not cache.exists():
        mark.mkdir(parents=True, exist_ok=True)
    return datetime.fromtimestamp(mark.stat().st_mtime, UTC).date() if mark.exists() else date.min
