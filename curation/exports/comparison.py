"""What changed between two release folders. Only the lines that differ are parsed, two at a time."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from curation.errors import Refused
from grading.release.folder import ROW_FILES

_LEADING_ID = re.compile(rb'\{"id": "([\w.-]+)"')


class ByteRange(NamedTuple):
    """Where a row's line lies in one of a release's files, in bytes."""

    file: str
    start: int
    length: int


@dataclass(frozen=True)
class ChangedRow:
    id: str
    # Those of tasks.jsonl, then of gold.jsonl, then of provenance.jsonl.
    fields: tuple[str, ...]
    # Its lines that differ, each in the old release and in the new.
    spans: tuple[tuple[ByteRange, ByteRange], ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Comparison:
    """Rows are matched by id, and listed in their release's order."""

    added: tuple[str, ...]
    removed: tuple[str, ...]
    changed: tuple[ChangedRow, ...]
    unchanged: int


class _Line(NamedTuple):
    span: ByteRange
    digest: bytes


def compare_releases(old_folder: Path, new_folder: Path) -> Comparison:
    old, new = _index(old_folder), _index(new_folder)

    def compare_row(row_id: str) -> ChangedRow:
        pairs = ((old[row_id].get(name, line), line) for name, line in new[row_id].items())
        spans = tuple((was.span, now.span) for was, now in pairs if was.digest != now.digest)
        lines = ((_read(old_folder, was), _read(new_folder, now)) for was, now in spans)
        return ChangedRow(row_id, tuple(name for pair in lines for name in _differing(*pair)), spans)

    shared = [compare_row(key) for key in new if key in old]
    return Comparison(
        added=tuple(key for key in new if key not in old),
        removed=tuple(key for key in old if key not in new),
        changed=tuple(row for row in shared if row.fields),
        unchanged=sum(not row.fields for row in shared),
    )


def _differing(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """A field that the format gained between the two is no change to the row."""
    return [name for name, value in new.items() if old.get(name, value) != value]


def _index(folder: Path) -> dict[str, dict[str, _Line]]:
    """By row, and then by file."""
    rows: dict[str, dict[str, _Line]] = defaultdict(dict)
    for name in ROW_FILES:
        with _naming_damage(folder / name), (folder / name).open("rb", buffering=2**20) as file:
            start = 0
            for line in file:
                row_id = found[1].decode() if (found := _LEADING_ID.match(line)) else _parse(line)["id"]
                rows[row_id][name] = _Line(ByteRange(name, start, len(line)), hashlib.sha256(line).digest())
                start += len(line)
    return rows


def _read(folder: Path, span: ByteRange) -> dict[str, Any]:
    with _naming_damage(folder / span.file), (folder / span.file).open("rb") as file:
        file.seek(span.start)
        return _parse(file.read(span.length))


def _parse(line: bytes) -> dict[str, Any]:
    fields = json.loads(line)
    if not isinstance(fields, dict) or not isinstance(fields.get("id"), str):
        raise ValueError
    return fields


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refused(f"Cannot read {path}: {error.strerror or error}.") from error
    except (ValueError, RecursionError) as error:
        raise Refused(f"{path} is damaged; build the release again.") from error
