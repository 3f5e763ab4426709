"""Tracked files that the set-up rewrote. A checkout holds its changes only while a command runs."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from grading.evaluation.execution.work_files import is_plain_file
from grading.workspace.git.tree import Tree

ORIGINALS = "originals"


def keep_originals(names: Iterable[str], public: Tree, originals: Path) -> dict[str, str]:
    """Gives the name under which each file's published content is kept."""
    kept = {name: str(number) for number, name in enumerate(names)}
    originals.mkdir()
    for name, copy in kept.items():
        (originals / copy).write_bytes(public.read(name) or b"")
    return kept


@contextmanager
def adjusting(work: Path, built: Path, adjusted: Mapping[str, str], originals: Path) -> Iterator[None]:
    """It remembers nothing, so the next call tidies up after one that was killed."""
    for name, copy in adjusted.items():
        _carry_over(originals / copy, built / name, work / name)
    try:
        yield
    finally:
        for name, copy in adjusted.items():
            _carry_over(built / name, originals / copy, work / name)


def _carry_over(old: Path, new: Path, file: Path) -> None:
    """Make in `file` the change from `old` to `new`, unless that clashes with an edit."""
    if not all(map(is_plain_file, (old, new, file))):
        return
    present, status = file.read_bytes(), file.stat()
    content = new.read_bytes() if present == old.read_bytes() else _merged(old, new, file)
    if content is not None and content != present:
        file.unlink()
        file.write_bytes(content)
        file.chmod(status.st_mode)
        # Or tools that go by dates would build again at every call.
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def _merged(old: Path, new: Path, file: Path) -> bytes | None:
    argv = ["git", "merge-file", "--stdout", str(file), str(old), str(new)]
    merge = subprocess.run(argv, cwd="/", capture_output=True)
    return merge.stdout if merge.returncode == 0 else None
