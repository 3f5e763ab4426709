"""SEARCH/REPLACE blocks: reading them from an answer, and making their edits."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

from grading.evaluation.answers.line_search import starts_of
from grading.languages.syntax import split_lines
from grading.patches import PatchError, check_path

_SEARCH, _DIVIDER, _REPLACE = "<<<<<<< SEARCH", "=======", ">>>>>>> REPLACE"
_DECORATED = re.compile(r"(?:#+ )?\**(?:(?:fix|file|path):\** *)?[*`]*(?:\./)?(.*?)[*`:]*", re.IGNORECASE)
_PATH_LIKE = re.compile(r"\S*[./]\S*\w")
_LONGEST_PATH = 1024


@dataclass(frozen=True)
class Block:
    path: str
    # Whole lines, with their endings. An empty search creates the file.
    search: str
    replace: str


def has_blocks(answer: str) -> bool:
    return bool(re.search(rf"^{_SEARCH}[^\S\n]*$", answer, re.MULTILINE))


def read_blocks(answer: str, known_paths: Container[str] = ()) -> list[Block]:
    """A block with no path above it belongs to the file of the one before. Raises PatchError."""
    blocks: list[Block] = []
    above: list[str] = []
    lines = enumerate(split_lines(answer), start=1)
    for number, line in lines:
        if line.rstrip() == _SEARCH:
            search, replace = _sides(lines, number)
            path = _path(above, known_paths, is_new=not search) or (blocks[-1].path if blocks else "")
            if not path:
                raise PatchError(f"The block at line {number} of the answer has no path on a line above it.")
            blocks.append(Block(check_path(path), search, replace))
            above = []
        elif line.strip() in (_SEARCH, _REPLACE):
            raise PatchError(
                f"Line {number} of the answer belongs to a block that does not start {_SEARCH!r}."
            )
        elif line.startswith(("diff --git ", "@@ -")):
            raise PatchError(f"The answer mixes SEARCH/REPLACE blocks with a diff, at line {number}.")
        elif line.strip() and not line.startswith(("```", "~~~")):
            above.append(line.strip()[:_LONGEST_PATH])
    return blocks


def apply_blocks(content: str | None, blocks: Iterable[Block]) -> str:
    """One file's blocks, each applied to the result of the last. None is an absent file."""
    for number, block in enumerate(blocks, start=1):
        name = f"Block {number} for {block.path!r}"
        if block.search and content is None:
            raise PatchError(f"{name} searches a file that does not exist.")
        if not block.search and content:
            raise PatchError(f"{name} has an empty SEARCH, which creates a file, but the file exists.")
        content = _replaced(split_lines(content or ""), block, name) if block.search else block.replace
    return content or ""


def _path(above: list[str], known: Container[str], *, is_new: bool) -> str:
    """The nearest line that names a file, as opposed to prose."""
    for at in reversed(range(len(above))):
        name = above[at] if above[at] in known else _undecorated(above[at])
        # Such as Makefile, or a name with spaces.
        announced = at == len(above) - 1 and (above[at - 1 : at] == ["Fix:"] or (is_new and name.isalpha()))
        if name and (name in known or announced or _PATH_LIKE.fullmatch(name)):
            return name
    return ""


def _undecorated(line: str) -> str:
    match = _DECORATED.fullmatch(line)
    return match[1] if match else line


def _sides(lines: Iterator[tuple[int, str]], start: int) -> tuple[str, str]:
    body: list[str] = []
    for _, line in lines:
        if line.rstrip() == _SEARCH:
            break
        if line.rstrip() == _REPLACE:
            if not (splits := _splits(body)):
                raise PatchError(f"The block at line {start} of the answer has no {_DIVIDER!r} line.")
            return "".join(splits[0][0]), "".join(splits[0][1])
        body.append(line)
    raise PatchError(f"The block at line {start} of the answer does not end in {_REPLACE!r}.")


def _splits(body: list[str]) -> list[tuple[list[str], list[str]]]:
    return [(body[:at], body[at + 1 :]) for at, line in enumerate(body) if line.rstrip() == _DIVIDER]


def _replaced(lines: list[str], block: Block, name: str) -> str:
    # A heading's underline looks like the divider, so the longest search that the file holds is meant.
    readings = _splits([*split_lines(block.search), f"{_DIVIDER}\n", *split_lines(block.replace)])
    for search, replace in reversed(readings):
        if search and (found := starts_of(_bare(search), _bare(lines))):
            exact = [at for at in found if lines[at : at + len(search)] == search]
            if len(exact or found) > 1:
                raise PatchError(f"{name} is not unique: {_quote(block)} occurs {len(found)} times.")
            start = (exact or found)[0]
            end = start + len(search)
            new = "".join(replace) if exact else _with_endings(replace, search, lines, end)
            return "".join((*lines[:start], new, *lines[end:]))
    raise PatchError(f"{name} is not found: the file lacks {_quote(block)}.")


def _with_endings(replace: list[str], search: list[str], lines: list[str], end: int) -> str:
    """End lines as the file does there. A file with no last newline keeps having none."""
    ending = "\r\n" if lines[min(end - len(search), max(len(lines) - 2, 0))].endswith("\r\n") else "\n"
    text = "".join(line + ending for line in _bare(replace))
    return text if lines[end - 1].endswith("\n") else text.removesuffix(ending)


def _bare(lines: list[str]) -> list[str]:
    return [line.rstrip("\r\n") for line in lines]


def _quote(block: Block) -> str:
    first = block.search.strip().partition("\n")[0].strip()
    return f"the SEARCH text that starts {first[:60]!r}"
