"""Writing in a checkout from outside the sandbox. Commands can leave links there, so none is followed."""

import hashlib
import os
import re
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from grading.workspace.git.tree import Tree

# What commands build. Many repositories leave it to their developers' own settings to ignore these.
_OUTPUT_BESIDE = {
    "pom.xml": "target",
    "Cargo.toml": "target",
    "build.gradle": "build",
    "settings.gradle": "build",
}
_NEVER_SOURCE = (
    *("__pycache__/", "*.egg-info/", ".coverage", ".hypothesis/"),
    *("node_modules/", ".nyc_output/", "*.tsbuildinfo", ".gradle/", "*.class"),
)


def add_products(built: Path, work: Path, source: Tree, public: Tree, mounted: Collection[str]) -> list[str]:
    """Copy what building `source` added, and keep it out of the diff. Gives the files that it rewrote."""
    folders = {str(parent) for path in public.paths() for parent in Path(path).parents}
    added, adjusted, edited = {*mounted, *_output_folders(public)} - folders, [], []
    for name in _files(built, {*mounted, *public.pins}):
        blob = source.blob_id(name)
        if blob or public.blob_id(name):
            if blob == public.blob_id(name) and _blob_id(built / name) not in (blob, None):
                adjusted.append(name)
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
                stream.write(os.fsencode("\n".join(["", *_NEVER_SOURCE, *patterns, ""])))
    return adjusted


def is_direct(path: Path) -> bool:
    return os.path.realpath(path) == str(path)


def is_plain_file(path: Path) -> bool:
    return is_direct(path) and path.is_file()


def _output_folders(public: Tree) -> Iterator[str]:
    for path in map(Path, public.paths()):
        if name := _OUTPUT_BESIDE.get(path.name.removesuffix(".kts")):
            yield str(path.with_name(name))
    if any(path.endswith((".gradle", ".gradle.kts")) for path in public.paths()):
        # A subproject needs no build file of its own.
        modules = (re.match(r"(.*?/)src/(main|test)/", path) for path in public.paths())
        yield from (f"{module[1]}build" for module in modules if module)


def _blob_id(file: Path) -> str | None:
    if not is_plain_file(file):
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
