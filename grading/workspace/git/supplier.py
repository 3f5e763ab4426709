"""Writing a checkout with its submodules and Git LFS files, and naming what it lacks."""

import shutil
from collections.abc import Collection, Mapping
from datetime import datetime
from pathlib import Path

from grading.core.config import GB, Config
from grading.core.errors import Blocked, Reason
from grading.core.log import Log, Phase, Relay
from grading.patches import PatchError, check_path
from grading.patches.encoding import encode
from grading.workspace.git.checkouts import SUBMODULE, Item, Written, check_out, check_out_commit, items_of
from grading.workspace.git.lfs_files import Pointer, is_sound, pointers_in
from grading.workspace.git.mirrors import folder_of, open_mirror
from grading.workspace.git.store import Store
from grading.workspace.git.submodules import GITMODULES, addresses, repository_of

# In one checkout, nested ones included: a few commits that name each other could stand for millions.
MOST_SUBMODULES = 300
_MOST_NAMED = 3
_NO_ADDRESS = f"{GITMODULES} gives it no address that ends in owner/name."


class Supplier:
    """Shared by the trees that stem from one commit, so that each thing is asked for once."""

    def __init__(self, config: Config, log: Log) -> None:
        self._config, self._log = config, log
        # A store that holds the commit, or why there is none.
        self._submodules: dict[tuple[str, str], Store | str] = {}
        # The file, or why there is none.
        self._large_files: dict[tuple[str, Pointer], Path | str] = {}
        self._lacks: dict[str, str] = {}
        self._written = 0

    @property
    def lack(self) -> str:
        """Sentences on what any checkout so far had to do without; empty if all were whole."""
        sentences = list(self._lacks.values())
        more = len(sentences) - _MOST_NAMED
        return " ".join(sentences[:_MOST_NAMED]) + f" So it is for {more:,} more." * (more > 0)

    def check_out(
        self, repo: str, mirror: Store, tree_id: str, items: Mapping[str, Item], date: datetime, dest: Path
    ) -> None:
        known, self._written = len(self._lacks), 0
        self._complete(repo, mirror, items, check_out(mirror, tree_id, items, date, dest), "")
        if new := list(self._lacks.values())[known:]:
            self._log.note(Phase.CHECKOUT, "Go on without what the checkout lacks", "\n".join(new[:100]))

    def _complete(
        self, repo: str, mirror: Store, items: Mapping[str, Item], written: Written, at: str
    ) -> None:
        """`at` is the submodule's path and a slash, or empty at the top."""
        for path in written.left_out:
            self._lacks[at + path] = (
                f"The copy of {repo} is a partial clone that lacks the content of {at + path!r}; "
                "point PATCHBENCH_GIT_BASE at a full clone."
            )
        if pointers := pointers_in(written.store, mirror, items):
            self._write_large_files(repo, mirror, pointers, written.store, at)
        pins = {path: item.object_id for path, item in items.items() if item.mode == SUBMODULE}
        known = addresses(mirror, items) if pins else {}
        for path, commit in pins.items():
            if not _is_inside(path):
                continue
            folder, name = written.store.path.parent / path, repository_of(known.get(path, ""), repo)
            found = self._submodule(name, commit) if name else _NO_ADDRESS
            if name and isinstance(found, Store):
                inner = items_of(found, commit)
                self._complete(
                    name, found, inner, check_out_commit(found, inner, commit, folder), f"{at}{path}/"
                )
            else:
                self._lacks[at + path] = f"The submodule {at + path!r} could not be fetched. {found}"

    def _submodule(self, repo: str, commit: str) -> Store | str:
        self._written += 1
        if self._written > MOST_SUBMODULES:
            return f"A checkout holds at most {MOST_SUBMODULES} submodules."
        if (repo, commit) not in self._submodules:
            relay = Relay(self._log)
            try:
                store, _ = open_mirror(repo, commit, self._config, relay)
                # A damaged copy may have the commit without its folders.
                store.git("ls-tree", "-r", "-d", commit)
                self._submodules[repo, commit] = store
            except Blocked as error:
                if relay.raised or error.reason is Reason.DISK_FULL:
                    raise
                self._submodules[repo, commit] = error.sentence
        return self._submodules[repo, commit]

    def _write_large_files(
        self, repo: str, mirror: Store, pointers: Mapping[str, Pointer], checkout: Store, at: str
    ) -> None:
        room, wanted = self._config.disk_limit_gb * GB, set()
        for pointer in sorted(pointers.values(), key=lambda each: each.size):
            if (room := room - pointer.size) >= 0:
                wanted.add(pointer)
        self._find_large_files(
            repo, mirror, [each for each in wanted if (repo, each) not in self._large_files]
        )
        for path, pointer in pointers.items():
            found = self._large_files.get((repo, pointer), "the LFS files exceed PATCHBENCH_DISK_LIMIT_GB")
            if isinstance(found, Path):
                shutil.copyfile(found, checkout.path.parent / path)
            else:
                self._lacks[at + path] = f"The Git LFS file {at + path!r} could not be fetched: {found}."
        # The index keeps the pointers, so the files must not show as changes.
        paths = encode("".join(f"{path}\0" for path in pointers))
        top = str(checkout.path.parent)
        checkout.git("-C", top, "update-index", "--skip-worktree", "-z", "--stdin", stdin=paths)

    def _find_large_files(self, repo: str, mirror: Store, pointers: Collection[Pointer]) -> None:
        if not pointers:
            return
        source, causes = folder_of(repo, self._config), {}
        if source:
            cause = f"the copy of {repo} does not hold it; run `git lfs fetch --all` there"
            causes = {pointer: cause for pointer in pointers if not is_sound(pointer, source)}
        elif absent := [pointer for pointer in pointers if not pointer.place_in(mirror.path).exists()]:
            # The HTTP client takes long to import, and few repositories need it.
            from grading.workspace.git.lfs_server import download

            causes = download(f"{self._config.git_base}/{repo}", absent, mirror, self._log)
        for pointer in pointers:
            self._large_files[repo, pointer] = causes.get(pointer) or pointer.place_in(source or mirror.path)


def _is_inside(path: str) -> bool:
    """A made-up tree can name `..` or `.git`."""
    try:
        return check_path(path) == path
    except PatchError:
        return False
