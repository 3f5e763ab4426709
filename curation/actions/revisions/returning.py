"""A decision is about what a row says, so it comes back whenever the row says that again."""

from curation.actions.history import record
from curation.actions.review.standing_decisions import apply_decisions, drawn_for_second, standing_decisions
from curation.models import Cause, Choice, Decision, Event, Revision, Row, State


def earlier_alike(row: Row, revision: Revision) -> Revision | None:
    """Earlier versions of PatchBench left decisions on several revisions that are alike. The last counts."""
    contents = revision.contents(row.measurement)
    alike = [each for each in row.revisions.reverse() if each.contents(row.measurement) == contents]
    decided = (each for each in alike if each.decisions.standing().exists())
    return next(decided, alike[0] if alike else None)


def unanswered_rejection(row: Row, revision: Revision) -> Revision | None:
    """The revision with a rejection that was hidden from the editor, and that the edit cannot have met."""
    if not drawn_for_second(row):
        return None
    shown = row.events.filter(kind=Event.Kind.REVEALED, actor__is_superuser=True)
    informed_admins = set(shown.values_list("actor", flat=True))
    for rejection in row.decisions.reviews().filter(choice=Choice.REJECT).select_related("revision"):
        rejected = rejection.revision
        editors = {each.author_id for each in (*row.revisions.filter(number__gt=rejected.number), revision)}
        informed = {rejection.user_id, *informed_admins}
        hidden = rejected.decisions.standing().count() == 1 and editors.isdisjoint(informed)
        if hidden and _concern(rejection, rejected) == _concern(rejection, revision):
            return rejected
    return None


def _concern(rejection: Decision, revision: Revision) -> object:
    """The part of a revision that a rejection finds fault with. No edit makes a row a bug fix."""
    *texts, context = revision.contents(revision.row.measurement)
    return {Cause.NOT_A_BUG.value: None, Cause.CONTEXT.value: context}.get(rejection.cause, texts)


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
        f"The decision on revision {earlier.number} holds for revision {revision.number}: {row.state}.",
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
