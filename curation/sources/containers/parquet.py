"""Parquet, a row at a time."""

from collections.abc import Iterator
from typing import Any, BinaryIO

from curation.sources.record import over
from grading.core import limits
from grading.core.data_files import UnreadableFile

MAGIC = b"PAR1"
# Without a buffer, Arrow reads a row group's whole column, and a file may be one group.
_BUFFER = 1 << 16


def read(file: BinaryIO) -> Iterator[tuple[int, object]]:
    # Imported late: Arrow is slow to load, and every command imports this package.
    import pyarrow
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=_BUFFER, pre_buffer=False)
        yield from enumerate(_rows(table), start=1)
    except UnreadableFile:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        detail = " ".join(str(error).split())
        raise UnreadableFile(f"The Parquet file is damaged or cut short: {detail}") from None


def _rows(table: Any) -> Iterator[object]:
    groups = range(table.num_row_groups)
    _check_size(sum(table.metadata.row_group(group).total_byte_size for group in groups))
    # The stated size counts a repeated value once.
    unpacked = 0
    for group in groups:
        for row in table.iter_batches(1, row_groups=[group], use_threads=False):
            size = row.nbytes
            unpacked += size
            _check_size(unpacked)
            yield over(limits.ROW) if size > limits.ROW.most else _fields(row)


def _fields(row: Any) -> dict[str, object]:
    """A time stays the number that it is stored as: Python cannot hold every one that Arrow can."""
    from pyarrow.types import is_temporal, is_timestamp

    fields = {}
    for name, (cell,) in zip(row.schema.names, row.columns, strict=True):
        try:
            fields[name] = cell.value if is_timestamp(cell.type) else cell.as_py()
        except (ValueError, OverflowError):
            if not is_temporal(cell.type):
                raise
    return fields


def _check_size(unpacked: int) -> None:
    if unpacked > limits.UNPACKED.most:
        raise UnreadableFile(limits.UNPACKED.refusal("The Parquet file's content"))
