"""Running commands on a checkout of a released row, in its built environment."""

import hashlib
import os
import secrets
from collections.abc import Sequence
from pathlib import Path

from grading.core.config import Config
from grading.core.errors import Blocked, Reason
from grading.core.log import Log, LogStep, Phase
from grading.evaluation.execution.adjusted_files import ORIGINALS, adjusting
from grading.evaluation.execution.saved_shell import SavedShell
from grading.evaluation.execution.work_files import is_direct
from grading.release.folder import ReleaseFolder
from grading.workspace.cache.holds import hold, using_cache
from grading.workspace.disk.layers import Layer
from grading.workspace.disk.scratch import remove_tree
from grading.workspace.locks import locked
from grading.workspace.sandbox.bubblewrap import is_always_shown
from grading.workspace.sandbox.shell import Shell, require_sandbox

_FORMAT = "v2"


class UnfitFolder(Exception):
    """Commands cannot safely run there. The message names the cause."""


class Workbench:
    """One checkout and its environment. All that lasts is on disk, so any process can go on with it.

    Its methods raise RowError, PatchError, UnfitFolder or OSError, but nothing for a command that fails.
    """

    def __init__(
        self, release: ReleaseFolder, row_id: str, work: Path, config: Config, log: Log | None = None
    ) -> None:
        """`work` is a checkout of the row, or a new or empty folder. `log` is told of the set-up."""
        self.row, self.work = release.row(row_id), work.resolve()
        self._release, self._config, self._log = release.folder, config, log or Log()
        name = hashlib.sha256(ascii((self.work, self.row)).encode()).hexdigest()[:16]
        self._folder = config.cache.resolve() / "workbenches" / _FORMAT / name

    def run(self, argv: Sequence[str], timeout: float | None = None) -> LogStep:
        """Offline, at the checkout's root. The exit code is None if a limit stopped the command."""
        self._check_places()
        config, lock = self._config, self._folder.with_suffix(".lock")
        with using_cache(config, self.row.repo):
            hold(config, self._folder)
            with locked(lock, self._log, Phase.SETUP, "Wait for another command on this checkout"):
                saved = self._prepared()
                with adjusting(self.work, saved.built, saved.adjusted, self._folder / ORIGINALS):
                    return self._shell(saved).run(Phase.ANSWER, "Run", argv, timeout=timeout, served=True)

    def remove(self) -> None:
        """Deletes the checkout, and what was built for it, which no other checkout can use."""
        remove_tree(self.work)
        remove_tree(self._folder)

    def _check_places(self) -> None:
        config, work = self._config, self.work
        if not config.sandbox:
            sentence = "Commands need the sandbox, without which they could read the fix."
            raise Blocked(Reason.NO_SANDBOX, f"{sentence} Unset PATCHBENCH_SANDBOX.")
        require_sandbox(config)
        cache = config.cache.resolve()
        if work.is_relative_to(cache):
            raise UnfitFolder(f"{work} is in PatchBench's cache; name a folder elsewhere.")
        repositories = [Path(config.git_base)] if config.git_base.startswith("/") else []
        for private in (self._release, config.home.resolve(), cache, *repositories):
            if private.is_relative_to(work):
                raise UnfitFolder(f"{work} holds {private}, which commands must not see; keep them apart.")
        for private in (self._release, *repositories):
            if is_always_shown(private) and not private.is_relative_to(config.home):
                raise UnfitFolder(f"Every command can read {private}; move it out of the system's folders.")

    def _prepared(self) -> SavedShell:
        file, mark = self._folder / "shell.json", self.work / ".git" / "patchbench-workbench"
        saved = SavedShell.load(file, self._config)
        if saved and mark.is_file() and mark.read_text() == saved.token:
            return saved
        # These take long to import, and a warm call needs neither.
        from grading.evaluation.checkout import check_out
        from grading.evaluation.execution.building import build_shell

        if not mark.parent.is_dir() and (lack := check_out(self.row, self.work, self._config, self._log)):
            self._log.note(Phase.CHECKOUT, f"The checkout is not whole. {lack}", "")
        remove_tree(self._folder)
        self._folder.mkdir(parents=True)
        saved = build_shell(self.row, self.work, secrets.token_hex(8), self._folder, self._config, self._log)
        mark.write_text(saved.token)
        saved.save(file)
        return saved

    def _shell(self, saved: SavedShell) -> Shell:
        # Commands get a .git of their own, since git outside the sandbox runs what its settings name.
        own_git = [Layer(root / ".git", saved.built / ".git") for root in (saved.cwd, self.work)]
        layers = [*saved.layers, *own_git]
        for layer in (layer for layer in layers if saved.cwd in layer.path.parents):
            if not is_direct(place := self.work / layer.path.relative_to(saved.cwd)):
                raise UnfitFolder(f"{place} is a link or lies behind one; remove the link.")
        if not is_direct(saved.built / ".git"):
            raise UnfitFolder("The project's build turned .git into a link.")
        (empty := self._folder / "empty").mkdir(exist_ok=True)
        hidden = (path for each in saved.own_releases for path in each.unneeded())
        layers += [Layer(path, empty if path.is_dir() else Path(os.devnull)) for path in hidden]
        return Shell(
            self._config,
            Log(),
            saved.cwd,
            # The disk limit counts only what is listed here.
            [*saved.writable, self.work],
            saved.readable,
            saved.env,
            # The environment names the path at which the project was built.
            [Layer(saved.cwd, self.work), *layers],
            saved.services,
            saved.own_address,
        )
