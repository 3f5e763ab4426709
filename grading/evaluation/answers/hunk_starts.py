"""Settles where hunks without line numbers go: by their text, the text after "@@", and their order."""

from collections.abc import Sequence

from grading.evaluation.answers.line_search import likely_starts
from grading.patches import PatchError
from grading.patches.hunks import RawHunk


def hunk_name(path: str, index: int) -> str:
    return f"Hunk {index + 1} for {path!r}"


def find_starts(path: str, lines: list[str], hunks: Sequence[RawHunk]) -> list[int]:
    """The index of each hunk's first line. Raises PatchError unless each has exactly one."""
    options: list[list[int]] = []
    after = 0
    for index, hunk in enumerate(hunks):
        options.append(_options(hunk_name(path, index), hunk, lines, after))
        after = options[-1][0] + len(hunk.old_lines)
    # A hunk must also leave room for the next, unless that one is out of order.
    for index in reversed(range(len(hunks) - 1)):
        latest = options[index + 1][-1] - len(hunks[index].old_lines)
        options[index] = [start for start in options[index] if start <= latest] or options[index]
    for index, (hunk, starts) in enumerate(zip(hunks, options, strict=True)):
        if len(starts) > 1:
            raise PatchError(
                f"{hunk_name(path, index)} is not unique: {_quote(hunk)} fits {len(starts)} places."
            )
    return [start for (start,) in options]


def _options(name: str, hunk: RawHunk, lines: list[str], after: int) -> list[int]:
    """The matches from `after` on that its anchors allow; or else, out of order, the only one."""
    old, cue = hunk.old_lines, hunk.cue
    if not old:
        if not lines or (cue and cue.at_end):
            return [len(lines)]
        if cue or hunk.old_start > len(lines):
            raise PatchError(f"{name} has neither a line number nor context to place it by.")
        return [hunk.old_start]
    if not (anywhere := likely_starts(old, lines)):
        raise PatchError(f"{name} is not found: the file lacks {_quote(hunk)}.")
    if not cue:
        return [min(anywhere, key=lambda start: abs(start + 1 - hunk.old_start))]
    anchors = _anchor_lines(cue.anchors, lines)
    first = max(after, len(lines) - len(old)) if cue.at_end else after
    if found := _matches(old, lines, anchors, first):
        return found
    for found in (_matches(old, lines, anchors, 0), anywhere):
        if len(found) == 1:
            return found
    raise PatchError(
        f"{name} is not unique: {_quote(hunk)} occurs {len(anywhere)} times, but not where stated."
    )


def _matches(old: list[str], lines: list[str], anchors: list[int], first: int) -> list[int]:
    """Those inside an anchor's block. An anchor may head no block, and then means the next match."""
    if not anchors:
        return likely_starts(old, lines, range(first, len(lines)))
    found = set(likely_starts(old, lines, range(anchors[0], len(lines))))
    blocks = (_block(lines, at) for at in anchors)
    if inside := {start for block in blocks for start in block if start in found}:
        return sorted(start for start in inside if start >= first)
    following = (
        next((start for start in sorted(found) if start > at and start >= first), None) for at in anchors
    )
    return sorted({start for start in following if start is not None})


def _anchor_lines(anchors: Sequence[str], lines: list[str]) -> list[int]:
    """The lines that the last anchor may name. Models cut anchors short, and make some up."""
    found: list[int] = []
    for anchor in anchors:
        starting = [at for at, line in enumerate(lines) if line.strip().startswith(anchor.strip())]
        whole = [at for at in starting if lines[at].strip() == anchor.strip()]
        found = _under(found, whole, lines) or _under(found, starting, lines) or found
    return found


def _under(outer: list[int], named: list[int], lines: list[str]) -> list[int]:
    if not outer:
        return named
    blocks = [_block(lines, at)[1:] for at in outer]
    inside = [at for at in named if any(at in block for block in blocks)]
    return inside or [at for at in named if at > outer[0]]


def _block(lines: list[str], head: int) -> range:
    """The line and those indented under it. A bracket or a comment at its own depth does not end them."""
    depth = _depth(lines[head])
    for at in range(head + 1, len(lines)):
        text = lines[at].strip()
        if text and _depth(lines[at]) <= depth and not text.startswith((")", "]", "{", "}", "#", "//")):
            return range(head, at)
    return range(head, len(lines))


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _quote(hunk: RawHunk) -> str:
    return f"the text that starts {next(filter(None, map(str.strip, hunk.old_lines)), '')[:60]!r}"
