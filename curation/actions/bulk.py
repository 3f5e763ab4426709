"""One action on many rows: counted first, and then done to the counted rows alone."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.contrib.auth.models import User
from django.db import models, transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils import timezone

from curation.actions.revisions.issue import redact_evidence
from curation.actions.revisions.issue_draft import adopt_drafted_issue, drafted_issue_for
from curation.actions.revisions.suggested import rows_with_a_waiting_text
from curation.actions.row_states import VERIFIED, move_rows
from curation.actions.verification.controls import RETRYABLE, requeue
from curation.actions.verification.strength import is_under_way, request_missing
from curation.errors import Refused
from curation.models import Choice, Decision, Event, Revision, Row, State, Strength
from curation.screening.findings import Verdict
from curation.sources.checks import storable

# Rows to a transaction: few enough that reviewers never wait long for the database.
CHUNK = 500
# Editing is done in the request, which must be answered before a proxy gives it up.
EDITING_SECONDS = 20
CHANGED = "changed after the count"
NO_TIME = "not reached in time, so choose them again"
SUGGESTED = "a suggested issue waits to be taken or dismissed"
_FACTS = ("id", "state", "revision_number", "disputed", "leak", "claimed_by", "claimed_until", "updated_at")


class Bulk(models.TextChoices):
    ACCEPT = "accept"
    REJECT = "reject"
    RETRY = "retry"
    DRAFT = "draft", "Draft the issue of"
    REDACT = "redact", "Redact the evidence in"
    MEASURE = "measure"


_EDITS = (Bulk.DRAFT, Bulk.REDACT)
_OUTCOME = {Bulk.ACCEPT: State.APPROVED, Bulk.REJECT: State.REJECTED}


@dataclass
class BulkRows:
    # Named tuples of _FACTS: thousands of whole rows would be slow to load.
    taken: list[Any] = field(default_factory=list)
    # The ids that were passed over, by why.
    passed_over: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    @property
    def stamps(self) -> dict[str, str]:
        """What each row looked like when it was counted."""
        return {row.id: _stamp(row) for row in self.taken}

    @property
    def leaks(self) -> int:
        return sum(row.leak == Verdict.LEAK for row in self.taken)


def select(actor: User, action: Bulk, rows: QuerySet[Row]) -> BulkRows:
    selection = BulkRows()
    # An edit would put the text out of reach. One that comes after the count changes its row's stamp.
    offered = rows_with_a_waiting_text(rows) if action in _EDITS else set()
    for row in _facts(rows):
        _sort_into(selection, row, _obstacle(actor, action, row) or (SUGGESTED if row.id in offered else ""))
    return selection


def act_on(
    actor: User,
    action: Bulk,
    stamps: Mapping[str, str],
    *,
    reason: str = "",
    cause: str = "",
    as_group: bool = False,
) -> BulkRows:
    """A row that is no longer as its stamp says is passed over, so doing this twice changes nothing more."""
    reason, ids, done = storable(reason.strip()), list(stamps), BulkRows()
    if action == Bulk.REJECT and not cause:
        raise Refused("Choose why the rows are rejected.")
    if action in _EDITS:
        return _edit_each(actor, action, stamps)
    for start in range(0, len(ids), CHUNK):
        before = len(done.taken)
        with transaction.atomic():
            for row in _facts(Row.objects.filter(pk__in=ids[start : start + CHUNK])):
                why = CHANGED if _stamp(row) != stamps[row.id] else _obstacle(actor, action, row)
                if not why and action == Bulk.ACCEPT and row.leak == Verdict.LEAK and not reason:
                    why = "a leak needs a written reason"
                _sort_into(done, row, why)
            if action == Bulk.RETRY:
                requeue(actor, [row.id for row in done.taken[before:]], as_group=as_group)
            elif action == Bulk.MEASURE:
                request_missing(actor, [row.id for row in done.taken[before:]])
            else:
                _rule(actor, action, done.taken[before:], reason, cause if action == Bulk.REJECT else "")
    return done


def _edit_each(actor: User, action: Bulk, stamps: Mapping[str, str]) -> BulkRows:
    """A transaction for each row, so that others can write while the next is edited."""
    done, deadline = BulkRows(), time.monotonic() + EDITING_SECONDS
    for row_id, stamp in stamps.items():
        if done.taken and time.monotonic() >= deadline:
            done.passed_over[NO_TIME].append(row_id)
            continue
        text = drafted_issue_for(row_id) if action == Bulk.DRAFT else ""
        with transaction.atomic():
            for row in _facts(Row.objects.filter(pk=row_id)):
                why = CHANGED if _stamp(row) != stamp else _obstacle(actor, action, row)
                if not why:
                    why = _draft(actor, row, text) if action == Bulk.DRAFT else _redact(actor, row)
                _sort_into(done, row, why)
    return done


def _draft(actor: User, row: Any, text: str) -> str:
    if not text:
        return "no error was kept to draft from"
    adopt_drafted_issue(actor, row.id, text, revision_seen=row.revision_number, in_bulk=True)
    return ""


def _redact(actor: User, row: Any) -> str:
    screening = Revision.objects.get(pk=row.revision_id).screening
    found = enumerate(screening.evidence if screening else ())
    flagged = [index for index, each in found if each.verdict is not Verdict.CLEAN]
    try:
        redact_evidence(actor, row.id, flagged, revision_seen=row.revision_number, in_bulk=True)
    except Refused:
        return "its evidence cannot be redacted"
    return ""


def _facts(rows: QuerySet[Row]) -> Iterable[Any]:
    current = Revision.objects.filter(row=OuterRef("pk"), number=OuterRef("revision_number"))
    return rows.annotate(
        revision_id=Subquery(current.values("pk")),
        has_text=Exists(current.filter(issue_text__regex=r"\S")),
        measuring=is_under_way(),
        measured=Exists(Strength.objects.filter(row=OuterRef("pk"), score__isnull=False)),
    ).values_list(*_FACTS, "revision_id", "has_text", "measuring", "measured", named=True)


def _stamp(row: Any) -> str:
    return f"{row.state} {row.revision_number} {row.disputed:d} {row.updated_at.timestamp()}"


def _sort_into(selection: BulkRows, row: Any, why: str) -> None:
    if why:
        selection.passed_over[why].append(row.id)
    else:
        selection.taken.append(row)


def _obstacle(actor: User, action: Bulk, row: Any) -> str:
    if action == Bulk.RETRY:
        return "" if row.state in RETRYABLE else "neither blocked nor dropped"
    if action == Bulk.MEASURE and row.state in VERIFIED:
        return "being measured" if row.measuring else "already measured" if row.measured else ""
    if row.state not in VERIFIED:
        return f"{row.state}, so not verified"
    if action == Bulk.DRAFT and row.has_text:
        return "has an issue text"
    if action == Bulk.REDACT and row.leak == Verdict.CLEAN:
        return "screened as clean"
    if action in _EDITS and row.state == State.REJECTED:
        return "rejected"
    if row.state == _OUTCOME.get(action) and not row.disputed:
        return f"already {row.state}"
    if action == Bulk.ACCEPT and not row.has_text:
        return "no issue text"
    if row.claimed_by not in (None, actor.pk) and row.claimed_until and row.claimed_until > timezone.now():
        return "being reviewed by somebody now"
    return ""


def _rule(actor: User, action: Bulk, rows: list[Any], reason: str, cause: str) -> None:
    """What `rule_on_row` does to one row, in a few statements for all."""
    ruling = {"user": actor, "choice": Choice(action), "cause": cause, "reason": reason, "final": True}
    grounds = Decision(**ruling).grounds
    move_rows(
        [row.id for row in rows],
        _OUTCOME[action],
        sentence=grounds,
        approved_by_rule=False,
        awaits_second=False,
        disputed=False,
        claimed_by=None,
        claimed_until=None,
    )
    Decision.objects.bulk_create(
        Decision(row_id=row.id, revision_id=row.revision_id, **ruling) for row in rows
    )
    kind = Event.Kind.ACCEPTED if action == Bulk.ACCEPT else Event.Kind.REJECTED
    Event.objects.bulk_create(
        Event(
            row_id=row.id,
            actor=actor,
            kind=kind,
            text=f"{kind.label} revision {row.revision_number} in bulk. {grounds}".strip(),
        )
        for row in rows
    )
