"""Folders that last for one piece of work, even if its process is killed."""

import fcntl
import os
import secrets
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from grading.core.config import GB, Config
from grading.workspace.disk.free_space import room_in

_REMOVE = 'rm -rf -- "$0" || { chmod -R u+rwx -- "$0"; rm -rf -- "$0"; }'
# With less room, whoever comes next must find the disk cleared.
_ROOM_TO_HURRY = 5 * GB
_in_a_hurry = ContextVar("in_a_hurry", default=False)


@contextmanager
def leaving_scratch_behind() -> Iterator[None]:
    """Nothing waits for the removal of this thread's scratch folders, but for work that raised."""
    token = _in_a_hurry.set(True)
    try:
        yield
    finally:
        _in_a_hurry.reset(token)


@contextmanager
def scratch_folder(config: Config) -> Iterator[Path]:
    """An empty folder, by its real path."""
    root = config.cache.resolve() / "scratch"
    root.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        # The kernel drops a dead owner's lock. Locking the root hides a folder until it has its own.
        with flocked(root, fcntl.LOCK_EX):
            others = list(root.iterdir())
            holder = Path(tempfile.mkdtemp(dir=root, prefix=""))
            lock = stack.enter_context(flocked(holder, fcntl.LOCK_EX))
        removal = stack.enter_context(ExitStack())
        removal.callback(_discard, holder)
        _remove_abandoned(others)
        # One level down, so that code that runs there cannot touch the lock.
        folder = holder / "work"
        folder.mkdir()
        yield folder
        if _in_a_hurry.get() and room_in(root).free >= _ROOM_TO_HURRY and _start_removal(holder, lock):
            removal.pop_all()


def sweep_scratch(config: Config) -> None:
    """Remove what killed processes left. It needs no free disk."""
    root = config.cache / "scratch"
    if root.is_dir():
        with flocked(root, fcntl.LOCK_EX):
            holders = list(root.iterdir())
        _remove_abandoned(holders)


def _remove_abandoned(holders: list[Path]) -> None:
    for holder in holders:
        with suppress(OSError), flocked(holder, fcntl.LOCK_EX | fcntl.LOCK_NB):
            remove_tree(holder)


def remove_tree(path: Path) -> None:
    """Remove a folder or a file if it exists, read-only parts included. Links are never followed."""
    # rmtree would open a pipe, and wait for a writer.
    if path.is_symlink() or (path.exists() and not path.is_dir()):
        path.unlink()
    with suppress(RecursionError):
        shutil.rmtree(path, ignore_errors=True)
    if not path.exists():
        return
    # Unlike rmtree, these two cope with any depth.
    for command in (("chmod", "-R", "u+rwx"), ("rm", "-rf")):
        done = subprocess.run([*command, path.absolute()], capture_output=True)
    if done.returncode:
        raise OSError(f"Cannot remove {path}: {done.stderr.decode(errors='replace')[:200].strip()}")


def set_aside(path: Path) -> None:
    """Free a name in a scratch folder at once. On some disks deleting takes longer than the tests."""
    aside = path.with_name(f"removed-{secrets.token_hex(8)}")
    try:
        path.rename(aside)
    except OSError:
        remove_tree(path)
    else:
        _start_removal(aside)


def _start_removal(path: Path, *locks: int) -> bool:
    """In a process, which outlasts the job. It keeps the locks, so that no sweep waits for the same work."""
    try:
        process = subprocess.Popen(
            ["/bin/sh", "-c", _REMOVE, path.absolute()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=locks,
        )
    except OSError:
        return False
    threading.Thread(target=process.wait, daemon=True).start()
    return True


def _discard(holder: Path) -> None:
    """Finished work is not lost over a folder that will not go; a later sweep tries again."""
    with suppress(OSError):
        remove_tree(holder)


@contextmanager
def flocked(folder: Path, operation: int) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, operation)
        yield descriptor
    finally:
        os.close(descriptor)
