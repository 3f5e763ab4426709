"""The files of a buggy state that a context may hold, and a search of their names."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from heapq import nsmallest

from curation.slicing.codebase import Codebase
from curation.slicing.ranges import Range
from curation.slicing.source import CodeFile
from curation.slicing.spans import Span
from grading.languages.syntax import syntax_of

MOST_FOUND = 12
_JOINT = re.compile(r"::|(?<=\w)#|\.prototype\.")


@dataclass(frozen=True)
class Entry:
    path: str
    # The key of its stored text.
    digest: str
    total_lines: int
    definitions: tuple[Span, ...]


@dataclass(frozen=True)
class CodeIndex:
    # Nearest to the fix first.
    entries: tuple[Entry, ...]
    # For each buggy file, the lines of the units that the fix edits.
    edited: dict[str, tuple[Range, ...]]
    # How many files there was no room for.
    left_out: int = 0


def paths_to_offer(codebase: Codebase, edited: Collection[str], shown: Sequence[str]) -> list[str]:
    """The most useful first: those in the context, code near the fix, other code, and then the rest."""
    rest = sorted(codebase.paths, key=lambda path: (syntax_of(path) is None, path))
    paths = dict.fromkeys([*edited, *shown, *codebase.near(list(edited)), *rest])
    files = (path for path in paths if path in codebase.paths and not codebase.tree.is_link(path))
    return [path for path in files if path in edited or not codebase.is_test(path)]


def source_to_offer(codebase: Codebase, path: str, edited: Collection[str]) -> CodeFile | None:
    """None for a file that is empty, binary or too large to be source code."""
    source = codebase.source(path) if path in edited else codebase.neighbour(path)
    return source if source and source.text.strip() else None


def search(contents: CodeIndex, query: str) -> list[tuple[str, Span]]:
    """Definitions and files, best first. Further words narrow it down, by name or by path."""
    words = _JOINT.sub(".", query.casefold().replace("()", "")).removeprefix("./").split()
    matches = enumerate(_matches(contents, words)) if words else ()
    best = nsmallest(MOST_FOUND, matches, key=lambda match: (match[1][0], match[0]))
    return [(path, span) for _, (_, path, span) in best]


def _matches(contents: CodeIndex, words: Sequence[str]) -> Iterator[tuple[int, str, Span]]:
    for entry in contents.entries:
        path = entry.path.casefold()
        elsewhere = [word for word in words if word not in path]
        for span in entry.definitions:
            name = span.name.casefold()
            if all(word in name for word in elsewhere) and (own := [each for each in words if each in name]):
                yield min(_distance(word, name, ".") for word in own), entry.path, span
        if not elsewhere:
            distance = min(_distance(word, path, "/") for word in words)
            yield distance, entry.path, Span(1, entry.total_lines, entry.path)


def _distance(word: str, name: str, joint: str) -> int:
    """A method's own name counts for more than its class's, as a file's does for more than its folder's."""
    own = name.rpartition(joint)[2]
    nearest_first = (f"{joint}{name}".endswith(f"{joint}{word}"), own.startswith(word), word in own, True)
    return nearest_first.index(True)
