"""Building and testing one state of a row."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace

from grading.core.log import Phase
from grading.core.results import Environment, Run
from grading.languages.common.paths import folders_above
from grading.languages.common.patience import Patience
from grading.languages.common.reports import report_text
from grading.languages.common.worktree import Worktree
from grading.languages.interface import PLAIN, InstallFailed, RunOptions
from grading.languages.javascript.browser import Browser
from grading.languages.javascript.builder import BUILD_FAILED, Builder
from grading.languages.javascript.calls import stated_call
from grading.languages.javascript.compile_cache import CompileCache
from grading.languages.javascript.events import summary
from grading.languages.javascript.installer import Installer
from grading.languages.javascript.manifests import (
    MANIFEST,
    MODULES,
    members,
    package_at,
    read_object,
    relative,
)
from grading.languages.javascript.recipe import Recipe
from grading.languages.javascript.rounds import Rounds
from grading.languages.javascript.runners.base import Call
from grading.languages.javascript.scripts import in_folder
from grading.languages.javascript.session import Session
from grading.languages.javascript.tools import Tools
from grading.workspace.disk.layers import Layer, fresh_layer
from grading.workspace.git.tree import Tree
from grading.workspace.sandbox.shell import Shell
from grading.workspace.toolchains.model import numbers

_NO_RUNNER = "No supported runner takes this file, so the recipe needs a run_command of its own."


class NodeTestbed:
    def __init__(self, recipe: Recipe, tools: Tools, installer: Installer, reference: Tree) -> None:
        """Runners and options are read from the reference tree, so that no patch under test chooses them."""
        self._recipe, self._tools, self._installer, self._reference = recipe, tools, installer, reference
        self._area = tools.area
        self._installed = installer.install()
        worktree = Worktree(self._area.folder, reuse=True)
        self._root = worktree.path
        self._project = package_at(reference, recipe.project)
        self._builder = Builder(recipe.build, members(reference, self._project), worktree)
        self._cache = CompileCache(self._area.folder / "compiled")
        self._layers: list[Layer] = []
        self._patience = Patience(self._area.config)
        self._rounds_by_recipe: dict[str, Rounds] = {}
        self.follow(recipe)
        self._browser = Browser(self._area.folder / "browser", self._installed.modules.values())

    @property
    def environment(self) -> Environment:
        runners = ", ".join(self._rounds.runners)
        return self._recipe.environment(self._tools.label, self._installed.lock, runners)

    @property
    def run_fields(self) -> tuple[str, ...]:
        """A build sees the variables too."""
        return ("test_command", "test_script", *(() if self._recipe.build else ("env",)))

    def follow(self, recipe: Recipe) -> None:
        # Which call took a file holds only for the recipe under which it did.
        rounds = Rounds(self._reference, stated_call(recipe.test_command, recipe.project), recipe.test_script)
        self._recipe, self._rounds = recipe, self._rounds_by_recipe.setdefault(repr(recipe), rounds)

    def setup_commands(self) -> tuple[str, ...]:
        return (*self._installer.commands(), *self._recipe.build)

    def test_commands(self, targets: Sequence[str]) -> tuple[str, ...]:
        lines = []
        for call, files in self._rounds.first(targets).items():
            env = [f"{name}={shlex.quote(value)}" for name, value in self._env(call).items()]
            launcher = [] if call.program[0] == "node" else ["npx"]
            line = " ".join([*env, shlex.join([*launcher, *self._arguments(call, files)])])
            lines.append(in_folder(call.folder, line))
        return tuple(lines)

    def run(self, tree: Tree, targets: Sequence[str], phase: Phase, options: RunOptions = PLAIN) -> Run:
        files = [path for path in targets if tree.blob_id(path)]
        if not files:
            return Run()
        try:
            self._prepare(tree, phase, afresh=options.afresh)
        except InstallFailed as failure:
            error = f"{BUILD_FAILED}\n{summary(failure.output)}"
            return Run(broken=dict.fromkeys(files, error), unbuilt=True, exit_code=1)
        self._cache.open_for(tree, options)
        self._patience.begin(tree, targets, sound=options.sound)
        session = Session(
            self._area, self._root, tree, phase, self._runner_shell, self._cached_arguments, self._patience
        )
        self._rounds.play(session, files)
        self._browser.check(session.last_output)
        if session.tally.unheard(files) == files:
            session.tally.run.broken.update(dict.fromkeys(files, summary(session.last_output) or _NO_RUNNER))
        run = session.result()
        if overlooked := self._builder.overlooked:
            for path, error in run.broken.items():
                run.broken[path] = f"{error}\nA step of the build had failed:\n{summary(overlooked)}"
        return self._patience.end(run)

    def shell_in(self, tree: Tree, phase: Phase, options: RunOptions = PLAIN) -> Shell:
        self._prepare(tree, phase, afresh=options.afresh)
        return self._browser.lent_to(replace(self._offline_shell(self._recipe.project), cwd=self._root))

    def _prepare(self, tree: Tree, phase: Phase, *, afresh: bool) -> None:
        self._builder.check_out(tree, phase, self._build_shell, afresh=afresh)
        # The repeat gets no more from a build than its files in the checkout, so neither does this run.
        self._show_modules()

    def _build_shell(self) -> Shell:
        self._show_modules()
        return self._browser.lent_to(self._offline_shell(""))

    def _show_modules(self) -> None:
        changes, config = self._area.folder / "changes", self._area.config
        self._layers = [
            fresh_layer(shared, self._root / owner / MODULES, changes / shared.name, config)
            for owner, shared in self._installed.modules.items()
        ]

    def _arguments(self, call: Call, files: Sequence[str]) -> list[str]:
        paths = [relative(path, call.folder) for path in files]
        paths = [f"./{path}" if path.startswith("-") else path for path in paths]
        return call.runner.arguments(call, paths, self._reference, self._major(call))

    def _cached_arguments(self, call: Call, files: Sequence[str]) -> list[str]:
        return [*self._arguments(call, files), *self._cache.arguments(call)]

    def _major(self, call: Call) -> int:
        """The runner's installed version, or 0 if it cannot be found."""
        for owner in folders_above(f"{call.folder}/."):
            if shared := self._installed.modules.get(owner):
                manifest = (shared / call.runner.name / MANIFEST).resolve()
                if version := numbers(str(read_object(report_text(manifest)).get("version"))):
                    return version[0]
        return 0

    def _env(self, call: Call) -> dict[str, str]:
        env = call.runner.environment(call)
        options = " ".join(filter(None, (e.get("NODE_OPTIONS") for e in (env, self._recipe.env))))
        return env | self._recipe.env | ({"NODE_OPTIONS": options} if options else {})

    def _runner_shell(self, call: Call) -> Shell:
        shell = self._shell(call.folder, self._env(call))
        shell = self._browser.lent_to(shell, is_needed=call.runner.needs_browser)
        return replace(
            shell, env={**self._cache.env, **shell.env}, writable=[*shell.writable, self._cache.folder]
        )

    def _offline_shell(self, folder: str) -> Shell:
        """For the project's own commands, which may start a package manager."""
        env = {"npm_config_nodedir": str(self._tools.node.prefix), "NX_DAEMON": "false", "HUSKY": "0"}
        if "devEngines" in self._project.data:
            # Nothing less makes npm run a script where the project asks for another version or manager.
            env["npm_config_force"] = "true"
        return self._shell(folder, {**env, **self._recipe.env, "npm_config_offline": "true"})

    def _shell(self, folder: str, env: Mapping[str, str]) -> Shell:
        programs = [self._root / owner / MODULES / ".bin" for owner in folders_above(f"{folder}/.")]
        # pnpm's launchers name this folder by the path that it had during the install.
        hoisted = self._root / self._recipe.project / MODULES / ".pnpm" / MODULES
        env = {"NODE_PATH": str(hoisted), **env} if self._tools.manager.name == "pnpm" else env
        return self._tools.shell(
            self._root / folder, [self._root], env=env, programs=programs, layers=self._layers
        )
