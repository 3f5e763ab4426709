"""A decision is about what a row says, so it comes back whenever the row says that again."""

from curation.actions.history import record
from curation.actions.review.standing_decisions import apply_decisions, standing_decisions
from curation.models import Event, Revision, Row, State


def earlier_alike(row: Row, revision: Revision) -> Revision | None:
    """Earlier versions of PatchBench left decisions on several revisions that are alike. The last counts."""
    contents = revision.contents(row.measurement)
    alike = [each for each in row.revisions.reverse() if each.contents(row.measurement) == contents]
    decided = (each for each in alike if each.decisions.standing().exists())
    return next(decided, alike[0] if alike else None)


def bring_decisions_back(row: Row, earlier: Revision, revision: Revision) -> None:
    """They move, so that no count sees them twice. It saves the row."""
    earlier.decisions.update(revision=revision)
    apply_decisions(row)
    if row.state == State.REVIEW:
        return
    kind = Event.Kind.ACCEPTED if row.state == State.APPROVED else Event.Kind.REJECTED
    record(
        row,
        None,
        kind,
        f"Revision {revision.number} is the same as {earlier.number}, so it is {row.state} again.",
    )
    if row.awaits_second:
        _note_informed(row, revision)
    else:
        Row.objects.filter(pk=row.pk).update(claimed_by=None, claimed_until=None)


def _note_informed(row: Row, revision: Revision) -> None:
    """A decided revision in between showed the whole history: to those who decided, and to who left it."""
    between = list(row.decisions.exclude(revision=revision).select_related("user", "revision"))
    informed = {each.user for each in between}
    if any(each.revision.number == revision.number - 1 for each in between):
        informed.add(revision.author)
    for user in informed - {None, *(each.user for each in standing_decisions(row))}:
        record(row, user, Event.Kind.REVEALED, "Was shown the first review.")
