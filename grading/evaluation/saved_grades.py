"""The folder beside a report: each row's log, and its grade, from which a stopped run resumes."""

import fcntl
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

import msgspec

from grading.core.log import LogStep
from grading.evaluation.outcomes import Grade
from grading.patches.encoding import encode


class ReportBusy(Exception):
    pass


class SavedGrades:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def of_sample(self, number: int) -> "SavedGrades":
        folder = self.folder / f"sample-{number}"
        folder.mkdir(exist_ok=True)
        return SavedGrades(folder)

    def recall(self, row_id: str, key: str) -> Grade | None:
        """The stored grade, if it was made from the same inputs. A damaged file only costs a run."""
        try:
            stored = json.loads(self._path(row_id, "json").read_bytes())
            return msgspec.convert(stored["grade"], Grade) if stored["key"] == key else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def keep(self, row_id: str, key: str, grade: Grade, entries: Iterable[LogStep]) -> None:
        log = "".join([*map(_logged, entries), f"== {grade.outcome}: {grade.sentence}\n"])
        write_atomically(self.log_of(row_id), log.encode(errors="backslashreplace"))
        write_atomically(
            self._path(row_id, "json"), json.dumps({"key": key, "grade": asdict(grade)}).encode()
        )

    def log_of(self, row_id: str) -> Path:
        return self._path(row_id, "log")

    def _path(self, row_id: str, suffix: str) -> Path:
        is_plain = re.fullmatch(r"[a-z0-9][a-z0-9-]{0,99}", row_id)
        return self.folder / f"{row_id if is_plain else sha256(encode(row_id)).hexdigest()}.{suffix}"


@contextmanager
def open_saved_grades(report: Path) -> Iterator[SavedGrades]:
    """One run at a time. The kernel drops the lock of a run that was killed."""
    folder = report.with_name(f"{report.name}.logs")
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ReportBusy(
                f"Another run is writing {report}; wait for it, or name another report."
            ) from None
        yield SavedGrades(folder)


def write_atomically(path: Path, content: bytes) -> None:
    """Only the run that holds the lock writes, so the draft needs no name of its own."""
    draft = path.with_name(f".{path.name}.partial")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _logged(entry: LogStep) -> str:
    ending = "stopped" if entry.exit_code is None else f"exit {entry.exit_code}"
    lines = [f"== {entry.phase}: {entry.title} ({ending}, {entry.seconds:.1f} s)"]
    lines += filter(None, [entry.command and f"$ {entry.command}", entry.output.rstrip("\n")])
    return "\n".join(lines) + "\n\n"
