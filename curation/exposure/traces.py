"""What a fix leaves in the code that was not there before it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from curation.sources.same_fix import code_files
from grading.patches import PatchError, read_patch
from grading.patches.model import Hunk, LineChange

# Lines with fewer letters and digits than this recur by chance.
LEAST_LETTERS = 16
_LEAST_WORDS = 3
_WORD = re.compile(r"[^\W_]+")
# Comments and imports go with a fix, but do not tell it.
_ASIDE = re.compile(r"\s*(#(?!\[)|//|/\*|\*(\s|/|$)|import\b|from \S+ import\b|(pub )?use \S+::)")


@dataclass(frozen=True)
class Trace:
    """Neighbouring lines of the fixed code. They are known again in any file."""

    passage: tuple[str, ...]
    # Which of them to look for first.
    anchor: int
    # If that line is telling by itself: the `file_name` in which it is enough.
    file: str = ""


def code_lines(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.rstrip, text.split("\n"))))


def file_name(path: str) -> str:
    """It outlasts a move into `src/`, and still tells one `__init__.py` from the next."""
    return "/".join(path.split("/")[-2:])


def traces_of(gold_patch: str, buggy: Mapping[str, str]) -> list[Trace]:
    try:
        files = code_files(read_patch(gold_patch))
    except PatchError:
        return []
    hunks = [(file.path, hunk) for file in files for hunk in file.hunks]
    old_sides = (
        "\n".join(line.text for line in hunk.lines if line.change != LineChange.ADDED) for _, hunk in hunks
    )
    before = _Before([*buggy.values(), *old_sides])
    return list(dict.fromkeys(trace for path, hunk in hunks for trace in _in_hunk(path, hunk, before)))


class _Before:
    def __init__(self, texts: Sequence[str]) -> None:
        self._whole = "\n".join(texts)

    @cached_property
    def _lines(self) -> set[str]:
        return set(map(str.strip, self._whole.split("\n")))

    @cached_property
    def _text(self) -> str:
        return "\n".join(("", *code_lines(self._whole), ""))

    def has_line(self, line: str) -> bool:
        # The first test is the quicker, and settles most lines.
        return line.lstrip() in self._whole and line.lstrip() in self._lines

    def has_passage(self, lines: Sequence[str]) -> bool:
        return "\n".join(("", *lines, "")) in self._text


def _in_hunk(path: str, hunk: Hunk, before: _Before) -> Iterator[Trace]:
    fixed: list[str] = []
    edits: list[range] = []
    filled = (line for line in hunk.lines if line.text.strip())
    for kept, group in groupby(filled, lambda line: line.change == LineChange.KEPT):
        lines, start = list(group), len(fixed)
        fixed += [line.text.rstrip() for line in lines if line.change != LineChange.REMOVED]
        if not kept and not all(_ASIDE.match(line.text) for line in lines):
            edits.append(range(start, len(fixed)))
    for edit in edits:
        telling = [at for at in edit if _is_telling(fixed[at]) and not before.has_line(fixed[at])]
        for at in telling:
            start = max(at - 1, 0)
            yield Trace(tuple(fixed[start : at + 2]), at - start, file_name(path))
        if not telling:
            yield from _in_place(fixed, edit, before)


def _in_place(fixed: Sequence[str], edit: range, before: _Before) -> Iterator[Trace]:
    """An edit that only deletes, moves or adds common lines is known by the lines on either side."""
    for margin in range(1, len(fixed) + 1):
        passage = tuple(fixed[max(edit.start - margin, 0) : edit.stop + margin])
        if sum(map(_letters, passage)) >= 2 * LEAST_LETTERS and not before.has_passage(passage):
            yield Trace(passage, passage.index(max(passage, key=_letters)))
            return


def _is_telling(line: str) -> bool:
    is_long = _letters(line) >= LEAST_LETTERS and len(_WORD.findall(line)) >= _LEAST_WORDS
    return is_long and not _ASIDE.match(line)


def _letters(line: str) -> int:
    return sum(map(len, _WORD.findall(line)))
