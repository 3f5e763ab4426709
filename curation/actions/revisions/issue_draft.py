"""Giving a row that has no issue text a generated one, which a person must still read."""

from django.contrib.auth.models import User
from django.db import transaction

from curation.actions.revisions.creation import open_revision, revise
from curation.errors import Refused
from curation.issue_drafts.markdown import screened_draft
from curation.models import Measurement, Revision
from curation.sources.candidate import TextKind


def drafted_issue_for(row_id: str) -> str:
    """Empty if no error was kept. It is most of the work, so call it before the database is locked."""
    measurement = Measurement.objects.filter(row=row_id).first()
    if measurement is None or not measurement.verification.failures:
        return ""
    # As published, so that the text cannot bring back what was redacted from a test.
    public = measurement.row.current_revision().published(measurement.verification)
    return screened_draft(public.failures, public.test_files, public.gold_patch, measurement.originals)


@transaction.atomic
def adopt_drafted_issue(
    actor: User, row_id: str, text: str, *, revision_seen: int, in_bulk: bool = False
) -> Revision:
    row, revision = open_revision(actor, row_id, revision_seen)
    if revision.issue_text.strip():
        raise Refused(f"{row} has an issue text already, which a drafted one would replace.")
    if not text:
        raise Refused(f"No error of {row}'s failing tests was kept, so write the issue by hand.")
    revision.issue_text, revision.text_kind, revision.in_bulk = text, TextKind.GENERATED, in_bulk
    return revise(row, revision, "Drafted the issue from the failing tests.")
