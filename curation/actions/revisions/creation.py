"""Every change to what a model sees is a new revision, which is screened and, if it is new, reviewed."""

from django.contrib.auth.models import User
from django.utils.text import capfirst

from curation.actions.history import record
from curation.actions.review.queue import rival
from curation.actions.revisions.returning import bring_decisions_back, earlier_alike, unanswered_rejection
from curation.actions.row_states import VERIFIED, current_row, move_row
from curation.actions.verification.job import screen_revision
from curation.errors import Refused
from curation.models import Event, Revision, Row, State
from grading.core.limits import ISSUE


class StaleEdit(Refused):
    """Someone else changed the row first."""


def open_revision(actor: User | None, row_id: str, revision_seen: int | None) -> tuple[Row, Revision]:
    """The row, with an unsaved copy of its revision, to change and hand to `revise`.

    No actor stands for the command line, which acts as an admin.
    """
    row = current_row(row_id)
    if row.state not in VERIFIED:
        raise Refused(f"{row} is {row.state}; only a verified row can be edited.")
    if revision_seen not in (None, row.revision_number):
        raise StaleEdit(f"{row} was edited after you opened it, so your change was not saved.")
    current = row.current_revision()
    if not _is_admin(actor) and (cause := _why_for_admins(current, str(row))):
        raise Refused(f"{cause}, so only an admin can edit it.")
    if holder := rival(actor, row):
        raise Refused(f"{holder} is reviewing {row} now, so your change was not saved.")
    return row, Revision(
        row=row,
        number=current.number + 1,
        issue_text=current.issue_text,
        text_kind=current.text_kind,
        issue_model=current.issue_model,
        redacted_tests=current.redacted_tests,
        context=current.context,
        author=actor,
    )


def _is_admin(actor: User | None) -> bool:
    return actor is None or actor.is_superuser


def _why_for_admins(revision: Revision, name: str) -> str:
    decisions = list(revision.decisions.standing())
    if any(each.final for each in decisions):
        return f"An admin has ruled on {name}"
    return f"{name} is disputed" if len({each.choice for each in decisions}) > 1 else ""


def check_length(issue_text: str) -> None:
    if len(issue_text) > ISSUE.most:
        raise Refused(f"{ISSUE.refusal('The text')} Shorten it in the editor.")


def revise(row: Row, revision: Revision, sentence: str) -> Revision:
    check_length(revision.issue_text)
    if revision.contents(row.measurement) == row.current_revision().contents(row.measurement):
        raise Refused("That changes nothing.")
    if earlier := earlier_alike(row, revision):
        # An admin moved the row on from there, and their ruling must not return without them.
        cause = _why_for_admins(earlier, f"revision {earlier.number}")
        if cause and not _is_admin(revision.author):
            raise Refused(f"{capfirst(cause)}, so only an admin can go back to it.")
        revision.credit_as(earlier)
        revision.context = earlier.context
    if not (earlier and earlier.decisions.standing().exists()):
        earlier = unanswered_rejection(row, revision) or earlier
    screen_revision(row, revision, row.measurement)
    row.revision_number, row.title, row.sentence = revision.number, revision.title, ""
    row.approved_by_rule = row.awaits_second = row.disputed = False
    move_row(row, State.REVIEW)
    outcome = f"The screen says {row.leak} for revision {revision.number}."
    record(row, revision.author, Event.Kind.EDITED, f"{sentence} {outcome}")
    if earlier:
        bring_decisions_back(row, earlier, revision)
    return revision
