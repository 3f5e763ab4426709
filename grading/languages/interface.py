"""What runs a language's tests for the harness. See docs/developing/adding-a-language.md."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

from msgspec.structs import replace

from grading.core.config import Config
from grading.core.errors import Blocked, Reason
from grading.core.log import Log, LogStep, Phase
from grading.core.recipes import Settings, changed
from grading.core.results import Environment, Run
from grading.core.task import Task
from grading.languages.common.causes import telling_line
from grading.languages.common.recipe import BaseRecipe
from grading.languages.common.reports import report_text
from grading.languages.common.service_signs import more_services
from grading.workspace.environments import cached_environment
from grading.workspace.git.tree import Tree
from grading.workspace.sandbox.services import Service
from grading.workspace.sandbox.shell import Shell
from grading.workspace.toolchains.conda import conda_packages
from grading.workspace.toolchains.model import Toolchain, search_path


@dataclass(frozen=True)
class PatchedTask:
    """A row with its patches applied. Both trees hold the row's tests."""

    task: Task
    buggy: Tree
    fixed: Tree
    # What the test patch adds or changes, fixtures included, and what the gold patch touches.
    test_paths: tuple[str, ...]
    fix_paths: tuple[str, ...]
    # Once they are chosen, they take the place of those that the language's rules would find.
    targets: tuple[str, ...] = ()
    # The recipe's fields of these names, once it is known.
    run_command: str = ""
    run_files: tuple[str, ...] = ()

    def run_by(self, recipe: Settings) -> "PatchedTask":
        """`recipe` may be a whole one or changes to one, and need not have been checked."""
        values = changed({}, recipe)
        command, files = values.get("run_command"), values.get("run_files")
        files = tuple(map(str, files)) if isinstance(files, list | tuple) else ()
        return dataclasses.replace(
            self, run_command=command if isinstance(command, str) else "", run_files=files
        )


@dataclass(frozen=True)
class SuiteFile:
    """A file that holds or starts tests."""

    path: str
    target: str
    # The folder of its package, module or crate. One recipe can serve all the files of one.
    package: str


@dataclass(frozen=True)
class WorkArea:
    """Where work is done. `folder` is empty, private to one testbed, and removed afterwards."""

    config: Config
    log: Log
    folder: Path
    # Packages whose versions could not be chosen as of the row's day, since their source gives no dates.
    undated: set[str] = field(default_factory=set)
    # The recipe's, for the commands that run tests.
    services: Sequence[Service] = ()

    def resolved_once(self, key: str, resolve: Callable[[Path], object]) -> Path:
        """A cached environment that also tells each later row what `resolve` could not date."""

        def build(folder: Path) -> None:
            earlier = set(self.undated)
            self.undated.clear()
            try:
                resolve(folder)
                (folder / "undated").write_text("\n".join(self.undated), "utf-8")
            finally:
                self.undated.update(earlier)

        folder = cached_environment(self.config, self.log, key, build)
        self.undated.update(report_text(folder / "undated").splitlines())
        return folder

    def libraries(self, names: Sequence[str]) -> list[Toolchain]:
        """A recipe's `conda_packages`, to go among a shell's tools."""
        return [conda_packages(names, self.config, self.log)] if names else []

    def shell(
        self,
        tools: Sequence[Toolchain],
        cwd: Path,
        env: Mapping[str, str],
        writable: Sequence[Path] = (),
        readable: Sequence[Path] = (),
    ) -> Shell:
        """With the tools on its PATH, their files readable, and their variables set."""
        variables = {name: value for tool in reversed(tools) for name, value in tool.env.items()}
        variables |= {"PATH": search_path(*tools), **env}
        shown = [*readable, *(path for tool in tools for path in tool.readable)]
        return Shell(self.config, self.log, cwd, writable, shown, variables, services=self.services)


@dataclass(frozen=True)
class Setback:
    """A recipe that did not install, or under which the fixed tree's tests did not pass."""

    environment: Environment
    # The failed command's output, or the errors of the tests that should have passed.
    evidence: str
    installed: bool
    # Nothing ran or much failed. One failing test is more likely the row's fault than the recipe's.
    severe: bool = True


class InstallFailed(Blocked):
    """Another recipe may do better; the output is the evidence for choosing it."""

    def __init__(self, sentence: str, output: str) -> None:
        super().__init__(Reason.INSTALL_FAILED, sentence)
        self.output = output


def require_success(step: LogStep, failure: str, cause: str = "") -> None:
    """Raises `InstallFailed` for a failed step. The cause defaults to the telling line of its output."""
    if step.exit_code is None:
        cause = f"it was stopped for {step.overrun.excess}" if step.overrun else "it took too long"
    if step.exit_code != 0:
        line = telling_line(cause or step.output)
        raise InstallFailed(f"{failure} ({line or f'exit code {step.exit_code}'}); see the log.", step.output)


@dataclass(frozen=True)
class RunOptions:
    # The code is known to be sound, so the testbed may learn from this run, such as how long tests take.
    sound: bool = False
    # Add a test of our own that proves that the runner got to its end, where results can be imitated.
    canaries: bool = False
    # The code is an answer's, which must gain nothing by having its run repeated.
    untrusted: bool = False
    # A process of the last run was killed, so whatever failed to build then must be built again.
    afresh: bool = False


