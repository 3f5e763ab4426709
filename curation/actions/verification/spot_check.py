"""The spot-check rule: which verified rows a person must see."""

import hashlib

from curation.actions.history import record
from curation.actions.row_states import move_row
from curation.models import Event, Policy, Revision, Route, Row, State
from curation.screening.findings import Verdict
from curation.sources.candidate import TextKind
from grading.core.results import Verification


def route_row(row: Row, revision: Revision, verification: Verification) -> None:
    """Moves a screened row to review, or approves it by rule."""
    policy = Policy.current()
    route = _cause_for_review(row, revision, verification) or _draw(row, policy)
    row.route = route
    row.approved_by_rule = route == Route.UNREAD
    row.reason = ""
    row.sentence = f"Approved by the spot-check rule: people read {policy}." if row.approved_by_rule else ""
    move_row(row, State.APPROVED if row.approved_by_rule else State.REVIEW)
    record(row, None, Event.Kind.ROUTED, row.sentence or f"Sent to review. {route.label}.")


def doubt_row(row: Row) -> None:
    """A model suspects a leak: the rule's approval goes, and a person's decision stays. It saves the row."""
    # Also while a person's decision stands, or undoing it would have the rule approve the row after all.
    if row.route == Route.UNREAD:
        row.route = Route.MODEL
    if not row.approved_by_rule:
        row.save()
        return
    row.approved_by_rule, row.sentence = False, ""
    move_row(row, State.REVIEW)
    record(row, None, Event.Kind.ROUTED, f"Sent to review. {Route.MODEL.label}.")


def _cause_for_review(row: Row, revision: Revision, verification: Verification) -> Route | None:
    if row.leak != Verdict.CLEAN:
        by_model = revision.screening and revision.screening.by_rules is Verdict.CLEAN
        return Route.MODEL if by_model else Route(row.leak)
    if revision.text_kind != TextKind.REPORT:
        return Route.TEXT
    if verification.unconfirmed:
        return Route.UNCONFIRMED
    return Route.RECIPE if verification.recipe_model else None


def _draw(row: Row, policy: Policy) -> Route:
    earlier = Row.objects.filter(language=row.language, route=Route.FIRST).exclude(pk=row.pk)
    if earlier.count() < policy.first_clean:
        return Route.FIRST
    # Drawn from the fingerprint, so that the order of import cannot change a row's lot.
    lot = int.from_bytes(hashlib.sha256(f"{policy.sample_seed}:{row.fingerprint}".encode()).digest()) % 100
    return Route.SAMPLE if lot < policy.sample_percent else Route.UNREAD
