"""A repository's files at one commit, read and changed without a work tree."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from grading.core.config import Config
from grading.core.log import Log
from grading.core.task import SourceFile
from grading.patches import check_path
from grading.patches.encoding import decode, encode
from grading.patches.sections import PLAIN_FILE
from grading.workspace.git.checkouts import LINK, SUBMODULE, Item, index_info, items_of
from grading.workspace.git.mirrors import open_mirror
from grading.workspace.git.patcher import apply_patch
from grading.workspace.git.store import Store
from grading.workspace.git.supplier import Supplier

_EXECUTABLE = "100755"


@dataclass(frozen=True)
class Tree:
    """Immutable: each change gives a new tree, which keeps the repo, commit and date that it came from."""

    repo: str
    commit: str
    date: datetime
    # Git's id for the content: equal ids mean equal files.
    id: str
    _store: Store = field(repr=False, compare=False)
    _supplier: Supplier = field(repr=False, compare=False)
    # On a result of patched(): the patch in a form that plain `git apply` takes, and what was mended.
    patch: str = field(default="", repr=False, compare=False)
    repairs: tuple[str, ...] = field(default=(), compare=False)

    def paths(self) -> tuple[str, ...]:
        """Files and symbolic links, sorted; submodules are left out."""
        return self._paths

    def blob_id(self, path: str) -> str | None:
        item = self._items.get(path)
        return item.object_id if item and item.mode != SUBMODULE else None

    @cached_property
    def pins(self) -> dict[str, str]:
        """Each submodule's commit, by path."""
        return {path: item.object_id for path, item in self._items.items() if item.mode == SUBMODULE}

    def origin_of(self, path: str) -> str | None:
        """What decides a file's content in a checkout: its blob, or its submodule's pin."""
        pins = (pin for folder, pin in self.pins.items() if path.startswith(f"{folder}/"))
        return self.blob_id(path) or next(pins, None)

    def is_link(self, path: str) -> bool:
        item = self._items.get(path)
        return item is not None and item.mode == LINK

    def read(self, path: str) -> bytes | None:
        """None if the file is absent, or the mirror lacks its content. A link reads as its target's name."""
        blob_id = self.blob_id(path)
        return self._store.read(blob_id) if blob_id else None

    def text(self, path: str) -> str | None:
        data = self.read(path)
        return None if data is None else decode(data)

    def size_of(self, paths: Iterable[str]) -> int | None:
        """The bytes in those of the files that it has. None if the mirror lacks the content of one."""
        asked = "".join(f"{blob_id}\n" for blob_id in map(self.blob_id, paths) if blob_id)
        sizes = self._store.git("cat-file", "--batch-check=%(objectsize)", stdin=asked.encode()).split()
        return None if "missing" in sizes else sum(map(int, sizes))

    def nearest_tag(self) -> str | None:
        """The latest tag in the commit's own past, preferring those that could be a version."""
        describe = ("describe", "--tags", "--abbrev=0")
        version = self._store.ask(*describe, "--match=*[0-9].[0-9]*", self.commit)
        return version or self._store.ask(*describe, self.commit)

    def patched(self, patch: str) -> "Tree":
        """Raises PatchError if the patch is unreadable, does not apply or changes nothing."""
        applied = apply_patch(self._store, self.id, patch)
        result = replace(self, id=applied.tree_id, repairs=applied.repairs)
        return replace(result, patch=applied.patch or self.diff(result))

    def with_files(self, files: Iterable[SourceFile]) -> "Tree":
        """Add or replace whole files. Raises PatchError for a path outside the tree."""
        return self._with_items({check_path(file.path): self._stored(file) for file in files})

    def with_files_in(self, folder: Path, names: Iterable[str]) -> "Tree":
        """Add or replace files and links as the folder has them, with their modes. No link is followed."""
        items: dict[str, Item] = {}
        # Git reads one path a line.
        paths = {name: folder / name for name in names if not re.search(r"(?i)[\n\r]|(^|/)\.git(/|$)", name)}
        for name, path in paths.items():
            if path.is_symlink():
                target = os.fsencode(path.readlink())
                items[name] = Item(
                    LINK, self._store.git("hash-object", "-w", "--stdin", stdin=target).strip()
                )
        files = {name: path for name, path in paths.items() if name not in items}
        listing = b"".join(os.fsencode(path.absolute()) + b"\n" for path in files.values())
        blob_ids = self._store.git(
            "hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listing
        ).split()
        for (name, path), blob_id in zip(files.items(), blob_ids, strict=True):
            items[name] = Item(_EXECUTABLE if path.stat().st_mode & 0o100 else PLAIN_FILE, blob_id)
        return self._with_items(items) if items else self

    def with_paths_of(self, other: "Tree", paths: Iterable[str]) -> "Tree":
        """Each path as the other tree has it, mode and all, or deleted where it has none."""
        absent = Item("0", "0" * len(self.id))
        items = {path: other._items.get(path, absent) for path in paths}
        if all(self._items.get(path) == item for path, item in items.items()):
            return replace(self, patch="", repairs=()) if items else self
        return self._with_items(items)

    def diff(self, other: "Tree", *, renames: bool = False) -> str:
        """The patch that turns this tree into the other."""
        moves = "--find-renames" if renames else "--no-renames"
        return self._store.git("diff-tree", "-r", "--patch", "--binary", moves, self.id, other.id)

    def changed_paths(self, other: "Tree") -> tuple[str, ...]:
        """Added, changed and deleted paths; a renamed file counts under both names."""
        if self.id == other.id:
            return ()
        names = self._store.recall("diff-tree", "-r", "-z", "--name-only", *sorted((self.id, other.id)))
        return tuple(names.split("\0")[:-1])

    def checkout(self, dest: Path) -> None:
        """Write the files into a new or empty folder, with a .git that holds only them.

        Submodules and Git LFS files are fetched. What cannot be had is left out, and `lack` then names it.
        """
        self._supplier.check_out(self.repo, self._store, self.id, self._items, self.date, dest)

    @property
    def lack(self) -> str:
        """What the checkouts so far did without, of this tree and of all that stem from the same opening."""
        return self._supplier.lack

    @cached_property
    def _items(self) -> dict[str, Item]:
        return items_of(self._store, self.id)

    @cached_property
    def _paths(self) -> tuple[str, ...]:
        return tuple(path for path, item in self._items.items() if item.mode != SUBMODULE)

    def _with_items(self, items: dict[str, Item]) -> "Tree":
        with self._store.index_of(self.id) as index:
            index.git("update-index", "-z", "--index-info", stdin=index_info(items))
            return replace(self, id=index.write_tree(), patch="", repairs=())

    def _stored(self, file: SourceFile) -> Item:
        old = self._items.get(file.path)
        blob_id = self._store.git("hash-object", "-w", "--stdin", stdin=encode(file.content)).strip()
        return Item(_EXECUTABLE if old and old.mode == _EXECUTABLE else PLAIN_FILE, blob_id)


def open_tree(repo: str, commit: str, config: Config, log: Log) -> Tree:
    """Raises Blocked if the repository or the commit cannot be had."""
    store, commit = open_mirror(repo, commit, config, log)
    return tree_at(store, repo, commit, Supplier(config, log))


def tree_at(store: Store, repo: str, commit: str, supplier: Supplier) -> Tree:
    tree_id, _, seconds = store.git("log", "-1", "--format=%T %ct", commit, "--").strip().partition(" ")
    return Tree(repo, commit, commit_time(seconds), tree_id, store, supplier)


def commit_time(seconds: str) -> datetime:
    """Histories that were converted from other systems hold dates that are empty or absurd."""
    try:
        return datetime.fromtimestamp(int(seconds), UTC)
    except (ValueError, OverflowError, OSError):
        return datetime.fromtimestamp(0, UTC)
