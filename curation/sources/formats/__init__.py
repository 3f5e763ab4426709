"""Row formats. Each is a module with `recognises` and `read`, and a line in FORMATS."""

from dataclasses import replace
from typing import Protocol

from curation.sources.formats import (
    multi_swe_bench,
    patchbench,
    predictions,
    release,
    swe_bench,
    swe_bench_pro,
    swe_polybench,
    swe_smith,
)
from curation.sources.parsed_row import ParsedRow
from curation.sources.record import InvalidRow, Record
from grading.core.dates import DatedBy, RowDate, row_date


class Format(Protocol):
    def recognises(self, record: Record) -> bool: ...

    def read(self, record: Record) -> ParsedRow: ...


# The first to recognise a row reads it. Many formats borrow SWE-bench's keys, so it comes last.
FORMATS: tuple[Format, ...] = (
    release,
    patchbench,
    predictions,
    multi_swe_bench,
    swe_bench_pro,
    swe_polybench,
    swe_smith,
    swe_bench,
)


def parse_row(record: Record) -> ParsedRow:
    for row_format in FORMATS:
        if row_format.recognises(record):
            return replace(row_format.read(record), date=_date(record))
    raise InvalidRow(
        "The row is in no known format: it needs repo, base_commit and a fix in patch or gold_patch."
    )


def _date(record: Record) -> RowDate | None:
    """Every format that has a date calls it created_at. Our own files say when it is only a commit's."""
    by = DatedBy.COMMIT if record.get("dated_by") == DatedBy.COMMIT else DatedBy.CREATED_AT
    return row_date(record.get("created_at"), by)
