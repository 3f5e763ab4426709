"""A suggesting job: from a request for help to a checked result, or a reason why there is none."""

from curation.actions.row_states import current_row
from curation.actions.suggestions.asking import refuse_reply
from curation.actions.suggestions.budget import OverBudget
from curation.actions.suggestions.controls import request_automatically, stop_suggestions
from curation.actions.suggestions.registry import USES
from curation.actions.suggestions.work import Work, conclude
from curation.errors import Refused
from curation.models import Job, JobKind, Suggestion, SuggestionKind
from curation.predicting.replies import RequestFailed, ServerUnusable
from curation.queue.claims import finishing, holding
from curation.suggesting.helper import MODEL, Helper, unset_variables
from curation.suggesting.questions import BadReply
from grading.core.config import BadSetting

Status = Suggestion.Status


def make_suggestion(job: Job, suggestion: Suggestion) -> None:
    use = USES[SuggestionKind(suggestion.kind)]
    with holding(job):
        suggestion.row = current_row(suggestion.row_id)
        suggestion.revision = suggestion.row.current_revision()
        suggestion.save(update_fields=["revision"])
    try:
        _check_model(suggestion)
        if obstacle := use.obstacle(suggestion.row):
            _end_unasked(job, Status.PASSED_OVER, f"The row has changed, and does not suit: {obstacle}.")
        elif suggestion.kind == SuggestionKind.LEAKS:
            # A leak that the model finds makes a rewrite due.
            use.run(Work(job, suggestion, then=request_automatically))
        else:
            use.run(Work(job, suggestion))
    except OverBudget as shortfall:
        _end_unasked(job, Status.OVER_BUDGET, str(shortfall))
    except (ServerUnusable, BadSetting) as failure:
        with finishing(job, sentence=str(failure)):
            fail_suggestion(job.subject_key, str(failure))
            # Requests that are under way go on, since they may be paid for.
            queued = Suggestion.objects.filter(jobs__kind=JobKind.SUGGEST, jobs__status=Job.Status.QUEUED)
            stop_suggestions(queued, Status.FAILED, f"It was not sent, because another failed. {failure}")
    except (RequestFailed, BadReply, Refused) as failure:
        with finishing(job, sentence=str(failure)):
            fail_suggestion(job.subject_key, str(failure))
            if isinstance(failure, BadReply):
                refuse_reply(suggestion, failure)


def _check_model(suggestion: Suggestion) -> None:
    """An admin agreed to send it to that model, so removing or changing the name must stop the sending."""
    if unset := unset_variables():
        raise BadSetting(
            f"The `serve` or `process` that took this up was started without {' and '.join(unset)}. "
            "Start it with the model's settings, and then take this up again."
        )
    if (name := Helper.from_environment().name) != suggestion.model_name:
        raise Refused(f"It was not sent, because the worker's {MODEL} is {name}.")


def fail_suggestion(key: int, sentence: str) -> None:
    conclude(Suggestion.objects.get(pk=key), Status.FAILED, sentence)


def _end_unasked(job: Job, status: Suggestion.Status, sentence: str) -> None:
    """Nothing went to the model, so the row's history has nothing to tell."""
    with finishing(job, sentence=sentence):
        Suggestion.objects.filter(pk=job.subject_key).update(status=status, sentence=sentence)
