"""Which file holds a test, and which target compiles a file, by the layout that `mod` follows."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache

from grading.languages.common.paths import join_path
from grading.languages.rust.features import shunned_in, wanted_in
from grading.languages.rust.manifests import Target, TargetKind
from grading.workspace.git.tree import Tree

_MODULE = re.compile(
    r"""(?P<attributes>(?:^[ \t]*\#\[[^\n]*\][ \t]*\r?\n|\#\[[^\n\]]*\][ \t]*)*)
    [ \t]*(?:pub(?:\([^)\n]*\))?\s+)?\bmod\s+(?:r\#)?(?P<name>\w+)\s*;""",
    re.VERBOSE | re.MULTILINE,
)
_BARE_MODULE = re.compile(r"mod\s+(?:r#)?\w+\s*;")
_PATH = re.compile(r'\bpath\s*=\s*"([^"]+)"')
_OF_FILE_OR_TEST = re.compile(
    r"#!\[[^\]]*\]|#\[[\w:]*test\b[^\]]*\](?:\s*#\[[^\]]*\])*"
    r"|#\[cfg[^\]]*\](?=(?:\s*#\[[^\]]*\])*?\s*(?:#\[[\w:]*test\b|mod \w*test))"
)
# Declares every file of a folder as a module.
_AUTOMOD = re.compile(r'automod::dir!\s*\(\s*(?:pub\s+)?"([^"]+)"')


class Modules:
    """Declarations are found by pattern, since projects wrap them in macros that no grammar looks into."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.files = cache(self._files)
        self._words = cache(lambda path: frozenset(re.findall(r"\w+", self._text(path))))
        # The attributes of the `mod` declarations on the way to each file.
        self._gates: dict[str, str] = {}

    def file_of(self, target: Target, test: str) -> str:
        if target.kind is TargetKind.DOC:
            path = test.partition(" - ")[0]
            return path if path in self.files(target).values() else join_path(target.package.folder, path)
        return self._locate(target, test)[0]

    def may_hold(self, target: Target, test: str) -> bool:
        """Macros generate the last part of some names, so the part before it will do."""
        if (" - " in test) != (target.kind is TargetKind.DOC):
            return False
        if target.kind is TargetKind.DOC:
            return self.file_of(target, test) in self.files(target).values()
        path, rest = self._locate(target, test)
        words = self._words(path)
        named = [part for part in rest[-2:] if part not in ("test", "tests")] or rest
        return rest[0] in words and not words.isdisjoint(named)

    def features_for(self, target: Target, path: str) -> set[str]:
        """The features without which the file, or some of its tests, would not be compiled."""
        return wanted_in(self._gates.get(path, "") + self._text(path)) if self.holds(target, path) else set()

    def features_against(self, target: Target, path: str) -> set[str]:
        """The features with which the file, or some of its tests, would not be compiled."""
        if not self.holds(target, path):
            return set()
        text = self._text(path)
        guards = self._gates.get(path, "") + "".join(_OF_FILE_OR_TEST.findall(text))
        return shunned_in(guards)

    def holds(self, target: Target, path: str) -> bool:
        return path in self.files(target).values()

    def _locate(self, target: Target, test: str) -> tuple[str, list[str]]:
        files, parts = self.files(target), test.replace("r#", "").split("::")
        depth = next(depth for depth in reversed(range(len(parts))) if tuple(parts[:depth]) in files)
        return files[tuple(parts[:depth])], parts[depth:]

    def _files(self, target: Target) -> dict[tuple[str, ...], str]:
        """By module path."""
        files: dict[tuple[str, ...], str] = {(): target.path}
        waiting: list[tuple[str, ...]] = [()]
        while waiting:
            module = waiting.pop()
            for name, path, gates in self._children(target, files[module]):
                if path not in files.values() and (*module, name) not in files:
                    files[*module, name] = path
                    self._gates[path] = self._gates.get(files[module], "") + gates
                    waiting.append((*module, name))
        return files

    def _children(self, target: Target, path: str) -> Iterator[tuple[str, str, str]]:
        text = self._text(path)
        for name, places, attributes in declared_modules(path, text, is_root=path == target.path):
            if child := next(filter(self._tree.blob_id, places), None):
                yield name, child, attributes
        for stated in _AUTOMOD.findall(text):
            whole = join_path(target.package.folder, stated)
            for child in self._tree.paths():
                if child.endswith(".rs") and posixpath.dirname(child) == whole:
                    yield posixpath.basename(child).removesuffix(".rs").replace("-", "_"), child, ""

    def _text(self, path: str) -> str:
        return self._tree.text(path) or ""


def declared_modules(path: str, text: str, *, is_root: bool) -> Iterator[tuple[str, list[str], str]]:
    """Each `mod name;` in a file: the name, where its file may be, and its attributes."""
    # The full pattern is slow, and declarations tend to stand at the top.
    end = max((bare.end() for bare in _BARE_MODULE.finditer(text)), default=0)
    for match in _MODULE.finditer(text, 0, end):
        stated = [join_path(posixpath.dirname(path), each) for each in _PATH.findall(match["attributes"])]
        yield match["name"], stated + usual_places(path, match["name"], is_root=is_root), match["attributes"]


def usual_places(parent: str, name: str, *, is_root: bool) -> list[str]:
    beside = posixpath.dirname(parent)
    folder = beside if is_root or parent.endswith("/mod.rs") else parent.removesuffix(".rs")
    return [join_path(base, name + end) for base in (folder, beside) for end in (".rs", "/mod.rs")]
