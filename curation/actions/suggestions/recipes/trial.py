"""Verifying a row under a model's proposal. The row itself is left as it is, whatever comes of that."""

from dataclasses import replace
from datetime import date

from curation.actions.suggestions.recipes.groups import group_of
from curation.actions.suggestions.work import ask_again, conclude
from curation.actions.verification.controls import requeue
from curation.actions.verification.measurement import config_for
from curation.actions.verification.recipes import save_suggested
from curation.models import Job, JobKind, Row, State, Suggestion
from curation.queue.claims import finishing
from curation.queue.controls import enqueue
from curation.queue.stored_log import StoredLog
from curation.recipes.file import RecipeEntry
from curation.suggesting.recipe import MOST_TRIES, Try, telling_part
from grading.core.log import Phase
from grading.core.recipes import SavedRecipe, Settings
from grading.core.task import Language
from grading.verification.verifier import verify
from grading.workspace.disk.scratch import leaving_scratch_behind

MOST_STEPS = 20
UNCONFIRMED = "None of the tests that the row lists went from failing to passing."


def tries_of(suggestion: Suggestion) -> list[Try]:
    return suggestion.result_as(list[Try]) if suggestion.result else []


def failing_output(job: Job, sentence: str) -> str:
    # Tests are meant to fail before the fix.
    failed = job.steps.exclude(exit_code=0).exclude(phase__in=(Phase.BEFORE_1, Phase.BEFORE_2))
    return telling_part([step.output for step in failed.reverse()[:MOST_STEPS]][::-1], sentence)


def queue_trial(suggestion: Suggestion, number: int) -> None:
    suggestion.status = Suggestion.Status.VERIFYING
    suggestion.sentence = f"Try {number} of at most {MOST_TRIES} is with the verifying workers."
    suggestion.save()
    enqueue(JobKind.TRIAL, [suggestion.pk], language=suggestion.row.language)


def try_proposal(job: Job, suggestion: Suggestion) -> None:
    row, tries, log = suggestion.row, tries_of(suggestion), StoredLog(job)
    latest = tries[-1]
    # Not as a learned one, after which the rules would start again and hide its error.
    offered = SavedRecipe(latest.changes, model=suggestion.model_name)
    config = replace(config_for(row), widen_seconds=0)
    with leaving_scratch_behind():
        result = verify(row.submission.task, config, log, excused=row.submission.excused, saved=[offered])
    latest.job, suggestion.result = job.pk, tries
    latest.fault = result.loss.sentence if result.loss else UNCONFIRMED * result.unconfirmed
    if log.tried and not latest.fault:
        with finishing(job):
            _adopt(suggestion, latest.changes, log.tried.day, len(tries))
        return
    latest.log = failing_output(job, latest.fault)
    with finishing(job, result.loss.reason if result.loss else "", latest.fault):
        ask_again(suggestion)


def _adopt(suggestion: Suggestion, changes: Settings, day: date, number: int) -> None:
    # Somebody may have retried the row or written a recipe while the trial ran.
    row = Row.objects.get(pk=suggestion.row_id)
    group = {each.pk: vars(each)["day"] for each in group_of(row)}
    days = [day, *filter(None, group.values())]
    entry = RecipeEntry(
        row.repo, Language(row.language), min(days), max(days), True, changes, suggestion.model_name
    )
    recipe = save_suggested(suggestion.requested_by, entry)
    # Saving has queued those that were held.
    rest = list(Row.objects.filter(pk__in=group, state=State.BLOCKED).values_list("pk", flat=True))
    text = f"Queued a new job, after the model {recipe.model} suggested a recipe for {recipe}."
    requeue(suggestion.requested_by, rest, text, as_group=True)
    queued = f"{len(group):,} blocked row{' was' if len(group) == 1 else 's were'} queued"
    sentence = f"The row met the contract at try {number}, so the recipe was saved and {queued}."
    conclude(suggestion, Suggestion.Status.DONE, sentence)
