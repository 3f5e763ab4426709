"""Splits a file into rows, going by its content and never by its name."""

from collections.abc import Callable, Iterator
from io import TextIOWrapper
from pathlib import Path

from curation.sources.containers import json_rows, parquet, release, spreadsheet
from grading.core.data_files import as_text, head_of, open_unpacked
from grading.core.encodings import usual_name


def read_entries(
    path: Path,
    encoding: str = "",
    on_encoding: Callable[[str], None] = lambda name: None,
    column: str = "repo",
) -> Iterator[tuple[int, object]]:
    """Yield each row's line and decoded value. An InvalidRow stands for one that could not be decoded.

    `on_encoding` is told which encoding a text file is read in, whether given or detected.
    `column` is one that every row has, by which a spreadsheet's header is found.
    """
    if path.is_dir():
        yield from release.read_folder(path)
        return
    with open_unpacked(path) as file:
        if head_of(file).startswith(release.ZIP_MAGIC):
            yield from release.read_zip(file)
            return
        if head_of(file).startswith(parquet.MAGIC):
            yield from parquet.read(file)
            return
        with as_text(file, encoding) as text:
            on_encoding(usual_name(text.encoding))
            yield from _read_text(text, column)


def _read_text(text: TextIOWrapper, column: str) -> Iterator[tuple[int, object]]:
    opens_json = text.read(4096).lstrip().startswith(("{", "["))
    text.seek(0)
    if not opens_json and (rows := spreadsheet.read(text, column)):
        return rows
    text.seek(0)
    return json_rows.read(text, column)
