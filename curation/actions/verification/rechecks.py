"""Verifying approved rows again. A decision stands for as long as the result that it was made on."""

import hashlib
import json

from django.contrib.auth.models import User
from django.db import transaction

from curation.actions.history import record
from curation.actions.review.standing_decisions import apply_decisions, standing_decisions
from curation.actions.row_states import move_row
from curation.actions.verification.controls import requeue
from curation.actions.verification.staleness import stale_rows
from curation.models import Choice, Event, Measurement, Revision, Route, Row, State, Submission


def recheck_stale(actor: User | None, row_id: str = "") -> list[str]:
    """Queues one stale row, or all of them, and returns their ids."""
    approved = Row.objects.filter(state=State.APPROVED)
    stale = stale_rows(approved.filter(pk=row_id) if row_id else approved)
    return [each for each, why in stale.items() if _recheck(actor, each, why)]


@transaction.atomic
def _recheck(actor: User | None, row_id: str, why: str) -> bool:
    row = Row.objects.filter(pk=row_id, state=State.APPROVED).first()
    if row is None:
        return False
    result = _result(row, row.current_revision(), row.measurement)
    Submission.objects.filter(row=row).update(approved_result=result)
    # All of these follow from the decisions, and come back with them.
    row.approved_by_rule = row.awaits_second = row.disputed = False
    row.claimed_by = row.claimed_until = None
    row.save()
    requeue(actor, [row_id], f"Queued a new job. {why}")
    return True


def settle_recheck(row: Row, revision: Revision, measurement: Measurement) -> None:
    """Call it in place of routing, on a row that has passed and been screened again."""
    unchanged = row.submission.approved_result == _result(row, revision, measurement)
    Submission.objects.filter(row=row).update(approved_result="")
    # Only this revision was compared, so an earlier one's approval must not come back.
    row.decisions.filter(choice=Choice.ACCEPT).exclude(revision=revision).update(undone=True)
    if unchanged:
        apply_decisions(row)
        if row.state == State.APPROVED:
            record(row, None, Event.Kind.VERIFIED, "The result is unchanged, so the approval stands.")
        else:
            record(row, None, Event.Kind.ROUTED, f"Sent to review. {row.get_route_display()}.")
        return
    standing_decisions(row).update(undone=True)
    row.route = Route.CHANGED if row.route == Route.UNREAD else row.route
    move_row(row, State.REVIEW)
    record(row, None, Event.Kind.ROUTED, f"Sent to review. {Route.CHANGED.label}.")


def _result(row: Row, revision: Revision, measurement: Measurement) -> str:
    """What a reviewer judged. A new recipe may change the environment, and mere timing the wider tests."""
    public, context = revision.published(measurement.verification), revision.shown_context(measurement)
    judged = (
        sorted(public.fail_to_pass),
        sorted(public.pass_to_pass),
        public.unconfirmed,
        public.gold_patch,
        public.test_cmds,
        [(file.path, file.content) for file in public.test_files],
        context and [(file.path, file.content) for file in context.files],
        # A model's opinion may come in meanwhile, and must undo nobody's decision.
        revision.screening.by_rules if revision.screening else row.leak,
        # Only where there is one, so that results which were stored without it still compare equal.
        *filter(None, [measurement.verification.recipe_model]),
    )
    return hashlib.sha256(json.dumps(judged).encode()).hexdigest()
