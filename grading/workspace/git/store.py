"""Git's plumbing on one git directory, untouched by the host's git settings."""

import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from grading.core.errors import Blocked, Reason
from grading.patches.encoding import decode

if TYPE_CHECKING:
    from git import Git

GIT_SECONDS = 600
_MOST_RECALLED = 12


class GitFailed(Blocked):
    """Git ran to its end and said no."""

    def __init__(self, command: str, complaint: str) -> None:
        super().__init__(Reason.INTERNAL_ERROR, f"git {command} failed: {complaint}")
        self.complaint = complaint


class ContentMissing(Blocked):
    def __init__(self, path: str) -> None:
        remedy = "point PATCHBENCH_GIT_BASE at a full clone and retry"
        super().__init__(
            Reason.NO_COMMIT,
            f"The copy of the repository is a partial clone that lacks the content of {path!r}; {remedy}.",
        )


class Store:
    def __init__(self, path: Path, **env: str) -> None:
        self.path = path
        self._env = {
            "PATH": os.environ.get("PATH", os.defpath),
            "LC_ALL": "C",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ATTR_NOSYSTEM": "1",
            "GIT_DIR": str(path),
            **env,
        }
        self._blobs = _BlobReader(path)
        self._answers: dict[tuple[str, ...], str] = {}

    def git(self, *arguments: str, stdin: bytes = b"") -> str:
        try:
            done = subprocess.run(
                ["git", *arguments],
                input=stdin,
                cwd=self.path,
                env=self._env,
                capture_output=True,
                timeout=GIT_SECONDS,
            )
        except subprocess.TimeoutExpired as error:
            sentence = f"git {arguments[0]} took over {GIT_SECONDS} seconds; check the disk and retry."
            raise Blocked(Reason.INTERNAL_ERROR, sentence) from error
        except FileNotFoundError as error:
            raise Blocked(Reason.NO_TOOLCHAIN, f"Cannot run git: {error}. Install git and retry.") from error
        if done.returncode < 0:
            sentence = f"git {arguments[0]} was ended by signal {-done.returncode}; retry."
            raise Blocked(Reason.INTERNAL_ERROR, sentence)
        if done.returncode:
            raise GitFailed(arguments[0], done.stderr.decode(errors="replace").strip())
        return decode(done.stdout)

    def ask(self, *arguments: str, stdin: bytes = b"") -> str | None:
        """For commands that fail when there is no answer."""
        try:
            return self.git(*arguments, stdin=stdin).removesuffix("\n")
        except GitFailed:
            return None

    def recall(self, *arguments: str) -> str:
        """For questions about object ids, whose answers never change. The last few are kept."""
        if (answer := self._answers.pop(arguments, None)) is None:
            answer = self.git(*arguments)
        self._answers = dict([*self._answers.items(), (arguments, answer)][-_MOST_RECALLED:])
        return answer

    def resolve(self, name: str, kind: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{{kind}}}")

    def read(self, blob_id: str) -> bytes | None:
        return self._blobs.read(blob_id)

    @contextmanager
    def index_of(self, tree_id: str) -> Iterator["Store"]:
        """The same store with a throwaway index that holds this tree."""
        with tempfile.TemporaryDirectory(prefix="patchbench-index-") as folder:
            store = Store(self.path, GIT_INDEX_FILE=f"{folder}/index")
            store.git("read-tree", tree_id)
            yield store

    def write_tree(self) -> str:
        return self.git("write-tree", "--missing-ok").strip()


class _BlobReader:
    """One `git cat-file --batch`, which GitPython starts on first use and ends when this is collected."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()

    @cached_property
    def _git(self) -> "Git":
        # GitPython fails at import where git is missing, and `doctor` must still be able to say so.
        from git import Git

        git = Git(self._path)
        git.update_environment(GIT_DIR=str(self._path), GIT_OBJECT_DIRECTORY=str(self._path / "objects"))
        return git

    def read(self, blob_id: str) -> bytes | None:
        with self._lock:
            try:
                return self._git.get_object_data(blob_id)[3]
            except ValueError:
                # Absent from a partial copy. Any other fault must not pass for a missing file.
                if Store(self._path).resolve(blob_id, "blob"):
                    self._git.clear_cache()
                    return self._git.get_object_data(blob_id)[3]
                return None
