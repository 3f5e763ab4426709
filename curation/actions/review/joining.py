"""Joins two values of a draft's part, each of which was typed without sight of the other."""

from difflib import SequenceMatcher
from typing import Any

# No row has this revision, so saving the edit first shows the issue as it is now.
_NO_REVISION = 0


def join(held: Any, typed: Any) -> Any:
    """Of two ratings, the one that the server holds stays."""
    if held is None or typed is None:
        return typed if held is None else held
    if isinstance(held, str):
        return _join_texts(held, typed)
    if isinstance(held, dict):
        return {
            "text": _join_texts(held["text"], typed["text"]),
            "revision": held["revision"] if held["revision"] == typed["revision"] else _NO_REVISION,
            "leaked": held["leaked"] or typed["leaked"],
        }
    return held


def _join_texts(held: str, typed: str) -> str:
    """Lines that they share appear once. Where they differ, the held lines come first."""
    if not (held.strip() and typed.strip()):
        return held if held.strip() else typed
    first, second = held.split("\n"), typed.split("\n")
    lines: list[str] = []
    for _, start, end, other_start, other_end in SequenceMatcher(None, first, second).get_opcodes():
        lines += _join_lines(first[start:end], second[other_start:other_end])
    return "\n".join(lines)


def _join_lines(held: list[str], typed: list[str]) -> list[str]:
    """A line that only continues the other's last line stands for both."""
    for earlier, later in ((held, typed), (typed, held)):
        if earlier and later and later[0].startswith(earlier[-1]):
            return earlier[:-1] + later
    return held + typed
