"""A recipe's `generate` commands: what they write in a state becomes part of that state."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

from grading.core.log import LogStep, Phase
from grading.core.results import Run
from grading.core.task import Task
from grading.languages.common.paths import is_inside
from grading.languages.file_roles import is_test_path
from grading.languages.forwarding import ForwardingTestbed
from grading.languages.interface import (
    PLAIN,
    InstallFailed,
    PatchedTask,
    RunOptions,
    Testbed,
    require_success,
)
from grading.languages.registry import PROFILES
from grading.workspace.git.tree import Tree
from grading.workspace.sandbox.shell import Shell

MOST_BYTES = 500 * 2**20
# A folder that holds one of these is a tool's cache or an environment.
_MARKERS = frozenset({"CACHEDIR.TAG", "pyvenv.cfg"})
_PASSED_OVER = (".git", "__pycache__", "node_modules", ".gradle")


@runtime_checkable
class CompilesFirst(Protocol):
    """A testbed whose `shell_in` compiles the code, which it may not do before the rest is generated."""

    def unbuilt_shell_in(self, tree: Tree, phase: Phase) -> Shell: ...


def generating_shell(testbed: Testbed, tree: Tree, phase: Phase) -> Shell:
    if isinstance(testbed, CompilesFirst):
        return testbed.unbuilt_shell_in(tree, phase)
    return testbed.shell_in(tree, phase)


@dataclass(frozen=True)
class Generated:
    step: LogStep
    # Where the checkout's new and changed files are, seen from outside the sandbox, and their names.
    folder: Path
    names: list[str]


def generate(shell: Shell, phase: Phase, title: str, script: str, timeout: float | None = None) -> Generated:
    folder = shell.cwd.resolve()
    for layer in (layer for layer in shell.layers if layer.path == shell.cwd):
        folder = layer.changes / "upper" if layer.changes else layer.source
    before = _stamps(folder)
    step = shell.run(phase, title, ["bash", "-ec", script], may_idle=True, timeout=timeout)
    return Generated(
        step, folder, [name for name, stamp in _stamps(folder).items() if before.get(name) != stamp]
    )


class GeneratingTestbed(ForwardingTestbed):
    """Each state is generated once, offline, from its own source and nothing of another's."""

    def __init__(self, inner: Testbed, commands: Sequence[str], reference: Tree) -> None:
        super().__init__(inner)
        self._commands, self._reference = commands, reference
        self._states: dict[str, Tree] = {}

    def _added_setup(self) -> Iterable[str]:
        return self._commands

    def shell_in(self, tree: Tree, phase: Phase, options: RunOptions = PLAIN) -> Shell:
        return self._inner.shell_in(self._completed(tree, phase), phase, options)

    def run(self, tree: Tree, targets: Sequence[str], phase: Phase, options: RunOptions = PLAIN) -> Run:
        try:
            completed = self._completed(tree, phase)
        except InstallFailed as failure:
            error = failure.output[-4000:] or failure.sentence
            return Run(broken=dict.fromkeys(targets, error), unbuilt=True, exit_code=1)
        return self._inner.run(completed, targets, phase, options)

    def _completed(self, tree: Tree, phase: Phase) -> Tree:
        if tree.id not in self._states:
            shell = generating_shell(self._inner, tree, phase)
            made = generate(shell, phase, "Generate files", "\n".join(self._commands))
            require_success(made.step, "The recipe's generate commands failed")
            names = [name for name in made.names if not any(is_inside(name, pin) for pin in tree.pins)]
            if sum(os.lstat(made.folder / name).st_size for name in names) > MOST_BYTES:
                raise InstallFailed(
                    f"The recipe's generate commands wrote over {MOST_BYTES // 2**20} MB.", ""
                )
            # The generator is an answer's to edit, and must not give it a way round the guards.
            names = [name for name in names if not (tree.blob_id(name) and _is_guarded(name))]
            completed = tree.with_files_in(made.folder, names)
            if tree.id != self._reference.id and (tests := list(filter(self._is_for_tests, names))):
                completed = completed.with_paths_of(self._completed(self._reference, phase), tests)
            self._states[tree.id] = completed
        return self._states[tree.id]

    def _is_for_tests(self, path: str) -> bool:
        """Also a new file that would be loaded in place of a runner, which only the trees decide."""
        fixed = self._reference
        rows = (
            (profile, PatchedTask(Task(language, fixed.repo, fixed.commit, ""), fixed, fixed, (), ()))
            for language, profile in PROFILES.items()
        )
        is_new = not fixed.blob_id(path)
        return _decides_results(path) or (
            is_new and any(each.guards.shadows(row, path) for each, row in rows)
        )


def _decides_results(path: str) -> bool:
    rules = (profile.guards for profile in PROFILES.values())
    return any(
        each.runner_files.search(path)
        or each.restorer(path)
        or (each.code.search(path) and each.test_name.search(path))
        for each in rules
    )


def _is_guarded(path: str) -> bool:
    return is_test_path(path) or _decides_results(path)


def _stamps(root: Path) -> dict[str, tuple[int, int, int]]:
    """It follows no link."""
    stamps = {}
    for folder, folders, files in os.walk(root):
        if _MARKERS.intersection(files) and folder != str(root):
            folders.clear()
            continue
        folders[:] = [name for name in folders if name not in _PASSED_OVER]
        for path in (Path(folder, name) for name in (*files, *folders)):
            if path.name not in _PASSED_OVER and (path.is_symlink() or path.is_file()):
                status = path.lstat()
                stamps[str(path.relative_to(root))] = (status.st_ctime_ns, status.st_size, status.st_ino)
    return stamps
