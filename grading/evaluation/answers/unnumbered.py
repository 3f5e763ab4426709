"""Makes the edits of hunks that state no line numbers, and writes them as hunks that do."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from grading.evaluation.answers.line_search import likely_starts
from grading.patches import PatchError
from grading.patches.hunks import NO_NEWLINE, RawHunk


def edit_lines(path: str, lines: list[str], hunks: Sequence[RawHunk]) -> tuple[list[str], list[int]]:
    """The edited lines, and the index at which each hunk was found. Raises PatchError."""
    ending = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
    if hunks[0].cue and hunks[0].cue.whole_file:
        return [line[1:] + ending for line in hunks[0].lines], []
    ends_in_newline = not lines or lines[-1].endswith("\n")
    # What is added before each line, and after the last. Context stays as the file has it.
    added: list[list[str]] = [[] for _ in range(len(lines) + 1)]
    removed: set[int] = set()
    starts, at = [], 0
    for number, hunk in enumerate(hunks, start=1):
        name = f"Hunk {number} for {path!r}"
        starts.append(at := _start(name, hunk, lines, at))
        for before, line in zip(("", *hunk.lines), hunk.lines, strict=False):
            if line[0] == "\\":
                ends_in_newline = before.startswith("-") if at == len(lines) else ends_in_newline
            elif line[0] == "+":
                added[at].append(line[1:].removesuffix("\r") + ending)
            elif at in removed and line[0] == "-":
                raise PatchError(f"{name} changes a line that an earlier hunk changed.")
            else:
                removed.update([at] if line[0] == "-" else [])
                at += 1
    edited = added[0]
    for at, line in enumerate(lines):
        if at not in removed:
            edited.append(line if line.endswith("\n") else line + ending)
        edited += added[at + 1]
    if edited and not ends_in_newline:
        edited[-1] = edited[-1].removesuffix(ending)
    return edited, starts


def _start(name: str, hunk: RawHunk, lines: list[str], after: int) -> int:
    """The first match after the hunk before and after the anchors, or else the only one in the file."""
    old, cue = hunk.old_lines, hunk.cue
    if not old:
        if not lines or (cue and cue.at_end):
            return len(lines)
        if cue or hunk.old_start > len(lines):
            raise PatchError(f"{name} has neither a line number nor context to place it by.")
        return hunk.old_start
    anywhere = likely_starts(old, lines)
    if not cue and anywhere:
        return min(anywhere, key=lambda start: abs(start + 1 - hunk.old_start))
    for anchor in cue.anchors if cue else ():
        after = _after_anchor(anchor, lines, after)
    if cue and cue.at_end:
        after = max(after, len(lines) - len(old))
    if found := likely_starts(old, lines, range(after, len(lines))):
        return found[0]
    if len(anywhere) == 1:
        return anywhere[0]
    quote = f"the text that starts {next(filter(None, map(str.strip, old)), '')[:60]!r}"
    if anywhere:
        raise PatchError(f"{name} is not unique: {quote} occurs {len(anywhere)} times, but not where stated.")
    raise PatchError(f"{name} is not found: the file lacks {quote}.")


def _after_anchor(anchor: str, lines: list[str], after: int) -> int:
    """Models cut an anchor short, and repeat it for each hunk of one function."""
    found = likely_starts([anchor], lines, range(after, len(lines)))
    found = found or [at for at, line in enumerate(lines) if line.strip().startswith(anchor.strip())]
    if later := [at for at in found if at >= after]:
        return later[0] + 1
    return after if found else len(lines)


def hunks_between(old: list[str], new: list[str]) -> tuple[RawHunk, ...]:
    hunks = []
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes():
        body: list[str] = []
        for kind, first, last, new_first, new_last in group:
            if kind == "equal":
                body += _signed(" ", old[first:last])
            else:
                body += (*_signed("-", old[first:last]), *_signed("+", new[new_first:new_last]))
        hunks.append(RawHunk(group[0][1] + bool(old), group[0][3] + bool(new), "", tuple(body)))
    return tuple(hunks)


def _signed(sign: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield sign + line.removesuffix("\n")
        if not line.endswith("\n"):
            yield NO_NEWLINE
