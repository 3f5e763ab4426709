"""Reviews, admins' rulings, and taking either back."""

from dataclasses import asdict

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from curation.actions.history import record
from curation.actions.review.blind_review import revealed_to
from curation.actions.review.queue import claim, rival
from curation.actions.review.standing_decisions import apply_decisions, standing_decisions, turns_taken
from curation.actions.review.unsent_notes import (
    NOTE_LIMIT,
    UNRATED,
    Ratings,
    clear_note,
    draft_of,
    hand_back_note,
)
from curation.actions.row_states import VERIFIED, current_row
from curation.errors import Refused
from curation.models import Cause, Choice, Decision, Event, Revision, Row, State, UnsentNote
from curation.screening.findings import Verdict
from curation.sources.checks import storable


@transaction.atomic
def review_row(
    actor: User,
    row_id: str,
    choice: Choice,
    *,
    revision_seen: int,
    reason: str = "",
    cause: str = "",
    ratings: Ratings = UNRATED,
    seconds: float | None = None,
) -> Decision:
    """A first or second review. Sending the same one again changes nothing."""
    row = current_row(row_id)
    review = _unsaved(actor, _seen(row, revision_seen), choice, reason, cause, ratings, seconds)
    if own := standing_decisions(row).filter(user=actor, final=False).first():
        if _same(own, review):
            return own
        raise Refused(f"You have already {own.choice}ed {row}. Undo that to decide again.")
    if row.state != State.REVIEW and not row.awaits_second:
        raise Refused(f"{row} is {row.state}, so it no longer waits for a review.")
    if holder := rival(actor, row):
        raise Refused(f"{holder} is reviewing {row} now.")
    if row.awaits_second and revealed_to(actor).contains(row):
        if not actor.is_superuser:
            raise Refused(f"You have seen the first review of {row}, so someone else must give the second.")
        review.final = True
    return _decide(row, review)


@transaction.atomic
def rule_on_row(
    actor: User | None,
    row_id: str,
    choice: Choice,
    *,
    revision_seen: int | None = None,
    turns_seen: int | None = None,
    reason: str = "",
    cause: str = "",
    ratings: Ratings = UNRATED,
    seconds: float | None = None,
) -> Decision:
    """An admin's final decision. Given `turns_seen`, it overturns only what the admin was shown."""
    row = current_row(row_id)
    if row.state not in VERIFIED:
        raise Refused(f"{row} is {row.state}; only a verified row can be accepted or rejected.")
    ruling = _unsaved(actor, _seen(row, revision_seen), choice, reason, cause, ratings, seconds)
    ruling.final = True
    latest = standing_decisions(row).last()
    if latest and _same(latest, ruling):
        return latest
    if turns_seen not in (None, turns_taken(row)):
        raise Refused(f"The decision on {row} changed after you opened it. Read it, then rule again.")
    return _decide(row, ruling)


@transaction.atomic
def undo_decision(actor: User, decision_id: int) -> Row:
    """Takes back one's own decision while nothing rests on it. Its note and ratings are unsent again."""
    decision = Decision.objects.filter(pk=decision_id, user=actor).first()
    if decision is None:
        raise Refused("You can undo only your own decisions.")
    row = current_row(decision.row_id)
    if decision.undone:
        return row
    if row.state not in VERIFIED:
        raise Refused(f"{row} is {row.state} now, so your decision cannot be undone.")
    if decision != standing_decisions(row).last():
        raise Refused(f"{row} was edited or decided again after your decision, so that cannot be undone.")
    if not undoable_by(actor).contains(decision):
        raise Refused(f"You have since seen the first review of {row}, so yours cannot be undone.")
    decision.undone = True
    decision.save()
    # Whoever holds the row came to give a second review, which is no longer wanted.
    row.claimed_by = row.claimed_until = None
    apply_decisions(row)
    record(row, actor, Event.Kind.UNDONE, f"Took back the decision to {decision.choice}.")
    hand_back_note(actor, decision)
    claim(actor, row.pk)
    return row


