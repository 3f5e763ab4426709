"""What the compiler wrote, filed by its inputs, for the repeats, states and commits that have the same.

The build tool names and packs each entry: Gradle through its build cache, Maven through our extension.
"""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event
from time import monotonic_ns

from grading.languages.common.reports import MOST_BYTES, read_report
from grading.languages.java.installer import Installer
from grading.languages.java.launchers import with_variables
from grading.languages.java.targets import SOURCE
from grading.workspace.cache.holds import hold
from grading.workspace.disk.scratch import remove_tree
from grading.workspace.git.tree import Tree
from grading.workspace.sandbox.shell import Shell
from grading.workspace.toolchains.model import Toolchain

_ENTRY = re.compile(r"[0-9a-f]{32,64}")


@dataclass(frozen=True)
class Loan:
    """One command's own folder of entries. Those that it was lent are links to read-only files."""

    shell: Shell
    folder: Path
    state: str
    building_ended: Event

    def covers(self, roots: Iterable[str]) -> bool:
        return self._mark(roots).exists()

    def note_compiled(self, roots: Iterable[str]) -> None:
        with suppress(OSError):
            self._mark(roots).touch(exist_ok=False)

    def progress(self) -> int:
        """It moves until the tests start. Sound code may have had nothing to compile, so it is no measure."""
        return 0 if self.building_ended.is_set() else monotonic_ns()

    def _mark(self, roots: Iterable[str]) -> Path:
        return self.folder / _digest(self.state, *sorted(roots))


class Compiled:
    def __init__(self, installer: Installer, toolchain: Toolchain, trees: Sequence[Tree]) -> None:
        self._area, self._recipe, self._root = installer.area, installer.recipe, installer.worktree.path
        self._tools = " ".join(one.label for one in (*installer.jdks, toolchain))
        self._states = {tree.id for tree in trees}
        # Other states, such as those with a planted bug, are of no use to another row.
        self._own = self._shared = self._area.folder / "compiled"
        if not self._recipe.commands:
            name = f"{self._recipe.tool}-{_digest(trees[-1].repo)[:16]}"
            self._shared = hold(self._area.config, self._area.config.cache.resolve() / "compiled" / name)

    def borrow(self, shell: Shell, tree: Tree, *, trusted: bool = True) -> Shell:
        """For a command that is not ours. Nothing that it compiles is kept, and the entries hold the fix."""
        return self._loan(shell, tree, "", lends=trusted and tree.id in self._states).shell

    @contextmanager
    def in_setup(self, shell: Shell, tree: Tree, kept: Path) -> Iterator[Shell]:
        loan = self._loan(shell, tree, _digest(str(kept), tree.id), lends=True)
        try:
            yield loan.shell
            loan.note_compiled(self._recipe.test_roots)
        finally:
            self._take(loan, tree)

    @contextmanager
    def in_run(self, shell: Shell, tree: Tree, kept: Path, *, trusted: bool) -> Iterator[Loan]:
        """New entries are taken once, while the tool waits to start its first test.

        An answer gives nothing. It is lent nothing either, since the entries hold the fix.
        """
        loan = self._loan(shell, tree, _digest(str(kept), tree.id), lends=trusted)

        def take() -> None:
            if trusted:
                self._take(loan, tree)
            loan.building_ended.set()

        with _gate(self._area.folder / "gate", take) as gate:
            shell = replace(loan.shell, readable=[*loan.shell.readable, gate.parent])
            yield replace(loan, shell=with_variables(shell, PATCHBENCH_GATE=str(gate)))

    def _loan(self, shell: Shell, tree: Tree, state: str, *, lends: bool) -> Loan:
        folder = self._area.folder / "lent"
        remove_tree(folder)
        folder.mkdir()
        sources = [source for source in (self._own, self._shared) if lends and source.is_dir()]
        entries = {entry.name: entry for source in sources for entry in source.iterdir()}
        for name in filter(_ENTRY.fullmatch, entries):
            (folder / name).symlink_to(entries[name])
        env = {
            "PATCHBENCH_COMPILED": str(folder),
            "PATCHBENCH_ROOT": str(self._root),
            "PATCHBENCH_STATE": state,
            "PATCHBENCH_TOOLS": self._tools,
            "PATCHBENCH_TIME": str(int(tree.date.timestamp())),
            "PATCHBENCH_OTHER_FILES": tree.id if self._recipe.commands else _other_files(tree),
        }
        shell = replace(shell, writable=[*shell.writable, folder], readable=[*shell.readable, *sources])
        return Loan(with_variables(shell, **env), folder, state, Event())

    def _take(self, loan: Loan, tree: Tree) -> None:
        folder = self._shared if tree.id in self._states else self._own
        folder.mkdir(parents=True, exist_ok=True)
        for entry in loan.folder.iterdir():
            is_new = (
                _ENTRY.fullmatch(entry.name) and not entry.is_symlink() and not (folder / entry.name).exists()
            )
            if is_new and len(content := read_report(entry)) == entry.stat().st_size < MOST_BYTES:
                # Another worker may be reading the folder.
                with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
                    draft.write(content)
                Path(draft.name).replace(folder / entry.name)


@contextmanager
def _gate(folder: Path, action: Callable[[], None]) -> Iterator[Path]:
    """A pipe whose first reader is held until the action is done. Failing a reader, it is done at the end."""
    folder.mkdir(exist_ok=True)
    os.mkfifo(pipe := folder / "pipe")

    def serve() -> None:
        with pipe.open("wb"):
            try:
                action()
            finally:
                pipe.unlink()

    with ThreadPoolExecutor(1) as pool:
        served = pool.submit(serve)
        try:
            yield pipe
        finally:
            with suppress(FileNotFoundError), os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb"):
                served.exception()
            served.result()


def _other_files(tree: Tree) -> str:
    """An annotation processor may read any of them without the build tool's knowing."""
    others = (path for path in tree.paths() if not SOURCE.search(path))
    return _digest(*(f"{path} {tree.blob_id(path)}" for path in others), *tree.pins.values())


def _digest(*parts: str) -> str:
    return hashlib.sha256(os.fsencode("\0".join(parts))).hexdigest()
