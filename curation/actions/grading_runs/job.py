"""A grading job: from a prediction to its grade."""

from collections.abc import Iterable

from django.conf import settings

from curation.actions.verification.measurement import config_for
from curation.models import FrozenRow, Job, Prediction, Row
from curation.models.jobs import JobQuerySet
from curation.queue.claims import finishing
from curation.queue.controls import cancel
from curation.queue.stored_log import StoredLog
from grading.core.config import Config
from grading.evaluation.grader import grade
from grading.evaluation.outcomes import Grade, Outcome


def config_of(prediction: Prediction) -> Config:
    row = Row.objects.filter(pk=prediction.row_id).first()
    return config_for(row) if row else settings.HARNESS


def grade_prediction(job: Job, prediction: Prediction) -> None:
    frozen = FrozenRow.objects.get(release=prediction.run.release_id, row_id=prediction.row_id)
    result = grade(frozen.released, prediction.answer, config_of(prediction), StoredLog(job))
    with finishing(job):
        Prediction.objects.filter(pk=prediction.pk).update(outcome=result.outcome, grade=result)


def cancel_predictions(jobs: JobQuerySet, sentence: str) -> int:
    """Says how many of them were unfinished."""
    # A subquery, since rows times samples can be more ids than SQLite takes in one statement.
    count = fail_predictions(jobs.unfinished().values_list("prediction_id", flat=True), sentence)
    cancel(jobs, sentence)
    return count


def fail_predictions(ids: Iterable[int], sentence: str) -> int:
    result = Grade(Outcome.ERROR, sentence)
    return Prediction.objects.filter(pk__in=ids).update(outcome=result.outcome, grade=result)
