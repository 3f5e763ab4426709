"""Makes the edits of hunks that state no line numbers, and writes them as hunks that do."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from grading.evaluation.answers.hunk_starts import find_starts, hunk_name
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
    starts = find_starts(path, lines, hunks)
    for index, (hunk, at) in enumerate(zip(hunks, starts, strict=True)):
        for before, line in zip(("", *hunk.lines), hunk.lines, strict=False):
            if line[0] == "\\":
                ends_in_newline = before.startswith("-") if at == len(lines) else ends_in_newline
            elif line[0] == "+":
                added[at].append(line[1:].removesuffix("\r") + ending)
            elif at in removed and line[0] == "-":
                raise PatchError(f"{hunk_name(path, index)} changes a line that an earlier hunk changed.")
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
