"""A file that repeats a stored row can bring the date that the row lacks."""

from collections.abc import Mapping

from curation.models import Row
from curation.sources.candidate import Candidate
from grading.core.dates import DatedBy


def fill_dates(repeats: Mapping[str, Candidate]) -> None:
    """`repeats` is keyed by the id of the row that each repeats. A commit's date gives way to created_at."""
    dated = {row_id: candidate for row_id, candidate in repeats.items() if candidate.date}
    lacking = Row.objects.filter(pk__in=dated).exclude(dated_by=DatedBy.CREATED_AT)
    filled = []
    for row in lacking.only("upstream_id", "dated_at", "dated_by"):
        offered = dated[row.pk]
        # Under another id it may be a backport, which is later than the fix.
        is_same = offered.upstream_id.lower() in (row.upstream_id.lower(), row.pk)
        if is_same and offered.date and (not row.date or offered.date.by is DatedBy.CREATED_AT):
            row.date = offered.date
            filled.append(row)
    Row.objects.bulk_update(filled, ["dated_at", "dated_by"])
