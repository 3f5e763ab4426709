"""The rows in JSON Lines, or in JSON: a list, one row, rows keyed by id, columns, or several of these."""

import re
from collections.abc import Iterator
from io import TextIOWrapper
from itertools import islice

from curation.sources.record import InvalidRow, Record, over
from grading.core import limits
from grading.core.data_files import UnreadableFile
from grading.core.json_reader import BadValue, JsonReader, by_rows, pairs_of

_OPENS_LIST_OF_ROWS = re.compile(r"\s*\[\s*(\{|$)")
_LINES_TO_TRY = 100
_BY_COLUMNS = ' If pandas wrote the file by columns, write it with orient="records".'


def read(text: TextIOWrapper, column: str) -> Iterator[tuple[int, object]]:
    """In JSON Lines a broken line costs one row."""
    by_lines = _is_json_lines(text)
    reader = JsonReader(text, limits.ROW)
    if by_lines:
        return ((line, row) for line, _, value in reader.lines() for row in _rows_in(value))
    if not reader.peek():
        raise UnreadableFile("The file is empty.")
    if reader.peek() not in "[{":
        with_column = f"{'an' if column[0] in 'aeiou' else 'a'} {column} column"
        raise UnreadableFile(
            f"The file does not hold rows: it is not JSON Lines, JSON, Parquet, or CSV with {with_column}."
        )
    return enumerate(_documents(reader), start=1)


def _is_json_lines(text: TextIOWrapper) -> bool:
    """True if an early line is one whole row. The first may be the broken one."""
    if _OPENS_LIST_OF_ROWS.match(text.read(4096)):
        return False
    # Further down, an indented object is a part of a larger document.
    lines = enumerate(islice(JsonReader(text, limits.ROW).lines(), _LINES_TO_TRY))
    values = (value for number, (_, column, value) in lines if column == 1 or not number)
    return any(isinstance(value, dict) and len(_rows_in(value)) == 1 for value in values)


def _documents(reader: JsonReader) -> Iterator[object]:
    while opening := reader.peek():
        if opening == "[":
            for _ in reader.members():
                yield from _rows_in(reader.value_or_fault())
            continue
        try:
            yield from _rows_in(reader.value())
        except BadValue as fault:
            yield from _keyed_rows(reader, fault) if opening == "{" else _rows_in(reader.value_or_fault())


def _keyed_rows(reader: JsonReader, fault: BadValue) -> Iterator[object]:
    """An object that cannot be read whole holds rows if its first member is one. Otherwise it is the row."""
    for number, key in enumerate(reader.members()):
        is_object, row = reader.peek() == "{", reader.value_or_fault()
        if not number and not (is_object and (isinstance(row, BadValue) or _is_row(row))):
            reader.pass_over(depth=1)
            yield InvalidRow(fault.refusal("The row") + (_BY_COLUMNS if is_object else ""))
            return
        yield _row(row, key)


def _rows_in(value: object) -> list[object]:
    """The rows in one value: itself, or the members of an object keyed by id."""
    if isinstance(value, dict) and isinstance(Record(value).get("repo"), dict):
        value = by_rows(value)
    # One member that is a row is enough, since the others may be bad rows.
    if isinstance(value, dict) and not _is_row(value) and any(_is_row(row) for _, row in pairs_of(value)):
        return [_row(row, key) for key, row in pairs_of(value)]
    return [_row(value)]


def _is_row(value: object) -> bool:
    """Every format has `repo`."""
    return isinstance(value, dict) and Record(value).has("repo")


def _row(value: object, key: str = "") -> object:
    if isinstance(value, BadValue):
        return InvalidRow(value.refusal("The row"))
    if limits.is_too_deep(value):
        return over(limits.NESTING)
    if key and isinstance(value, dict) and not (Record(value).has("id") or Record(value).has("instance_id")):
        return value | {"instance_id": key}
    return value
