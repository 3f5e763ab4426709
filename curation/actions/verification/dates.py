"""A row that came with no date of its own takes its commit's."""

from curation.actions.verification.measurement import config_for
from curation.models import Row
from grading.core.dates import RowDate
from grading.workspace.git.commit_dates import dates_at_hand


def commit_date(row: Row, commit: str) -> RowDate | None:
    """It fetches nothing."""
    return dates_at_hand(row.repo, [commit], config_for(row)).get(commit)