PLAIN, SOUND = RunOptions(), RunOptions(sound=True)


class Testbed(Protocol):
    """A built environment, ready to test any state of one repository."""

    @property
    def environment(self) -> Environment:
        """The recipe with its toolchain and lock filled in."""

    def setup_commands(self) -> tuple[str, ...]:
        """Shell lines that build the same environment in a checkout, also when given as `env_setup_cmds`."""

    def test_commands(self, targets: Sequence[str]) -> tuple[str, ...]:
        """The language's own commands for these targets. They are public, so they name no single test."""

    def run(self, tree: Tree, targets: Sequence[str], phase: Phase, options: RunOptions = PLAIN) -> Run:
        """Test a clean copy of the tree, offline. Nothing of one run may reach the next.

        Failures, compile errors and timeouts are told in the result. Raises `Blocked` only for our faults.
        The phase only labels the log.
        """

    def shell_in(self, tree: Tree, phase: Phase, options: RunOptions = PLAIN) -> Shell:
        """At the root of a clean copy of the tree, built as for `run`, with tools that work offline.

        Raises `InstallFailed` if the tree does not build. It is valid until the next `run` or `shell_in`.
        """


class Ecosystem(Protocol):
    """A saved recipe is laid over the first proposal key by key. It then reaches `build`, and `remedies`
    as a setback, in an `Environment` with the proposal's `runner`. So all that `build` needs to know, the
    choice of runner too, must be in the recipe.
    """

    recipe_type: type[BaseRecipe]
    # A sound recipe with every key. Admins see it, and their changes are checked on top of it.
    example: dict[str, Any]

    def check(self, recipe: dict[str, Any]) -> None:
        """Raise `ValueError` with the cause unless `build` can read this whole recipe."""
        self.recipe_type.read(recipe)

    def propose(self, patched: PatchedTask) -> Environment | None:
        recipe = self.first_recipe(patched)
        return recipe.environment() if recipe else None

    def first_recipe(self, patched: PatchedTask) -> BaseRecipe | None:
        """What the repository's own files suggest."""

    def next_recipes(self, patched: PatchedTask, setbacks: Sequence[Setback]) -> Iterator[BaseRecipe]:
        """The remedies that have not been tried, best first. The caller bounds the tries."""
        tried = [self.recipe_type.read(setback.environment.recipe) for setback in setbacks]
        services = more_services(tried[-1].services, setbacks[-1].evidence, patched.fixed, patched.test_paths)
        served = [replace(tried[-1], services=services)] if setbacks[-1].installed else []
        offered = chain(served, self.remedies(patched, setbacks, tried))
        # A remedy is made from an error's text, which may say anything.
        return (each for each in offered if each not in tried and not any(each.problems()))

    def remedies(
        self, patched: PatchedTask, setbacks: Sequence[Setback], tried: Sequence[Any]
    ) -> Iterable[BaseRecipe]:
        """Recipes that may do better, best first. `tried` holds each setback's recipe."""

    def targets(self, patched: PatchedTask) -> tuple[str, ...]:
        """The whole files or packages that hold the row's own tests and its listed ones.

        They are `patched.targets` where that is set, and the first recipe must follow them.
        """

    def suite(self, patched: PatchedTask) -> list[SuiteFile]:
        """Every test file of the repository, in whichever package, to search for the row's tests in."""

    def other_runners(self, patched: PatchedTask) -> list[Settings]:
        """Changes to the first recipe that may run tests of the targets that it passes over, best first."""

    def unsupported_runner(self, patched: PatchedTask) -> str:
        """The name of the runner that the row's own tests are for, if it is one that `build` cannot run."""
        return ""

    def wider_targets(self, patched: PatchedTask, environment: Environment) -> dict[str, str]:
        """Every test file that the built environment may be able to run offline, with its target.

        Only files that the language's guards put back belong here. The row's own may be among them.
        """

    def build(self, environment: Environment, trees: Sequence[Tree], area: WorkArea) -> Testbed:
        """Install what all the trees need; where they disagree the last wins.

        Raises `InstallFailed`, or `Blocked` where no other recipe would help.
        An environment that has a lock is rebuilt from it, with nothing resolved anew.
        """

    def path_of(self, target: str) -> str:
        """The file or folder that stands for a target in a recipe's own command."""
        return target

    def test_name(self, target: str, owner: str, titles: Sequence[str], /) -> str:
        """The full name of a test that a recipe's own command reported, in the language's usual form.

        `owner` is the class or package that the report has in place of the file. Any part may be empty.
        """

    def spellings(self, name: str) -> Iterable[str]:
        """The other ways in which upstream datasets write this full test name."""

    def groups(self, name: str) -> Iterable[str]:
        """The names of the classes, suites or files that can stand for this test in a list."""

    def plain_name(self, listed: str) -> str:
        """A listed name that matches nothing, less what `spellings` cannot foresee, such as hashes."""
        return listed
