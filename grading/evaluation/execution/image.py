"""What `exec` shows a command, laid out as the files of a container image."""

import shlex
import shutil
from pathlib import Path

from grading.core.config import Config
from grading.core.log import Log
from grading.evaluation.checkout import check_out
from grading.evaluation.execution.building import build_shell
from grading.evaluation.execution.saved_shell import SavedShell
from grading.patches.encoding import encode
from grading.release.row import ReleasedRow
from grading.workspace.cache.holds import using_cache
from grading.workspace.disk.scratch import remove_tree, scratch_folder
from grading.workspace.git.store import Store

# In the image: the checkout, a program that runs a command in its environment, and one that prints the edits.
WORK = "/app"
RUN = "/usr/local/bin/in-project"
DIFF = "/usr/local/bin/project-diff"

# As in the verifier, root is made to obey file permissions, which some tests rely on.
_RUN = """\
plain=(setpriv --inh-caps=-all --bounding-set=-all --)
"${{plain[@]}}" true 2>/dev/null || plain=()
exec "${{plain[@]}}" env TZ=UTC LANG=C.UTF-8 {variables} "$@"
"""
# What the set-up rewrote is no edit, unless it has changed again since.
_DIFF = """\
export GIT_DIR={git} GIT_WORK_TREE={work} GIT_LITERAL_PATHSPECS=1
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
cd "$GIT_WORK_TREE"
git add --all --ignore-errors >&2 || true
git diff --cached --no-renames --name-only -z {start} |
    xargs -0 -r git diff --cached --no-renames --binary HEAD --
"""


def lay_out(row: ReleasedRow, root: Path, config: Config, log: Log) -> None:
    """Builds with the sandbox off. `root` gets what lies in the home folder and is needed, at its own path.

    The history, and whatever else stems from the fix, stays behind.
    The home folder is spoilt for other work.
    """
    (area := config.home / "project").mkdir(parents=True)
    with using_cache(config, row.repo), scratch_folder(config) as scratch:
        check_out(row, scratch / "work", config, log)
        saved = build_shell(row, scratch / "work", "", area, config, log)
        # A copy of its own, so that the edits are found whatever is committed or reset in the checkout.
        git = Path(shutil.move(scratch / "work" / ".git", config.home / "start.git"))
        start = _snapshot(git, saved)
        for path in (path for each in saved.own_releases for path in each.unneeded()):
            remove_tree(path)
        for path in _outermost([git, *_shown(saved)], config.home):
            _copy(path, root / path.relative_to("/"))
    (root / WORK[1:]).symlink_to(saved.cwd)
    variables = shlex.join(f"{name}={value}" for name, value in saved.env.items())
    _write_program(root / RUN[1:], _RUN.format(variables=variables))
    places = {"git": shlex.quote(str(git)), "work": shlex.quote(str(saved.cwd))}
    _write_program(root / DIFF[1:], _DIFF.format(start=start, **places))


def _snapshot(git: Path, saved: SavedShell) -> str:
    """Makes the built copy the published state, but for what the set-up rewrote. Gives its tree's id."""
    store, there = Store(git, GIT_WORK_TREE=str(saved.cwd)), ("-C", str(saved.cwd))
    changed = store.git(*there, "diff", "--name-only", "--no-renames", "-z", "HEAD").split("\0")[:-1]
    stale = "".join(f"{name}\0" for name in changed if name not in saved.adjusted)
    store.git(*there, "clean", "--force", "-d", "--quiet")
    store.git(*there, "checkout-index", "--force", "-z", "--stdin", stdin=encode(stale))
    store.git(*there, "add", "--all")
    return store.write_tree()


def _shown(saved: SavedShell) -> list[Path]:
    return [saved.cwd, *saved.writable, *saved.readable, *(layer.path for layer in saved.layers)]


def _outermost(paths: list[Path], home: Path) -> list[Path]:
    """What lies outside the home folder belongs to the base image."""
    ours = {path for path in paths if home in path.parents and path.exists()}
    return sorted(path for path in ours if ours.isdisjoint(path.parents))


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True)
    else:
        shutil.copy2(source, target)


def _write_program(path: Path, body: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode(f"#!/bin/bash\nset -eo pipefail\n{body}"))
    path.chmod(0o755)
