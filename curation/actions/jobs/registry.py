"""How each kind of job runs, fails and is shown. `JobKind` has what is stored: its subject and its queue."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.urls import reverse

from curation.actions.grading_runs.asking import ask_model
from curation.actions.grading_runs.job import fail_predictions, grade_prediction
from curation.actions.imports.files import end_upload, import_upload
from curation.actions.releases.creation import end_release, write_queued_release
from curation.actions.releases.licence_audit import audit_licences
from curation.actions.revisions.additions import end_addition, make_addition
from curation.actions.revisions.catalogues import fail_catalogue, make_catalogue
from curation.actions.searches.job import end_search, search_as_queued
from curation.actions.suggestions.controls import request_automatically
from curation.actions.suggestions.job import fail_suggestion, make_suggestion
from curation.actions.suggestions.recipes.trial import try_proposal
from curation.actions.verification.job import lose_row, verify_row
from curation.actions.verification.strength import end_strength, measure_row
from curation.models import Job, JobKind, Prediction, Row
from grading.core.results import Loss


@dataclass(frozen=True)
class Handler:
    # Does the work on the subject, and ends the job with `finishing`.
    run: Callable[[Job, Any], None]
    # Tells the subject that our own side failed. It is called within a transaction.
    fail: Callable[[Any, Loss], object]
    # For the Workers page. `label` and `hint` are filled in by `str.format`.
    link: Callable[[Job], str]
    label: str
    hint: str = ""
    # For `process`: the line that it says when the work on a subject has ended, and what to count that as.
    ending: Callable[[Any], str] | None = None
    outcome: Callable[[Any], str] | None = None


def _how_it_ended(row: Row) -> str:
    cause = f" ({row.reason}): {row.sentence}" if row.reason else ""
    return f"{row} {row.upstream_id} {row.state}{cause}"


def _how_it_was_answered(prediction: Prediction) -> str:
    failure = prediction.grade if prediction.unanswered else None
    return f"{prediction.run} {prediction.row_id} {f'failed: {failure.sentence}' if failure else 'answered'}"


_SEARCH = Handler(
    run=search_as_queued,
    fail=lambda batch, loss: end_search(batch, loss.sentence),
    link=lambda job: reverse("import", args=[job.batch_id]),
    label="{job.batch}",
    hint="Batch {job.batch_id}",
    ending=lambda one: f"{one}: looked at {one.rows_read:,}, kept {one.added:,}. {one.error}".strip(),
)

HANDLERS: dict[str, Handler] = {
    JobKind.IMPORT: Handler(
        run=import_upload,
        fail=lambda batch, loss: end_upload(batch, loss.sentence),
        link=lambda job: reverse("import", args=[job.batch_id]),
        label="Importing batch {job.batch_id}",
    ),
    JobKind.RELEASE: Handler(
        run=write_queued_release,
        fail=lambda release, loss: end_release(release, loss.sentence),
        link=lambda job: reverse("releases"),
        label="Writing release {job.release_id}",
    ),
    JobKind.AUDIT: Handler(
        run=lambda job, _: audit_licences(job),
        # The Licences page shows the job's own sentence.
        fail=lambda _, loss: None,
        link=lambda job: reverse("licences"),
        label="Reading licences",
    ),
    JobKind.ADDITION: Handler(
        run=make_addition,
        fail=lambda addition, loss: end_addition(addition, loss.sentence),
        link=lambda job: reverse("row", args=[job.subject.row_id]),
        label="Adding a file to {job.addition.row_id}",
    ),
    JobKind.CATALOGUE: Handler(
        run=make_catalogue,
        fail=lambda catalogue, loss: fail_catalogue(catalogue, loss.sentence),
        link=lambda job: reverse("row", args=[job.subject.row_id]),
        label="Reading the code of {job.catalogue.row_id}",
    ),
    JobKind.MINE: _SEARCH,
    JobKind.INJECT: _SEARCH,
    JobKind.STRENGTH: Handler(
        run=lambda job, strength: measure_row(job, strength.row),
        fail=lambda strength, loss: end_strength(strength.pk, loss.sentence),
        link=lambda job: reverse("job_log", args=[job.strength_id, job.pk]),
        label="Measuring the tests of {job.strength_id}",
        ending=lambda strength: f"{strength.row_id}: {strength.error or strength.score}",
    ),
    JobKind.ASK: Handler(
        run=ask_model,
        fail=lambda prediction, loss: fail_predictions([prediction.pk], loss.sentence),
        link=lambda job: job.subject.get_absolute_url(),
        label="Asking about {job.prediction.row_id}",
        hint="{job.prediction.run}",
        ending=_how_it_was_answered,
    ),
    JobKind.SUGGEST: Handler(
        run=make_suggestion,
        fail=lambda suggestion, loss: fail_suggestion(suggestion.pk, loss.sentence),
        link=lambda job: job.subject.get_absolute_url(),
        label="{job.suggestion}",
        hint="{job.suggestion.model_name}",
        ending=lambda suggestion: f"{suggestion}: {suggestion.sentence or suggestion.status}",
        outcome=lambda suggestion: f"{suggestion.get_status_display().lower()} with the model",
    ),
    JobKind.TRIAL: Handler(
        run=try_proposal,
        fail=lambda suggestion, loss: fail_suggestion(suggestion.pk, loss.sentence),
        link=lambda job: reverse("job_log", args=[job.subject.row_id, job.pk]),
        label="Trying a recipe on {job.suggestion.row_id}",
        hint="{job.suggestion.model_name}",
        ending=lambda suggestion: f"{suggestion}: {suggestion.sentence or 'the try failed.'}",
    ),
    JobKind.GRADE: Handler(
        run=grade_prediction,
        fail=lambda prediction, loss: fail_predictions([prediction.pk], loss.sentence),
        link=lambda job: job.subject.get_absolute_url(),
        label="Grading {job.prediction.row_id}",
        hint="{job.prediction.run}",
        ending=lambda prediction: f"{prediction.run} {prediction.given_id} {prediction.outcome}",
        outcome=lambda prediction: prediction.outcome,
    ),
    JobKind.VERIFY: Handler(
        run=lambda job, row: verify_row(job, row, then=request_automatically),
        fail=lose_row,
        link=lambda job: reverse("job_log", args=[job.row_id, job.pk]),
        label="Verifying {job.row_id}",
        hint="{job.row.repo}",
        ending=_how_it_ended,
        outcome=lambda row: row.state,
    ),
}
