"""A list of rows' ids, as it is typed, pasted, saved from a spreadsheet or printed by a command."""

import csv
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path

from grading.core import limits
from grading.core.data_files import open_unpacked, whole_text

# The keys and headings under which an id stands, best first.
KEYS = ("id", "row_id", "instance_id", "upstream_id")
_SEPARATORS = ",;\t"
# Files joined with `cat` keep their byte-order marks, and text from a page may hold zero-width spaces.
_INVISIBLE = re.compile("[\ufeff\u200b]")
# Text copied from a chat or a page of Markdown.
_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)
# Within a word, # is part of the id, as in owner/name#12.
_COMMENT = re.compile(r"(?:^|(?<=\s))(?:#|//).*")
_PADDING = re.compile(rf"(?:[\s,]|{_COMMENT.pattern})*+")


def read_id_file(path: Path) -> list[str]:
    with open_unpacked(path, limits.UPLOAD) as file:
        return read_ids(whole_text(file))


def read_ids(text: str) -> list[str]:
    """Raises ValueError, also for an empty list, which must not pass for no list at all."""
    text = _FENCE.sub("", re.sub(r"\r\n?", "\n", _INVISIBLE.sub("", text)))
    found = _from_json(text) if text.startswith(("{", "["), _past_padding(text, 0)) else _from_lines(text)
    if not (ids := list(dict.fromkeys(filter(None, found)))):
        raise ValueError("The list holds no id.")
    return ids


def _past_padding(text: str, at: int) -> int:
    return padding.end() if (padding := _PADDING.match(text, at)) else at


def _from_json(text: str) -> Iterator[str]:
    decoder, at = json.JSONDecoder(), 0

    def line() -> int:
        return text.count("\n", 0, at) + 1

    while (at := _past_padding(text, at)) < len(text):
        try:
            value, end = decoder.raw_decode(text, at)
        except (ValueError, RecursionError):
            raise ValueError(f"The JSON that starts at line {line()} is not valid.") from None
        for each in value if isinstance(value, list) else [value]:
            name = next(filter(None, map(each.get, KEYS)), None) if isinstance(each, dict) else each
            if not isinstance(name, str | int):
                raise ValueError(f"The JSON at line {line()} has none of the keys {', '.join(KEYS)}.")
            yield str(name).strip()
        at = end


def _from_lines(text: str) -> Iterator[str]:
    """Under a heading, only that column counts. Without one, every cell is an id."""
    lines = list(io.StringIO(text))
    for number, line in enumerate(lines):
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
            if (column := _id_column(line, separator)) is not None:
                # What stands above a table is its title, but above a lone heading it may be more ids.
                if separator not in line:
                    return _every_cell(lines)
                return _column(lines[number + 1 :], separator, column)
    return _every_cell(lines)


def _id_column(line: str, separator: str) -> int | None:
    headings = [_as_key(cell) for cell in _COMMENT.sub("", line).split(separator)]
    return next((headings.index(key) for key in KEYS if key in headings), None)


def _column(lines: list[str], separator: str, column: int) -> Iterator[str]:
    table = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in table:
            name = _bare(cells[column]) if column < len(cells) else ""
            # A cell before the id, such as a title, may itself start with #.
            comment = cells and _COMMENT.match(cells[0]) and not (column and name)
            if comment or not "".join(cells).strip() or _as_key(name) in KEYS:
                continue
            if not name:
                raise ValueError(f"Line {table.line_num} below the headings has no id.")
            yield name
    except csv.Error as error:
        raise ValueError(f"Line {table.line_num} below the headings cannot be read: {error}.") from None


def _every_cell(lines: list[str]) -> Iterator[str]:
    for line in lines:
        cells = re.split(f"[{_SEPARATORS}]", _COMMENT.sub("", line))
        yield from (_bare(cell) for cell in cells if _as_key(cell) not in KEYS)


def _bare(cell: str) -> str:
    return cell.strip().strip("\"'`“”").strip()


def _as_key(cell: str) -> str:
    return re.sub("[ -]", "_", _bare(cell).lower()).removesuffix("s")
