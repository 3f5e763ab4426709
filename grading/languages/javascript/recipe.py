"""How a JavaScript project is set up."""

import re
from collections.abc import Iterator

from grading.languages.common.paths import join_path
from grading.languages.common.recipe import BaseRecipe, day_problems
from grading.languages.javascript.calls import stated_call

_PACKAGE = re.compile(r"(@\w[\w.-]*/)?\w[\w.-]*")


class Recipe(BaseRecipe, frozen=True):
    row_fields = ("as_of", "project", "commands", "skipped_folders")
    optional_fields = (
        *BaseRecipe.optional_fields,
        "skipped_folders",
        "fewer_addons",
        "tools",
        "unavailable",
        "test_script",
        "registry_only",
    )

    # Release lines, best first.
    node: tuple[str, ...] = ()
    # "npm", or "yarn", "pnpm" or "bun" with a version: "pnpm@9.15.0".
    manager: str = "npm"
    # The folder to install in.
    project: str = ""
    # Whatever no lock file settles is resolved as of this day.
    as_of: str = ""
    # Whether the project's lock file is followed.
    use_lock: bool = True
    install_options: tuple[str, ...] = ()
    # Packages to add, such as "chai@4".
    packages: tuple[str, ...] = ()
    # Direct dependencies and overrides to skip.
    left_out: tuple[str, ...] = ()
    # Releases that the registry lacks, as in "chai@4.3.1". Near ones take their place.
    unavailable: tuple[str, ...] = ()
    # Members of the workspace in these folders get no dependencies, unless another member needs them.
    skipped_folders: tuple[str, ...] = ()
    # Compile only the native add-ons that the project itself names.
    fewer_addons: bool = False
    # Programs from the registry that scripts start and the project does not install: "deno@2".
    tools: tuple[str, ...] = ()
    # C libraries and tools from conda-forge.
    conda_packages: tuple[str, ...] = ()
    # The row's own install commands, which take the place of the package manager's.
    commands: tuple[str, ...] = ()
    # Run from the repository's root, offline, on each state of the source.
    build: tuple[str, ...] = ()
    # A runner with its options, for every test file. When empty, the project's scripts decide.
    test_command: str = ""
    # The script of package.json whose runner is asked first, in place of `test`.
    test_script: str = ""
    env: dict[str, str] = {}
    # Go without what the lock file says that dependencies take from elsewhere, such as from GitHub.
    registry_only: bool = False

    def problems(self) -> Iterator[str]:
        if not all(re.fullmatch(r"\d+(\.\d+){0,2}", version) for version in self.node):
            yield 'node must list versions, such as ["20", "18"].'
        if not re.fullmatch(r"npm|(npm|yarn|pnpm|bun)@\d[\w.-]*", self.manager):
            yield 'manager must be "npm", or npm, yarn, pnpm or bun with a version, such as "pnpm@9".'
        if self.project != join_path("", self.project) or self.project.startswith(("/", "..")):
            yield 'project must be a folder of the repository, such as "web", or "" for its root.'
        yield from day_problems(self.as_of)
        if not all(_PACKAGE.match(name) for name in (*self.packages, *self.left_out)):
            yield 'packages and left_out must list packages, such as ["chai@4"].'
        if not all(re.fullmatch(rf"{_PACKAGE.pattern}(@[\w.^~-]+)?", name) for name in self.tools):
            yield 'tools must list packages of the registry, such as ["deno@2"].'
        if not all(
            re.fullmatch(rf"{_PACKAGE.pattern}@\d{{1,9}}\.\d{{1,9}}\.\d[\w.+-]*", name)
            for name in self.unavailable
        ):
            yield 'unavailable must list releases, such as ["chai@4.3.1"].'
        if not all(folder and folder == join_path("", folder) for folder in self.skipped_folders):
            yield 'skipped_folders must list folders of the repository, such as ["examples"].'
        if self.test_command and not stated_call(self.test_command, self.project):
            yield "test_command must start a runner that PatchBench knows; for any other, use run_command."
