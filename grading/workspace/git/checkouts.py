"""Write a tree to disk as a repository of one commit, with no link to the mirror."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from grading.patches.encoding import encode
from grading.patches.paths import quote
from grading.workspace.git.store import Store

SUBMODULE = "160000"
LINK = "120000"
_AUTHOR = {"NAME": "PatchBench", "EMAIL": "patchbench@example.invalid"}


class Item(NamedTuple):
    mode: str
    object_id: str


class Written(NamedTuple):
    # The checkout's own .git.
    store: Store
    # Files whose content the mirror lacks.
    left_out: list[str]


def index_info(items: Mapping[str, Item]) -> bytes:
    """Input for `git update-index -z --index-info`."""
    return encode("".join(f"{mode} {object_id}\t{path}\0" for path, (mode, object_id) in items.items()))


def items_of(store: Store, tree_id: str) -> dict[str, Item]:
    items = {}
    for record in store.recall("ls-tree", "-r", "-z", tree_id).split("\0")[:-1]:
        details, _, path = record.partition("\t")
        mode, _, object_id = details.split()
        items[path] = Item(mode, object_id)
    return items


def check_out(mirror: Store, tree_id: str, items: Mapping[str, Item], date: datetime, dest: Path) -> Written:
    identity = {**_AUTHOR, "DATE": f"@{int(date.timestamp())} +0000"}
    env = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in identity.items()}
    # In the pack, they spare `write-tree` a file for each.
    written = _write(mirror, items, dest, _folders(mirror, tree_id), env)
    fresh = written.store
    commit = fresh.git("commit-tree", "-m", "The tree under test", fresh.write_tree()).strip()
    fresh.git("update-ref", "HEAD", commit)
    return written


def check_out_commit(mirror: Store, items: Mapping[str, Item], commit: str, dest: Path) -> Written:
    """For a submodule. It keeps its own commit, so that `git submodule update` finds nothing to do."""
    written = _write(mirror, items, dest, _folders(mirror, commit), {})
    for name in ("shallow", "HEAD"):
        (written.store.path / name).write_text(f"{commit}\n")
    return written


def _folders(mirror: Store, top: str) -> set[str]:
    """The ids of a commit or tree, and of the trees in it."""
    options = ("--objects", "--no-object-names", "--filter=blob:none", "--no-walk")
    return set(mirror.git("rev-list", *options, top).split())


def _write(
    mirror: Store, items: Mapping[str, Item], dest: Path, more: set[str], env: dict[str, str]
) -> Written:
    """`more` holds the objects to copy besides the files."""
    if dest.exists() and any(dest.iterdir()):
        raise FileExistsError(f"Cannot check out into {dest}: it is not empty.")
    git_dir = dest.resolve() / ".git"
    git_dir.mkdir(parents=True)
    fresh = Store(git_dir, GIT_WORK_TREE=str(git_dir.parent), **env)
    fresh.git("init", "--quiet", "--template=", "--initial-branch=main")
    blobs = _present(mirror, {item.object_id for item in items.values() if item.mode != SUBMODULE})
    pack = str(git_dir / "objects/pack/pack")
    objects = quote(str(mirror.path / "objects"), always=True)
    # git drafts a pack in its own object folder, from where it could not be moved to another disk.
    packer = Store(git_dir, GIT_ALTERNATE_OBJECT_DIRECTORIES=objects)
    packer.git("pack-objects", "--quiet", "--window=0", "--compression=0", pack, stdin=_listing(blobs | more))
    kept = {path: item for path, item in items.items() if item.mode == SUBMODULE or item.object_id in blobs}
    fresh.git("update-index", "-z", "--index-info", stdin=index_info(kept))
    fresh.git("-C", str(git_dir.parent), "checkout-index", "--all", "--index")
    if any(item.mode == SUBMODULE for item in items.values()):
        # What is done inside a submodule is no part of an answer.
        fresh.git("config", "diff.ignoreSubmodules", "all")
    return Written(fresh, [path for path in items if path not in kept])


def _present(mirror: Store, blobs: set[str]) -> set[str]:
    """A partial copy of a repository lacks its big files; most tests do not need them."""
    answers = mirror.git("cat-file", "--batch-check=%(objectname)", "--buffer", stdin=_listing(blobs))
    return blobs.intersection(answers.splitlines())


def _listing(blobs: set[str]) -> bytes:
    return "".join(f"{blob}\n" for blob in sorted(blobs)).encode()
