"""Filling `{files}`, `{file}` and `{report}` into a shell command, so that every name stays text."""

import re
import shlex
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

FILES, FILE, REPORT = "{files}", "{file}", "{report}"
_TOKEN = re.compile(r"""\$\{\w+\}|\{(?:files?|report)\}|\\|\$\(|<<<|<<|(?<![^\s;])#|["'`()\n]""")
_CLOSERS = {"'": "'", '"': '"', "`": "`", "$(": ")", "(": ")", "#": "\n", "<<": ""}
# What can begin inside each. A here-document is taken to last to the end.
_OPENERS = {"'": (), "#": (), "<<": (), "`": (), '"': ("$(", "`")}
_BARE = ("", "$(", "(")


def placeholders(command: str) -> set[str]:
    return {found[0] for found, _ in _places(command)}


def placeholder_problems(command: str) -> Iterator[str]:
    if {FILES, FILE} <= placeholders(command):
        yield f"run_command may hold {FILES} or {FILE}, but not both."
    for written in re.findall(r"(?<![^\s=])\{\w+\}", command):
        meant = get_close_matches(written.lower(), (FILES, FILE, REPORT), n=1, cutoff=0.8)
        if meant and meant != [written]:
            yield f"run_command holds {written}, which is not filled in. Did you mean {meant[0]}?"
    for found, inside in _places(command):
        if inside not in _BARE and not (found[0] == REPORT and inside in "'\""):
            yield (
                f"In run_command, write {found[0]} outside quotes, backticks and here-documents; "
                "PatchBench quotes each name itself."
            )


def filled(command: str, files: Sequence[str], report: str) -> str:
    names = shlex.join(f"./{path}" if path.startswith("-") else path for path in files)
    for found, inside in reversed(list(_places(command))):
        text = shlex.quote(report) if found[0] == REPORT else names
        if inside not in _BARE and text != report:
            text = f"{inside}{text}{inside}"
        command = command[: found.start()] + text + command[found.end() :]
    return command


def _places(command: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each placeholder outside comments, with the quote or bracket that it lies in."""
    stack, position = [""], 0
    while found := _TOKEN.search(command, position):
        token, inside, position = found[0], stack[-1], found.end()
        if token in (FILES, FILE, REPORT):
            if inside != "#":
                yield found, inside
        elif token == "\\":
            position += inside not in ("'", "#")
        elif token == _CLOSERS.get(inside):
            stack.pop()
        elif token in _OPENERS.get(inside, _CLOSERS):
            stack.append(token)