def undoable_by(user: User) -> QuerySet[Decision]:
    """Their decisions that nothing has followed, less second reviews whose first they have since seen."""
    beside = Decision.objects.standing().filter(revision=OuterRef("revision"))
    informed = Q(final=False, row__in=revealed_to(user)) & Exists(beside.filter(pk__lt=OuterRef("pk")))
    own = Decision.objects.standing().filter(user=user, revision__number=F("row__revision_number"))
    return own.exclude(Exists(beside.filter(pk__gt=OuterRef("pk")))).exclude(informed)


def _seen(row: Row, number: int | None) -> Revision:
    if number not in (None, row.revision_number):
        raise Refused(f"{row} was edited after you opened it. Read it again, then decide.")
    return row.current_revision()


def _unsaved(
    actor: User | None,
    revision: Revision,
    choice: Choice,
    reason: str,
    cause: str,
    ratings: Ratings,
    seconds: float | None,
) -> Decision:
    return Decision(
        row=revision.row,
        revision=revision,
        user=actor,
        choice=choice,
        cause=cause if choice == Choice.REJECT else "",
        reason=storable(reason.strip()),
        seconds=seconds,
        **asdict(ratings),
    )


def _same(one: Decision, other: Decision) -> bool:
    fields = ("user_id", "final", "choice", "cause", "reason", "clarity", "fairness")
    return all(getattr(one, field) == getattr(other, field) for field in fields)


def _decide(row: Row, decision: Decision) -> Decision:
    draft = draft_of(decision.user, row.pk) if decision.user else None
    if draft:
        _check_settled(row, draft)
        _check_length(decision.reason)
    if decision.choice == Choice.ACCEPT:
        _check_acceptable(row, decision)
    else:
        _check_explained(decision)
    decision.save()
    row.claimed_by = row.claimed_until = None
    apply_decisions(row)
    if draft:
        clear_note(draft)
    kind = Event.Kind.ACCEPTED if decision.choice == Choice.ACCEPT else Event.Kind.REJECTED
    record(row, decision.user, kind, _history_line(kind, decision))
    if row.disputed:
        record(row, None, Event.Kind.DISPUTED, "The two reviews differ, so an admin must settle the row.")
    return decision


def _check_settled(row: Row, draft: UnsentNote) -> None:
    """The person must not take a change that is still to come for a part of what they decide."""
    if draft.edit:
        raise Refused("Nothing was decided, because your edit of the issue is not saved. Save or discard it.")
    if addition := row.additions.filter(finished=False).first():
        raise Refused(
            f"Nothing was decided, because {addition.path} is still being added to the context. "
            "Wait for that, or skip the row."
        )


def _check_length(note: str) -> None:
    if len(note) > NOTE_LIMIT:
        raise Refused(
            f"Nothing was decided, because the note has {len(note):,} characters and the limit is "
            f"{NOTE_LIMIT:,}. All of it is kept. Shorten it, then decide again."
        )


def _check_acceptable(row: Row, decision: Decision) -> None:
    if not decision.revision.issue_text.strip():
        raise Refused(f"{row} has no issue text, so it cannot be accepted.")
    if row.leak == Verdict.LEAK and not decision.reason:
        raise Refused(f"The screen found a leak in {row}. To accept it as it is, give a reason in the note.")


def _check_explained(rejection: Decision) -> None:
    # The command line alone may reject without saying why.
    if rejection.user and not rejection.reason and rejection.cause in ("", Cause.OTHER):
        or_cause = "" if rejection.cause else ", or name a cause"
        raise Refused(f"Give a reason in the note{or_cause}, then reject the row again.")


def _history_line(kind: Event.Kind, decision: Decision) -> str:
    how = " from the command line" if decision.user is None else " as a ruling" if decision.final else ""
    parts = (f"{kind.label} revision {decision.revision.number}{how}.", decision.grounds, decision.rated)
    return " ".join(filter(None, parts))
