"""Pausing, resuming, prioritising and withdrawing a batch."""

from collections.abc import Callable

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from curation.actions.history import record
from curation.errors import Refused
from curation.models import Batch, Decision, Event, ModelRequest, Route, Row, State, UnsentNote
from curation.queue.wakeups import wake_workers_after_commit

# Rows to a transaction: few enough that reviewers never wait long for the database.
CHUNK = 200


@transaction.atomic
def pause(actor: User | None, batch_id: int) -> str:
    batch = _find(batch_id)
    batch.paused = True
    return _save(actor, batch, f"Paused batch {batch.pk}. Jobs that have begun will finish.")


@transaction.atomic
def resume(actor: User | None, batch_id: int) -> str:
    batch = _find(batch_id)
    batch.paused = False
    wake_workers_after_commit()
    return _save(actor, batch, f"Resumed batch {batch.pk}.")


@transaction.atomic
def prioritise(actor: User | None, batch_id: int) -> str:
    batch = _find(batch_id)
    if batch.finished_at and not batch.rows.filter(state=State.PENDING).exists():
        raise Refused(f"Batch {batch.pk} has no pending row to move.")
    batch.priority = Batch.objects.aggregate(top=Max("priority"))["top"] + 1
    still = " It is still paused." if batch.paused else ""
    return _save(actor, batch, f"Moved batch {batch.pk} to the front of the queue.{still}")


def withdraw(actor: User | None, batch_id: int) -> str:
    """A row that is being verified loses its job, so its worker stops at its next write."""
    with transaction.atomic():
        batch = _find(batch_id)
        batch.paused, batch.withdrawn = True, batch.withdrawn or 0
        _save(actor, batch, f"Began to withdraw batch {batch.pk}.")
    removed = 0
    while count := _remove_some(batch):
        removed += count
    with transaction.atomic():
        batch = _find(batch_id)
        batch.paused = False
        wake_workers_after_commit()
        counts = f"{removed:,} removed, {batch.rows.count():,} kept for their decisions, edits or notes"
        return _save(actor, batch, f"Withdrew batch {batch.pk}: {counts}.")


ACTIONS: dict[str, Callable[[User | None, int], str]] = {
    action.__name__: action for action in (pause, resume, prioritise, withdraw)
}


def removable(batch: Batch) -> QuerySet[Row]:
    """The rows on which nobody has decided or worked, and that no release can hold."""
    return batch.rows.exclude(
        Q(state__in=(State.APPROVED, State.REJECTED))
        # Approved once, and so perhaps released.
        | Q(route__in=(Route.UNREAD, Route.RECALLED, Route.CHANGED, Route.MODEL))
        | Q(revision_number__gt=1)
        | Q(claimed_until__gt=timezone.now())
        | Exists(Decision.objects.filter(row=OuterRef("pk")))
        | Exists(UnsentNote.objects.holding_work().filter(row=OuterRef("pk")))
    )


@transaction.atomic
def _remove_some(batch: Batch) -> int:
    ids = list(removable(batch).values_list("pk", flat=True)[:CHUNK])
    # The charges outlive the rows, but not what was said of them.
    ModelRequest.objects.filter(suggestion__row__in=ids).update(messages=[], reply=None)
    count = Row.objects.filter(pk__in=ids).delete()[1].get(Row._meta.label, 0)
    Batch.objects.filter(pk=batch.pk).update(withdrawn=F("withdrawn") + count)
    return count


def _find(batch_id: int) -> Batch:
    batch = Batch.objects.defer("bad_rows", "repeated_rows").filter(pk=batch_id).first()
    if batch is None:
        raise Refused(f"There is no batch {batch_id}. `patchbench batches` lists them.")
    if batch.dry_run:
        raise Refused(f"Batch {batch_id} is a dry run, so it has no rows.")
    return batch


def _save(actor: User | None, batch: Batch, text: str) -> str:
    batch.save(update_fields=["paused", "priority", "withdrawn"])
    record(None, actor, Event.Kind.STEERED, text)
    return text
