"""What an admin does with a grading run: retry, cancel or delete it."""

from django.contrib.auth.models import User
from django.db import transaction

from curation.actions.grading_runs.job import cancel_predictions
from curation.actions.history import record
from curation.errors import Refused
from curation.models import Event, GradingRun, Job, JobKind, Prediction
from curation.queue.controls import enqueue
from grading.evaluation.outcomes import Outcome

CANCELLED = "An admin cancelled it. Retry to go on."


def _check_exists(run: GradingRun) -> None:
    if not GradingRun.objects.filter(pk=run.pk).exists():
        raise Refused("The run has been deleted.")


@transaction.atomic
def retry_errors(actor: User, run: GradingRun, only: Prediction | None = None) -> str:
    _check_exists(run)
    if run.report:
        raise Refused("Its grades came in a report. Grade it again there, and upload the new report.")
    errors = run.predictions.filter(outcome=Outcome.ERROR, **({"pk": only.pk} if only else {}))
    if not (ids := dict(errors.values_list("pk", "unanswered"))):
        raise Refused("There is no error to retry.")
    errors.update(outcome="", grade=None)
    GradingRun.objects.filter(pk=run.pk).update(why_stopped="")
    enqueue(JobKind.ASK, [pk for pk, unanswered in ids.items() if unanswered])
    enqueue(JobKind.GRADE, [pk for pk, unanswered in ids.items() if not unanswered])
    return _note(actor, f"Queued {len(ids):,} of the predictions of {run} again.")


@transaction.atomic
def cancel_grading(actor: User, run: GradingRun, only: Prediction | None = None) -> str:
    _check_exists(run)
    jobs = Job.objects.filter(prediction__in=[only] if only else run.predictions.all())
    if not (count := cancel_predictions(jobs, CANCELLED)):
        raise Refused("Grading had already ended, so there was nothing to cancel.")
    return _note(actor, f"Cancelled {count:,} of the predictions of {run}.")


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
