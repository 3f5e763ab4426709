"""CSV as spreadsheets save it. A row's line is its number in the spreadsheet."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from typing import TextIO

from curation.sources.record import InvalidRow, Record, over, plain_key
from grading.core import limits
from grading.core.data_files import UnreadableFile
from grading.core.encodings import STRAY_BYTE, misfit

_SEPARATORS = ",;\t|"
# Room for a title, notes and Excel's `sep=;` above the header.
_HEAD = 1 << 14
_LONGEST_FIELD = 2**31 - 1
# Where Excel cuts a cell: as it holds one, and as it saves one.
_CUT_AT = (32_767, 32_759)
_PATCHES = {"patch", "testpatch", "goldpatch", "fixpatch", "bugpatch"}
_READ_WHOLE = _PATCHES | {"problemstatement", "issuetext", "requirements", "interface"}
# What git ends with "\n" even in a patch to a CRLF file.
_GITS_LINE_END = re.compile(r"(?:^|[\r\n])\+\+\+ [^\r\n]*(\r*\n|\r)")


def read(text: TextIO, column: str) -> Iterator[tuple[int, object]] | None:
    """None without a header, which is the first line that has `column` among others."""
    for above, line in enumerate(re.split(r"\r\n|\r|\n", text.read(_HEAD))):
        for separator in _SEPARATORS:
            names = [plain_key(cell.strip().strip("\"'")) for cell in line.split(separator)]
            if plain_key(column) in names and len(names) > 1:
                return _rows(text, separator, above, column)
    return None


def _rows(text: TextIO, separator: str, lines_above: int, column: str) -> Iterator[tuple[int, object]]:
    csv.field_size_limit(_LONGEST_FIELD)
    text.seek(0)
    for _ in range(lines_above):
        text.readline()
    table = _table(text, separator)
    number, empty = lines_above, 0
    try:
        if not (header := next(table)):
            raise UnreadableFile(limits.ROW.refusal("The header"))
        _check_header(header)
        number += 1
        for cells in table:
            number += 1
            if cells is None:
                yield number, over(limits.ROW)
            elif any(map(STRAY_BYTE.search, cells)):
                yield number, InvalidRow(misfit("The row", text.encoding))
            elif any(map(str.strip, cells)) and cells != header:
                yield number, _row(header, cells, column)
            elif (empty := empty + 1) > limits.EMPTY_ROWS.most:
                raise UnreadableFile(limits.EMPTY_ROWS.refusal("The file"))
    except csv.Error as error:
        raise UnreadableFile(f"The CSV is damaged or cut short in row {number + 1}: {error}.") from None


def _table(text: TextIO, separator: str) -> Iterator[list[str] | None]:
    """None stands for a row past the limit."""
    while True:
        try:
            yield next(csv.reader(_row_lines(text), delimiter=separator, skipinitialspace=True, strict=True))
        except InvalidRow:
            yield None
        except StopIteration:
            return


def _row_lines(text: TextIO) -> Iterator[str]:
    """As many as the reader asks for. Past the limit, the row ends at the first line end outside quotes."""
    room, quotes = limits.ROW.most, 0
    while line := text.readline(room + 1):
        room, quotes = room - len(line), quotes + line.count('"')
        if room < 0:
            while line and (quotes % 2 or not line.endswith(("\r", "\n"))):
                line = text.readline(_HEAD)
                quotes += line.count('"')
            raise over(limits.ROW)
        yield line


def _check_header(header: list[str]) -> None:
    keys = Counter(filter(None, map(plain_key, header)))
    if repeated := next((name for name in header if keys[plain_key(name)] > 1), None):
        raise UnreadableFile(f"Two columns are named {repeated.strip()!r}; remove or rename one.")


def _row(header: list[str], cells: list[str], column: str) -> object:
    if any(map(str.strip, cells[len(header) :])):
        return InvalidRow(f"The row has {len(cells)} cells under {len(header)} columns; check its quotes.")
    # An empty cell is an absent field, so that one sheet can mix formats.
    row = {name: cell for name, cell in zip(header, cells, strict=False) if cell.strip()}
    for name, cell in row.items():
        if len(cell) in _CUT_AT and plain_key(name) in _READ_WHOLE:
            return InvalidRow(f"{name} was cut at a spreadsheet's limit for a cell; use the original file.")
        if plain_key(name) in _PATCHES:
            row[name] = _restored(cell)
    if len(cells) < len(header) and not Record(row).has(column):
        return InvalidRow(f"The row has only {len(cells)} of {len(header)} cells; check its quotes.")
    return row


def _restored(patch: str) -> str:
    """Undoes a change of all line ends, and the apostrophe that keeps "---" from being a formula."""
    patch = patch.removeprefix("'")
    found = _GITS_LINE_END.search(patch)
    return patch.replace(found[1], "\n") if found else patch
