"""Writing in a checkout from outside the sandbox. Commands can leave links there, so none is followed."""

import hashlib
import os
import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from grading.workspace.git.tree import Tree


def add_products(built: Path, work: Path, public: Tree, mounted: Collection[str]) -> dict[str, str]:
    """Copy what the build added, and keep it out of the diff. Gives the tracked files that it rewrote."""
    folders = {str(parent) for path in public.paths() for parent in Path(path).parents}
    added, adjusted, edited = set(mounted), {}, []
    for name in _files(built, {*mounted, *public.pins}):
        if blob := public.blob_id(name):
            if _blob_id(built / name) not in (blob, None):
                adjusted[name] = blob
            if _blob_id(work / name) not in (blob, None):
                edited.append(work / name)
            continue
        added.add(next(str(top) for top in (*Path(name).parents[::-1], name) if str(top) not in folders))
        target = work / name
        if is_direct(target) and not os.path.lexists(target) and not any(map(Path.is_file, target.parents)):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(built / name, target, follow_symlinks=False)
    # Tools that go by dates must see that earlier edits are not in these products.
    for file in edited:
        file.touch()
    patterns = [re.sub(r"[][*?\\ ]", r"\\\g<0>", f"/{name}") for name in sorted(added) if "\n" not in name]
    for file in (root / ".git/info/exclude" for root in (built, work)):
        if is_direct(file):
            file.parent.mkdir(exist_ok=True)
            with file.open("ab") as stream:
                stream.write(os.fsencode("\n".join(["", "__pycache__/", *patterns, ""])))
    return adjusted


@contextmanager
def adjusting(work: Path, built: Path, adjusted: Mapping[str, str], originals: Path) -> Iterator[None]:
    """The set-up's version of a file that nobody has edited is there only meanwhile, and so in no diff."""
    for name, blob in adjusted.items():
        if _blob_id(work / name) == blob:
            originals.mkdir(exist_ok=True)
            shutil.copy2(work / name, originals / blob)
            _replace(work / name, built / name)
    try:
        yield
    finally:
        for name, blob in adjusted.items():
            if (originals / blob).exists() and _blob_id(work / name) == _blob_id(built / name):
                _replace(work / name, originals / blob)


def is_direct(path: Path) -> bool:
    return os.path.realpath(path) == str(path)


def _replace(file: Path, source: Path) -> None:
    file.unlink()
    shutil.copy2(source, file)


def _blob_id(file: Path) -> str | None:
    if not (is_direct(file) and file.is_file()):
        return None
    content = file.read_bytes()
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def _files(root: Path, passed_over: Collection[str]) -> Iterator[str]:
    for folder, folders, files in os.walk(root):
        inside = Path(folder).relative_to(root)
        folders[:] = [
            name
            for name in folders
            if name not in (".git", "__pycache__") and str(inside / name) not in passed_over
        ]
        for name in (*files, *folders):
            if (path := Path(folder, name)).is_symlink() or path.is_file():
                yield str(inside / name)
