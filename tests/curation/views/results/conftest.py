from datetime import UTC, datetime

import pytest

from curation.actions.releases.creation import export_to
from curation.models import Row, State
from grading.core.dates import DatedBy
from grading.core.task import Language
from tests.support.builders import make_row


@pytest.fixture
def release(db, tmp_path):
    """Three Python rows and a Go row. The first two are from March 2025, and the third from April."""
    for month, day in ((3, 1), (3, 31), (4, 1)):
        dated = {"dated_at": datetime(2025, month, day, tzinfo=UTC), "dated_by": next(iter(DatedBy))}
        Row.objects.filter(pk=make_row(State.APPROVED).pk).update(**dated)
    make_row(State.APPROVED, language=Language.GO)
    return export_to(None, tmp_path / "release")
