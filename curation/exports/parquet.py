"""Parquet copies of tasks.jsonl and gold.jsonl, with stated types, so that an empty list has one too."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any

from curation.exports.manifest import GOLD, GOLD_PARQUET, TASKS, TASKS_PARQUET
from grading.patches.encoding import as_unicode

# The JSON that makes one row group, and so about the most that is held in memory.
GROUP_BYTES = 2 << 20


class ColumnType(Enum):
    TEXT = auto()
    TEXTS = auto()
    FILES = auto()


@dataclass(frozen=True)
class Table:
    # Its name for `datasets.load_dataset`.
    name: str
    source: str
    file: str
    columns: Mapping[str, ColumnType]


_TASK_COLUMNS = {
    **dict.fromkeys(
        ("id", "language", "source", "origin", "repo", "base_commit", "issue_text"), ColumnType.TEXT
    ),
    "context_files": ColumnType.FILES,
    "buggy_files": ColumnType.TEXTS,
    "test_files": ColumnType.FILES,
    "test_cmds": ColumnType.TEXTS,
}
_GOLD_COLUMNS = {
    "id": ColumnType.TEXT,
    **dict.fromkeys(("env_setup_cmds", "fail_to_pass", "pass_to_pass"), ColumnType.TEXTS),
    "gold_patch": ColumnType.TEXT,
}
# The public one comes first: `datasets` needs the first one's file, whichever is asked for.
TABLES = (
    Table("tasks", TASKS, TASKS_PARQUET, _TASK_COLUMNS),
    Table("gold", GOLD, GOLD_PARQUET, _GOLD_COLUMNS),
)


def write_parquet(folder: Path, table: Table) -> list[str]:
    """Returns the ids of the rows in which a byte that is not UTF-8 had to become U+FFFD."""
    # Imported late: Arrow is slow to load, and every command imports this package.
    import pyarrow
    import pyarrow.parquet

    schema, inexact = _schema(table), list[str]()
    with (folder / table.file).open("xb") as file:
        with pyarrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:
            for rows in _groups(folder / table.source):
                valid = [_as_unicode(row) for row in rows]
                inexact += [row["id"] for row, written in zip(rows, valid, strict=True) if row != written]
                writer.write_table(pyarrow.Table.from_pylist(valid, schema))
        file.flush()
        os.fsync(file.fileno())
    return inexact


def _schema(table: Table) -> Any:
    from pyarrow import list_, schema, string, struct

    types = {
        ColumnType.TEXT: string(),
        ColumnType.TEXTS: list_(string()),
        ColumnType.FILES: list_(struct([("path", string()), ("content", string())])),
    }
    return schema([(name, types[column]) for name, column in table.columns.items()])


def _groups(path: Path) -> Iterator[list[dict[str, Any]]]:
    with path.open("rb") as file:
        while lines := file.readlines(GROUP_BYTES):
            yield [json.loads(line) for line in lines]


def _as_unicode(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_unicode(member) for key, member in value.items()}
    if isinstance(value, list):
        return [_as_unicode(member) for member in value]
    return as_unicode(value)
