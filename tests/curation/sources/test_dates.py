import io
from datetime import UTC, datetime

import pyarrow
import pyarrow.parquet
import pytest

from curation.sources.reader import read_rows
from grading.core.dates import DatedBy, RowDate
from tests.curation.sources.rows import accepted, own, swe_bench, write

MOMENT = RowDate(datetime(2020, 12, 30, 3, 14, 33, tzinfo=UTC), DatedBy.CREATED_AT)


@pytest.mark.parametrize(
    "written",
    [
        "2020-12-30T03:14:33Z",
        "2020-12-30 03:14:33",
        "2020-12-30T03:14:33.701599",
        "2020-12-29T22:14:33-05:00",
        " 2020/12/30 03:14:33 UTC",
        "Wed, 30 Dec 2020 03:14:33 GMT",
        1609298073,
        1609298073000,
        1609298073000.0,
        "1609298073000",
        1609298073000000000,
    ],
)
def test_created_at_is_read_however_it_is_written(tmp_path, written):
    assert accepted(tmp_path, swe_bench(created_at=written)).date == MOMENT


@pytest.mark.parametrize(
    "written",
    ["", "NaT", "3/4/2021", "2021-02-30", "0001-01-01T00:00:00+05:00", 0, 2021, 10**400, 1e999, True, [], {}],
    ids=range(12),
)
def test_an_unreadable_date_loses_no_row(tmp_path, written):
    assert accepted(tmp_path, own(created_at=written, dated_by=[])).date is None


def test_parquet_times_are_read_even_if_python_cannot_hold_them(tmp_path):
    table = pyarrow.Table.from_pylist([swe_bench()] * 2)
    times = pyarrow.array([1609298073000000001, -1], pyarrow.timestamp("ns", "Asia/Tokyo"))
    days = pyarrow.array([2**31 - 1, 1], pyarrow.date32())
    table = table.append_column("created_at", times).append_column("merged", days)
    pyarrow.parquet.write_table(table, file := io.BytesIO())

    assert [row.date for row in read_rows(write(tmp_path, file.getvalue()))] == [MOMENT, None]
