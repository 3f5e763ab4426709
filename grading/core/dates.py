"""A row's date, and the many ways in which files write one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from email.utils import parsedate_to_datetime
from enum import StrEnum

_EPOCH = datetime.fromtimestamp(0, UTC)
# Outside these lie only stand-ins for "unknown", such as 0. Within them, a number's size tells its unit.
_YEARS = range(1980, 2100)
_UNITS_IN_A_SECOND = (1, 10**3, 10**6, 10**9)


class DatedBy(StrEnum):
    # As the row's dataset states it, or when its pull request was opened.
    CREATED_AT = "created_at"
    COMMIT = "commit"


@dataclass(frozen=True)
class RowDate:
    at: datetime
    by: DatedBy


def row_date(value: object, by: DatedBy) -> RowDate | None:
    return RowDate(at, by) if (at := read_time(value)) else None


def read_time(value: object) -> datetime | None:
    """In UTC, which a time without a zone is taken to be in, and to the second. None if it is unreadable."""
    for reading in _readings(value):
        if reading.year in _YEARS:
            return reading.replace(tzinfo=reading.tzinfo or UTC, microsecond=0).astimezone(UTC)
    return None


def write_time(at: datetime) -> str:
    """As GitHub and SWE-bench write it."""
    return f"{at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def _readings(value: object) -> Iterator[datetime]:
    """Never 3/4/2021, which is a day in March to some and in April to others."""
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if not isinstance(value, str | int | float | date):
        return
    text = str(value).strip()
    with suppress(ValueError):
        yield datetime.fromisoformat(text.upper().removesuffix("UTC").rstrip().replace("/", "-"))
    for units in _UNITS_IN_A_SECOND:
        with suppress(ValueError, OverflowError):
            yield _EPOCH + timedelta(seconds=float(text) / units)
    with suppress(ValueError, OverflowError, IndexError):
        yield parsedate_to_datetime(text)
