"""The patch in a checkout that an agent could write to. No link is followed, and nothing in it is run."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from grading.evaluation.execution.work_files import is_direct
from grading.languages.file_roles import Role, role_of
from grading.languages.suffixes import language_name
from grading.patches import PatchError, read_patch
from grading.patches.encoding import encode
from grading.workspace.git.store import Store


def patch_of(work: Path, submission: str = "") -> str:
    """The changes to the files that the submitted diff names, or else to tracked files and new code.

    The submission itself is a command's output, which is capped and holds only UTF-8.
    """
    with TemporaryDirectory(prefix="patchbench-index-") as folder:
        # Commands never see this .git. Unlike `git add`, these steps start no git in a nested repository.
        index = shutil.copy2(work / ".git/index", folder)
        git = Store(work, GIT_DIR=f"{work}/.git", GIT_WORK_TREE=str(work), GIT_INDEX_FILE=str(index)).git
        tracked = set(git("diff-files", "--name-only", "-z", "--ignore-submodules=all").split("\0")[:-1])
        untracked = set(git("ls-files", "-z", "--others").split("\0")[:-1])
        if not (chosen := _paths_in(submission) & (tracked | untracked)):
            new = git("ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
            chosen = tracked | {name for name in new if language_name(name) and role_of(name) is Role.CODE}
        present = {name for name in chosen if _is_file_or_link(work / name)}
        for flag, names in (("--force-remove", chosen - present), ("--add", present)):
            listing = encode("".join(f"{name}\0" for name in names))
            git("update-index", flag, "--replace", "-z", "--stdin", stdin=listing)
        return git("diff-index", "--cached", "--patch", "--binary", "--no-renames", "HEAD", "--")


def _paths_in(diff: str) -> set[str]:
    try:
        return {path for file in read_patch(diff) for path in (file.old_path, file.new_path) if path}
    except PatchError:
        return set()


def _is_file_or_link(path: Path) -> bool:
    return is_direct(path.parent) and (path.is_symlink() or path.is_file())
