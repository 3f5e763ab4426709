"""Testing one state with the recipe's own command, in the environment that the language built."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from posixpath import dirname, normpath

from grading.core.log import Phase
from grading.core.results import Environment, Run
from grading.languages.command.launch import ERROR_CHARACTERS, Launcher
from grading.languages.command.places import Place
from grading.languages.command.published import published_line
from grading.languages.command.starts import Starts
from grading.languages.command.tally import Tally
from grading.languages.common.patience import Patience
from grading.languages.common.placeholders import FILE, placeholders
from grading.languages.common.recipe import BaseRecipe
from grading.languages.forwarding import ForwardingTestbed
from grading.languages.interface import PLAIN, Ecosystem, InstallFailed, RunOptions, Testbed, WorkArea
from grading.workspace.git.tree import Tree
from grading.workspace.sandbox.shell import Shell

RUNNER = "run_command"


class CommandTestbed(ForwardingTestbed):
    def __init__(
        self, inner: Testbed, ecosystem: Ecosystem, recipe: BaseRecipe, reference: Tree, area: WorkArea
    ) -> None:
        super().__init__(inner)
        self._ecosystem, self._recipe, self._reference = ecosystem, recipe, reference
        self._config = area.config
        self._patience = Patience(area.config)
        self._launcher = Launcher(recipe, area.folder / "command-reports", self._patience)
        self._one_by_one = FILE in placeholders(recipe.run_command)
        self._shell: Shell | None = None
        # The targets whose report was whole on sound code.
        self._sound: set[str] = set()
        self._files_in = cache(self._read_files_in)
        self._path = cache(self._find_path)

    @property
    def environment(self) -> Environment:
        return replace(self._inner.environment, runner=RUNNER)

    def test_commands(self, targets: Sequence[str]) -> tuple[str, ...]:
        paths = list(dict.fromkeys(map(self._path, targets)))
        groups = [[path] for path in paths] if self._one_by_one else [paths]
        return tuple(published_line(self._recipe, group, self._shell) for group in groups)

    def run(self, tree: Tree, targets: Sequence[str], phase: Phase, options: RunOptions = PLAIN) -> Run:
        self._patience.begin(tree, targets, sound=options.sound)
        # Two targets may share a path, and one missing file would stop most runners.
        by_path = {self._path(target): target for target in reversed(targets)}
        present = [
            t for path, t in reversed(by_path.items()) if tree.blob_id(path) or _has_folder(tree, path)
        ]
        if not present:
            return Run()
        try:
            self._shell = self._inner.shell_in(tree, phase, options)
        except InstallFailed as failure:
            error = failure.output[-ERROR_CHARACTERS:] or failure.sentence
            return Run(broken=dict.fromkeys(present, error), unbuilt=True, exit_code=1)
        starts = Starts(
            partial(self._launcher.launch, self._shell, phase),
            {target: self._path(target) for target in present},
            str(self._shell.cwd),
            Tally(self._name, self._file),
            seconds=self._config.test_timeout,
            # Only to tell which tests a known bug spares: nothing may verify that would not grade.
            trusted=() if options.sound or options.untrusted else self._sound,
        )
        can_split = self._launcher.takes_files
        if can_split and (self._one_by_one or len(present) == 1):
            starts.run_each(present)
        else:
            starts.run_together(can_split=can_split)
        if options.sound:
            self._sound |= starts.whole
            self._one_by_one |= starts.needs_one_by_one
        return self._patience.end(starts.result())

    def _name(self, place: Place) -> str:
        return self._ecosystem.test_name(place.target, place.owner, place.titles)

    def _find_path(self, target: str) -> str:
        path = self._ecosystem.path_of(target)
        return path if path == "." or not _has_folder(self._reference, f"./{path}") else f"./{path}"

    def _file(self, place: Place) -> str:
        """Where a target is a folder, the file in it that defines the test."""
        path = self._path(place.target)
        function = "".join(place.titles[:1]).partition("/")[0]
        return next((file for file, text in self._files_in(path) if f" {function}(" in text), normpath(path))

    def _read_files_in(self, folder: str) -> list[tuple[str, str]]:
        tree = self._reference
        inside = (path for path in tree.paths() if normpath(dirname(path)) == normpath(folder))
        return [(path, tree.text(path) or "") for path in inside if "test" in path.rpartition("/")[2]]


def _has_folder(tree: Tree, path: str) -> bool:
    return path == "." or any(each.startswith(f"{path.removeprefix('./')}/") for each in tree.paths())
