"""Asking until a proposal is worth running, or the tries are used up."""

from curation.actions.suggestions.recipes.groups import obstacle
from curation.actions.suggestions.recipes.trial import failing_output, queue_trial, tries_of
from curation.actions.suggestions.work import Use, Work
from curation.models import Measurement, Row, Suggestion, TriedRecipe
from curation.predicting.replies import TooLong
from curation.queue.claims import finishing, holding
from curation.suggesting.questions import BadReply
from curation.suggesting.recipe import MOST_TRIES, Case, Proposal, Try, judged, recipe_question
from grading.core.task import Language

# Of the log and the files, for a server whose window does not hold them whole.
SMALLER_SHARE = 0.3


def case_of(row: Row) -> Case:
    tried = TriedRecipe.objects.filter(job__row=row).latest("job_id")
    files = Measurement.objects.filter(row=row).values_list("setup_files", flat=True).first()
    log = failing_output(tried.job, row.sentence)
    return Case(Language(row.language), tried.attempt.recipe, row.sentence, log, files or {})


def _propose(work: Work) -> None:
    suggestion = work.suggestion
    case, tries = case_of(suggestion.row), tries_of(suggestion)
    while len(tries) < MOST_TRIES:
        try:
            tries.append(judged(case, tries, _ask(work, case, tries)))
        except BadReply as fault:
            tries.append(Try(fault=str(fault)))
        suggestion.result = tries
        if tries[-1].changes:
            with finishing(work.job):
                queue_trial(suggestion, len(tries))
            return
        with holding(work.job):
            suggestion.save(update_fields=["result"])
    sentence = f"None of its {MOST_TRIES} tries made the row verify, so nothing was saved."
    with work.ending(tries, sentence, Suggestion.Status.FAILED):
        pass


def _ask(work: Work, case: Case, tries: list[Try]) -> Proposal:
    try:
        return work.ask(recipe_question(case, tries))
    except TooLong:
        return work.ask(recipe_question(case, tries, SMALLER_SHARE))


RECIPE = Use(
    obstacle=obstacle,
    question=lambda row: recipe_question(case_of(row)),
    run=_propose,
    sends="the failed recipe, the telling part of each try's log, and the manifests, CI files and README",
    most_requests=MOST_TRIES,
    repeatable=True,
)
