"""A unified diff as values."""

from dataclasses import dataclass
from enum import StrEnum


class PatchError(ValueError):
    """The text is not a usable patch. The message names the cause."""


class NotADiff(PatchError):
    """No part of the text looks like a diff."""


class LineChange(StrEnum):
    KEPT = " "
    ADDED = "+"
    REMOVED = "-"


@dataclass(frozen=True)
class Line:
    change: LineChange
    # Without the leading sign and the final "\n"; a "\r" stays.
    text: str
    old_number: int | None
    new_number: int | None


@dataclass(frozen=True)
class Hunk:
    old_start: int
    new_start: int
    # What follows the second "@@": git's guess at the enclosing function.
    heading: str
    lines: tuple[Line, ...]


@dataclass(frozen=True)
class FilePatch:
    # None for a created file.
    old_path: str | None
    # None for a deleted file.
    new_path: str | None
    hunks: tuple[Hunk, ...]
    binary: bool = False

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""
