"""Stores a new grading run, however its answers come."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from curation.actions.history import record
from curation.actions.releases.deletion import check_not_deleted
from curation.models import Event, GradingRun, JobKind, Prediction
from curation.queue.controls import enqueue


def store_run(
    actor: User, run: GradingRun, predictions: Sequence[Prediction], first_job: JobKind | None, did: str
) -> None:
    """`did` starts the history's sentence, which goes on with the run's name."""
    run.created_by = actor
    if run.training_cutoff:
        rows = run.release.rows.values_list("released", flat=True).iterator(chunk_size=20)
        run.row_dates = {row.id: row.created_at for row in rows if row.created_at}
    with transaction.atomic():
        check_not_deleted(run.release)
        run.save()
        stored = Prediction.objects.bulk_create(predictions, batch_size=200)
        if first_job:
            enqueue(first_job, [each.pk for each in stored])
        record(None, actor, Event.Kind.GRADED, f"{did} {run} for {run.release}.")
