"""Reads OpenAI's apply_patch format, which stands between "*** Begin Patch" and "*** End Patch"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from grading.patches import PatchError, check_path
from grading.patches.encoding import encode
from grading.patches.hunks import Cue, RawHunk, anchor_in
from grading.patches.sections import Section

_BEGIN, _END, _END_OF_FILE, _MOVE = "*** Begin Patch", "*** End Patch", "*** End of File", "*** Move to:"
_FILE = re.compile(r"\*\*\* (Add|Update|Delete) File:(.*)")
_OTHER_FORM = r"diff --git |@@ -\d|<<<<<<< SEARCH"
_FIRST_FORM = re.compile(rf"^(?:( *\*\*\* Begin Patch[^\S\n]*$)|--- .*\n\+\+\+ |{_OTHER_FORM})", re.MULTILINE)


def has_envelope(answer: str) -> bool:
    """A diff or a block may edit a file that holds the marker, so the form that starts first counts."""
    return bool((first := _FIRST_FORM.search(answer)) and first[1])


def read_envelopes(answer: str) -> list[Section]:
    """Raises PatchError."""
    encode(answer)
    bodies = []
    lines = (line.removesuffix("\r") for line in answer.split("\n"))
    for line in lines:
        if line.strip() == _BEGIN:
            bodies.append(tuple(_body(lines, indent=line[: line.index("*")])))
        elif re.match(_OTHER_FORM, line) or _FILE.match(line):
            raise PatchError(f"The answer mixes {_BEGIN!r} with an edit outside it: {line[:60]!r}.")
    # An answer may end by stating its patch once more.
    sections = [_section(*file) for body in dict.fromkeys(bodies) for file in _files(body)]
    if not sections:
        raise PatchError(f"No file is named after {_BEGIN!r}.")
    return sections


def _body(lines: Iterator[str], indent: str) -> Iterator[str]:
    for line in lines:
        if (text := line.removeprefix(indent)).rstrip() == _END:
            return
        yield text
    raise PatchError(f"The patch does not end in {_END!r}; it may have been cut short.")


def _files(body: tuple[str, ...]) -> list[tuple[str, str, list[str]]]:
    files: list[tuple[str, str, list[str]]] = []
    for line in body:
        if header := _FILE.fullmatch(line):
            files.append((header[1], _path(header[2]), []))
        elif files:
            files[-1][2].append(line)
        elif line.strip():
            raise PatchError(f"{line[:60]!r} follows no '*** Add File:', 'Update File:' or 'Delete File:'.")
    return files


def _path(name: str) -> str:
    return check_path(name.strip().removeprefix("./"))


def _section(verb: str, path: str, lines: list[str]) -> Section:
    lines = _trimmed(lines)
    if verb == "Delete":
        _check_signs(path, lines, ("-",))
        return Section(path, None, (_hunk([], Cue(whole_file=True)),))
    if verb == "Add":
        added = [line or "+" for line in lines]
        _check_signs(path, added, ("+",))
        return Section(None, path, (_hunk(added, Cue(whole_file=True)),))
    new_path = _path(lines.pop(0).removeprefix(_MOVE)) if lines and lines[0].startswith(_MOVE) else path
    hunks = tuple(_hunks(path, lines))
    if not hunks and new_path == path:
        raise PatchError(f"The patch names {path!r} but has no hunk for it.")
    return Section(path, new_path, hunks)


def _hunks(path: str, lines: list[str]) -> Iterator[RawHunk]:
    cue = Cue()
    body: list[str] = []
    for line in (*lines, "@@"):
        at_end = line.rstrip() == _END_OF_FILE
        if not (at_end or line.startswith("@@")):
            body.append(line)
            continue
        if signed := [each or " " for each in _trimmed(body)]:
            _check_signs(path, signed, (" ", "+", "-", "\\"))
            # OpenAI's tool appends a hunk that has only added lines.
            appends = all(each[0] in "+\\" for each in signed)
            yield _hunk(signed, replace(cue, at_end=at_end or appends))
            cue = Cue()
        body = []
        if not at_end:
            cue = Cue((*cue.anchors, *anchor_in(line)))


def _hunk(lines: list[str], cue: Cue) -> RawHunk:
    return RawHunk(0, 0, "", tuple(lines), cue)


def _trimmed(lines: list[str]) -> list[str]:
    """Without the empty lines that only set one part off from the next."""
    text = "\n".join(lines).rstrip("\n")
    return text.split("\n") if text else []


def _check_signs(path: str, lines: list[str], signs: tuple[str, ...]) -> None:
    if stray := next((line for line in lines if line and not line.startswith(signs)), None):
        wanted = " or ".join(map(repr, signs[:3]))
        raise PatchError(f"The line {stray[:60]!r} for {path!r} does not start with {wanted}.")
