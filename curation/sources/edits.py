"""A file of new issue texts, each with the id of its row."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from curation.sources.candidate import BadRow
from curation.sources.containers import read_entries
from curation.sources.containers.release import NoRelease
from curation.sources.record import InvalidRow, Record, kind_of
from grading.core.data_files import UnreadableFile


@dataclass(frozen=True)
class Edit:
    line: int
    # Our id or upstream's.
    name: str
    issue_text: str
    # The one that the text was made from, if the line says.
    revision: int | None


def read_edits(path: Path) -> Iterator[Edit | BadRow]:
    """Other fields are passed over, so a release's lines will do."""
    edit: Edit | BadRow | None = None
    for line, entry in _entries(path):
        try:
            edit = _edit(line, entry)
        except InvalidRow as error:
            edit = BadRow(line, "", str(error))
        yield edit
    if edit is None:
        raise UnreadableFile("The file holds no edits.")


def _entries(path: Path) -> Iterator[tuple[int, object]]:
    try:
        yield from read_entries(path, column="issue_text")
    except NoRelease:
        raise UnreadableFile(
            "This is a zip file or a workbook; save a sheet with the columns id and issue_text as CSV, "
            "or unpack it and use the file inside."
        ) from None


def _edit(line: int, entry: object) -> Edit:
    if isinstance(entry, InvalidRow):
        raise entry
    if not isinstance(entry, dict):
        raise InvalidRow(f"An edit must be a JSON object, not {kind_of(entry)}.")
    record = Record(entry)
    if not (name := record.label("id") or record.id or record.label("upstream_id")):
        raise InvalidRow("id is missing or empty.")
    return Edit(line, name, record.required_text("issue_text"), _revision(record))


def _revision(record: Record) -> int | None:
    if not (given := record.label("revision")):
        return None
    # A spreadsheet's column of numbers with gaps is often saved as 1.0.
    if not (number := re.fullmatch(r"([0-9]{1,9})(?:\.0+)?", given)):
        raise InvalidRow("revision must be a whole number, or left out.")
    return int(number[1])
