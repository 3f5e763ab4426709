"""What an admin does with a grading run: upload, retry, cancel and delete."""

import shutil
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from django.contrib.auth.models import User
from django.db import transaction

from curation.actions.grading_runs.job import fail_predictions
from curation.actions.history import record
from curation.actions.releases.deletion import check_not_deleted
from curation.errors import Refused
from curation.models import Event, GradingRun, Job, JobKind, Prediction, Release
from curation.models.grading_runs import LONGEST_NAME
from curation.queue.controls import cancel, enqueue
from curation.sources.checks import storable
from grading.core.data_files import UnreadableFile
from grading.evaluation.matches import Matching, SameRowTwice, match
from grading.evaluation.outcomes import Outcome
from grading.evaluation.predictions import OtherModel, Predictions, read_predictions
from grading.release.row import RowIds

CANCELLED = "An admin cancelled the grading. Retry to grade the patch."


def queue_grading(actor: User, run: GradingRun, file_name: str, content: IO[bytes]) -> None:
    """`run` is unsaved, and holds the release and the conditions."""
    predictions = _read(content, run.model_name)
    if len(predictions.samples) > 1:
        raise Refused(
            f"The file has {len(predictions.samples):,} samples, and a grading run takes only one. "
            "Upload one sample at a time, or grade the file with `patchbench grade`, which reports pass@k."
        )
    matching = _match(run.release, predictions)
    # A name that is a path differs only at its end.
    run.model_name = run.model_name or predictions.model[-LONGEST_NAME:]
    if not run.model_name:
        raise Refused("The file names no model. Give the model's name.")
    run.file_name, run.unknown_ids, run.created_by = storable(file_name), list(matching.unknown), actor
    with transaction.atomic():
        check_not_deleted(run.release)
        run.save()
        stored = Prediction.objects.bulk_create(
            Prediction(run=run, row_id=ours, given_id=given, answer=predictions.answers[given])
            for ours, given in matching.given.items()
        )
        enqueue(JobKind.GRADE, [each.pk for each in stored])
        record(None, actor, Event.Kind.GRADED, f"Uploaded the predictions of {run} for {run.release}.")


def _read(content: IO[bytes], model: str) -> Predictions:
    with NamedTemporaryFile() as copy:
        shutil.copyfileobj(content, copy)
        copy.flush()
        try:
            return _predictions_of(Path(copy.name), model)
        except UnreadableFile as error:
            raise Refused(str(error)) from error


def _predictions_of(path: Path, model: str) -> Predictions:
    """The name chooses among a file's several models. Otherwise it is only what the pages call the run."""
    try:
        return read_predictions(path, model or None)
    except OtherModel:
        return read_predictions(path)


def _match(release: Release, predictions: Predictions) -> Matching:
    try:
        matching = match(RowIds(dict(release.rows.values_list("row_id", "upstream_id"))), predictions.answers)
    except SameRowTwice as error:
        raise Refused(str(error)) from error
    if not matching.given:
        raise Refused(
            f"No prediction is for a row of {release}: the file's ids are like {matching.unknown[0][:100]}, "
            f"and the release's like {matching.missing[0]}. Check the release."
        )
    return matching


def _check_exists(run: GradingRun) -> None:
    if not GradingRun.objects.filter(pk=run.pk).exists():
        raise Refused("The run has been deleted.")


@transaction.atomic
def retry_errors(actor: User, run: GradingRun, only: Prediction | None = None) -> str:
    _check_exists(run)
    errors = run.predictions.filter(outcome=Outcome.ERROR, **({"pk": only.pk} if only else {}))
    if not (ids := list(errors.values_list("pk", flat=True))):
        raise Refused("There is no error to retry.")
    Prediction.objects.filter(pk__in=ids).update(outcome="", grade=None)
    enqueue(JobKind.GRADE, ids)
    return _note(actor, f"Queued {len(ids):,} of the predictions of {run} again.")


@transaction.atomic
def cancel_grading(actor: User, run: GradingRun, only: Prediction | None = None) -> str:
    _check_exists(run)
    jobs = Job.objects.filter(prediction__in=[only] if only else run.predictions.all())
    if not cancel(jobs, CANCELLED):
        raise Refused("Grading had already ended, so there was nothing to cancel.")
    stopped = jobs.filter(prediction__outcome="").order_by().values_list("prediction_id", flat=True)
    ids = list(stopped.distinct())
    fail_predictions(ids, CANCELLED)
    return _note(actor, f"Cancelled {len(ids):,} of the predictions of {run}.")


@transaction.atomic
def delete_run(actor: User, run: GradingRun) -> str:
    """Its jobs go too, which stops their workers as cancelling does."""
    text = _note(actor, f"Deleted {run}.")
    run.delete()
    return text


def _note(actor: User, text: str) -> str:
    record(None, actor, Event.Kind.GRADED, text)
    return text


ACTIONS = {"retry": retry_errors, "cancel": cancel_grading}
