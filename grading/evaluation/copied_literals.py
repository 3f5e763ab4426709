"""Finds values that an answer may have taken from the tests, in place of fixing the bug."""

import re
from collections.abc import Callable, Iterable, Iterator

from grading.languages.file_roles import is_test_path
from grading.patches import FilePatch, LineChange, PatchError, read_patch

_LITERAL = re.compile(r"""(["'`])((?:\\.|(?!\1)[^\\]){0,200})\1|(?<![\w.])(\d+(?:\.\d+)?)""")
_COMMENT = re.compile(r"\s*(#|//|/\*|\* |>>> )")
# Shorter ones, and round numbers, coincide by chance.
_SHORTEST_TEXT, _FEWEST_DIGITS = 4, 3
_MOST_LISTED = 20


def copied_literals(
    patch: str, tests: Iterable[str], innocent: Iterable[str], buggy_text: Callable[[str], str | None]
) -> tuple[str, ...]:
    """Strings and numbers that the patch adds and the tests hold.

    Those in an `innocent` text, such as the gold patch, or in the files that the patch edits do not count.
    """
    try:
        # A new file is most often a script that reproduces the bug.
        files = [file for file in read_patch(patch) if file.old_path and not is_test_path(file.path)]
    except PatchError:
        return ()
    in_tests = {literal for text in tests for literal in _literals(text.split("\n"))}
    shared = dict.fromkeys(each for file in files for each in _literals(_added(file)) if each in in_tests)
    if not shared:
        return ()
    known = [*innocent, *(buggy_text(file.old_path or "") or "" for file in files)]
    return tuple(each for each in shared if not any(each in text for text in known))[:_MOST_LISTED]


def _added(file: FilePatch) -> Iterator[str]:
    return (line.text for hunk in file.hunks for line in hunk.lines if line.change is LineChange.ADDED)


def _literals(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        for _, text, number in () if _COMMENT.match(line) else _LITERAL.findall(line):
            if (
                len(text.strip()) >= _SHORTEST_TEXT
                or len(number.replace(".", "").strip("0")) >= _FEWEST_DIGITS
            ):
                yield text or number
