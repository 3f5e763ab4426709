"""A row's state follows from the decisions that stand on its current revision."""

import hashlib

from curation.actions.row_states import move_row
from curation.models import Choice, Decision, Event, Policy, Route, Row, State
from curation.models.reviews import DecisionQuerySet

_TURNS = (Event.Kind.ACCEPTED, Event.Kind.REJECTED, Event.Kind.UNDONE, Event.Kind.ROUTED)


def standing_decisions(row: Row) -> DecisionQuerySet:
    return Decision.objects.standing().filter(revision__row=row, revision__number=row.revision_number)


def turns_taken(row: Row) -> int:
    """Grows whenever the row is routed, decided or undecided, so a form can say what it showed."""
    return row.events.filter(kind__in=_TURNS).count()


def apply_decisions(row: Row) -> None:
    """Call it after adding or undoing a decision. It saves the row."""
    decisions = list(standing_decisions(row))
    ruled = any(each.final for each in decisions)
    row.awaits_second = not ruled and len(decisions) == 1 and drawn_for_second(row)
    row.disputed = not ruled and len({each.choice for each in decisions}) > 1
    if decisions:
        _follow(row, decisions[-1] if ruled else decisions[0])
    else:
        _reopen(row)


def _follow(row: Row, decision: Decision) -> None:
    row.sentence, row.approved_by_rule = decision.grounds, False
    move_row(row, State.APPROVED if decision.choice == Choice.ACCEPT else State.REJECTED)


def _reopen(row: Row) -> None:
    row.approved_by_rule = row.route == Route.UNREAD and _reads_as_imported(row)
    routing = row.events.filter(kind=Event.Kind.ROUTED).last()
    row.sentence = routing.text if routing and row.approved_by_rule else ""
    move_row(row, State.APPROVED if row.approved_by_rule else State.REVIEW)


def _reads_as_imported(row: Row) -> bool:
    first, current = row.revisions.get(number=1), row.current_revision()
    return first.contents(row.measurement) == current.contents(row.measurement)


def drawn_for_second(row: Row) -> bool:
    policy = Policy.current()
    digest = hashlib.sha256(f"second:{policy.sample_seed}:{row.fingerprint}".encode()).digest()
    return int.from_bytes(digest) % 100 < policy.second_percent
