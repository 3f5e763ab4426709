"""Find where a hunk ends, even when its header miscounts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from grading.patches.model import PatchError
from grading.patches.paths import name_in_marker, strip_prefixes

_HEADER = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@(.*)")
# An added or removed line, as opposed to an item of a list or a mail's "-- ".
_CHANGE = re.compile(r"\+|-(?!-| \S)")
_BLANK = ("", "\r")
_SIGNS = (" ", "+", "-", "\\")
NO_NEWLINE = "\\ No newline at end of file"


@dataclass(frozen=True)
class Cue:
    """What a hunk says of its place when it has no line numbers."""

    # Lines that come before it, such as its class and its function.
    anchors: tuple[str, ...] = ()
    at_end: bool = False
    # Its added lines replace all that the file holds.
    whole_file: bool = False


@dataclass(frozen=True)
class RawHunk:
    old_start: int
    new_start: int
    heading: str
    # Each with its sign and without its "\n".
    lines: tuple[str, ...]
    # With a cue, the two starts mean nothing.
    cue: Cue | None = None

    @property
    def old_lines(self) -> list[str]:
        return [line[1:] for line in self.lines if line[0] in " -"]

    def render(self) -> str:
        old, new = _count(self.lines)
        header = f"@@ -{_span(self.old_start, old)} +{_span(self.new_start, new)} @@{self.heading}"
        return "\n".join((header, *self.lines, ""))


def read_hunk(lines: Sequence[str], at: int) -> tuple[RawHunk, int]:
    """Read the hunk whose header is lines[at]; also return the index of the line after it."""
    header = _HEADER.fullmatch(lines[at].rstrip("\r"))
    if not header:
        raise PatchError(f"Line {at + 1} of the patch is not a valid hunk header: {lines[at][:60]!r}.")
    end = _counted_end(lines, at + 1, int(header[2] or 1), int(header[4] or 1))
    falls_short = end is None
    if end is None or _goes_on(lines, end):
        end = _apparent_end(lines, at + 1)
    _refuse_lost_sign(lines, end, reach=len(lines) if falls_short else 2)
    body = tuple(map(_signed, lines[at + 1 : end]))
    if not body or body[0] == NO_NEWLINE:
        raise PatchError(f"The hunk at line {at + 1} of the patch is empty.")
    return RawHunk(int(header[1]), int(header[3]), header[5], body), end


def is_unnumbered(line: str) -> bool:
    return line.startswith("@@") and not line.startswith("@@@") and not _HEADER.match(line)


def anchor_in(header: str) -> tuple[str, ...]:
    """The line that "@@ def f():" or "@@ ... @@ def f():" names, if any."""
    anchor = re.sub(r"^@@(?:[^@]*@@)? ?", "", header).rstrip()
    return (anchor,) if anchor.strip(". ") else ()


def read_unnumbered_hunk(lines: Sequence[str], at: int) -> tuple[RawHunk | None, int]:
    """As read_hunk. Models also close a hunk with "@@", which gives None."""
    anchors: list[str] = []
    while at < len(lines) and is_unnumbered(lines[at]):
        anchors += anchor_in(lines[at])
        at += 1
    end = _apparent_end(lines, at)
    _refuse_lost_sign(lines, end, reach=len(lines))
    body = tuple(map(_signed, lines[at:end]))
    return (RawHunk(0, 0, "", body, Cue(tuple(anchors))) if body else None), end


def _starts_file(lines: Sequence[str], at: int) -> bool:
    starts = [line[:4] for line in lines[at : at + 3]]
    return len(starts) == 3 and starts[:2] == ["--- ", "+++ "] and starts[2].startswith("@@")


def _names_file(lines: Sequence[str], at: int) -> bool:
    """A change from "-- x" to "++ y" looks like a file header too, but does not name one file twice."""
    if not _starts_file(lines, at):
        return False
    old, new = strip_prefixes(name_in_marker(lines[at]), name_in_marker(lines[at + 1]))
    return old is None or new is None or old == new


def _refuse_lost_sign(lines: Sequence[str], end: int, reach: int) -> None:
    """Context that lost its leading space would otherwise cut the hunk short without a word."""
    stray = None
    for at in range(end, min(end + reach, len(lines))):
        if lines[at].startswith(("@@", "diff ", "```")) or _starts_file(lines, at):
            return
        if stray and _CHANGE.match(lines[at]):
            raise PatchError(f"Line {stray} of the patch is in a hunk but starts with no ' ', '+' or '-'.")
        if not stray and not _fits_in_hunk(lines[at]):
            stray = at + 1


def _counted_end(lines: Sequence[str], at: int, old: int, new: int) -> int | None:
    while old > 0 or new > 0:
        if at == len(lines) or not _fits_in_hunk(lines[at]) or _names_file(lines, at):
            return None
        on_old, on_new = _count([_signed(lines[at])])
        old, new, at = old - on_old, new - on_new, at + 1
    if old or new:
        return None
    return at + 1 if at < len(lines) and lines[at].startswith("\\") else at


def _goes_on(lines: Sequence[str], end: int) -> bool:
    """Whether more of the hunk follows its counted end, as opposed to prose or a mail's signature."""
    rest = [line.rstrip("\r") for line in lines[end : _apparent_end(lines, end)]]
    if rest[:1] == [""] and all(re.match(r"$|- \S|---$|  ", line) for line in rest):
        return False
    return any(line.strip() for line in rest) and rest != ["-- "]


def _apparent_end(lines: Sequence[str], start: int) -> int:
    end = start
    while end < len(lines) and _fits_in_hunk(lines[end]) and not _starts_file(lines, end):
        end += 1
    while end > start and lines[end - 1] in _BLANK:
        end -= 1
    return end


def _fits_in_hunk(line: str) -> bool:
    return line in _BLANK or line.startswith(_SIGNS)


def _signed(line: str) -> str:
    if line.startswith("\\"):
        return NO_NEWLINE
    # Editors and mailers strip the space from an empty line of context.
    return f" {line}" if line in _BLANK else line


def _count(lines: Iterable[str]) -> tuple[int, int]:
    signs = [line[0] for line in lines]
    kept = signs.count(" ")
    return kept + signs.count("-"), kept + signs.count("+")


def _span(start: int, length: int) -> str:
    return str(start) if length == 1 else f"{start},{length}"
