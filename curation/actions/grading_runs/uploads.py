"""Grading runs from files: predictions to grade, or a report that was made elsewhere."""

import shutil
from collections.abc import Iterator, Sized
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any, NamedTuple, cast

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import Field

from curation.actions.grading_runs.prompts import prompting_of
from curation.actions.grading_runs.report_files import Report, read_report
from curation.actions.grading_runs.storing import store_run
from curation.errors import Refused
from curation.models import GradingRun, JobKind, Prediction, Release
from curation.models.grading_runs import LONGEST_NAME, MOST_SAMPLES, Exchange, UploadedReport
from curation.sources.checks import storable
from grading.core.data_files import UnreadableFile
from grading.evaluation.cutoff import read_cutoff
from grading.evaluation.matches import SameRowTwice, match
from grading.evaluation.outcomes import Outcome
from grading.evaluation.predictions import OtherModel, Predictions, Sample, read_predictions
from grading.evaluation.report import Conditions
from grading.release.folder import MANIFEST, TASKS
from grading.release.row import RowIds


class File(NamedTuple):
    name: str
    content: IO[bytes]


class WrongPredictions(Refused):
    """The report is in order, but the predictions that came with it are not."""


def queue_grading(actor: User, run: GradingRun, file_name: str, content: IO[bytes]) -> str:
    """`run` is unsaved, and holds the release and the conditions. Gives a caution, or nothing."""
    read, predictions = _read_answers(run, File(file_name, content), run.model_name)
    _name(run, read.model)
    _state_conditions(run, read.conditions)
    store_run(actor, run, predictions, JobKind.GRADE, "Uploaded the predictions of")
    return read.caution(run.release.contents.files[TASKS].sha256)


def store_report(actor: User, run: GradingRun, file: File, answers: File | None) -> None:
    """Nothing is graded. What `run` leaves unstated is read from the report."""
    with _on_disk(file.content) as path:
        report = read_report(path)
    heading = report.heading
    _check_release(run.release, report)
    _check_samples(report.samples)
    _name(run, heading.model)
    _state_conditions(run, heading.conditions)
    try:
        answered = _answers_for(run, report, answers) if answers else {}
    except Refused as refusal:
        raise WrongPredictions(str(refusal)) from refusal
    predictions = []
    for number, sample in report.samples.items():
        for ours, grade in sample.grades.items():
            each = answered.get((number, ours)) or Prediction(run=run, row_id=ours)
            each.sample, each.given_id = number, storable(sample.given[ours])
            each.outcome, each.grade = grade.outcome, grade
            predictions.append(each)
    run.sample_numbers = list(report.samples)
    run.unknown_ids = list({given: None for sample in report.samples.values() for given in sample.unknown})
    tokens = asdict(heading.tokens) if heading.tokens else None
    run.report = UploadedReport(file.name, heading.harness_version[:64], heading.test_timeout, tokens)
    store_run(actor, run, predictions, None, "Uploaded the report of")


@contextmanager
def _on_disk(content: IO[bytes]) -> Iterator[Path]:
    with NamedTemporaryFile() as copy:
        shutil.copyfileobj(content, copy)
        copy.flush()
        try:
            yield Path(copy.name)
        except (UnreadableFile, SameRowTwice) as error:
            raise Refused(str(error)) from error


def _name(run: GradingRun, model: str) -> None:
    # A name that is a path differs only at its end.
    run.model_name = run.model_name or storable(model[-LONGEST_NAME:]).strip()
    if not run.model_name:
        raise Refused("The file names no model. Give the model's name.")


def _check_samples(samples: Sized) -> None:
    if len(samples) > MOST_SAMPLES:
        raise Refused(f"The file has {len(samples):,} samples, and a grading run takes {MOST_SAMPLES}.")


def _read_answers(run: GradingRun, file: File, model: str) -> tuple[Predictions, list[Prediction]]:
    """It fills in what the file tells of the run."""
    ids = RowIds(dict(run.release.rows.values_list("row_id", "upstream_id")))
    with _on_disk(file.content) as path:
        read = _predictions_of(path, model)
        _check_samples(read.samples)
        matchings = {number: match(ids, sample.answers) for number, sample in read.samples.items()}
        run.prompting = prompting_of(path, run.release)
    run.file_name, run.sample_numbers = storable(file.name), list(read.samples)
    run.unknown_ids = list({given: None for each in matchings.values() for given in each.unknown})
    predictions = [
        Prediction(
            run=run, row_id=ours, given_id=given, sample=number, **_fields(read.samples[number], given)
        )
        for number, matching in matchings.items()
        for ours, given in matching.given.items()
    ]
    if not predictions:
        raise Refused(
            f"No prediction is for a row of {run.release}: the file's ids are like "
            f"{run.unknown_ids[0][:100]}, and the release's like {ids.ours[0]}. Check the release."
        )
    return read, predictions


def _fields(sample: Sample, given: str) -> dict[str, object]:
    usage = sample.usage.get(given)
    exchange = Exchange(trajectory=[asdict(message) for message in sample.trajectories.get(given, ())])
    return {"answer": sample.answers[given], "exchange": exchange, **(asdict(usage) if usage else {})}


def _predictions_of(path: Path, model: str) -> Predictions:
    """The name chooses among a file's several models. Otherwise it is only what the pages call the run."""
    try:
        return read_predictions(path, model or None)
    except OtherModel:
        return read_predictions(path)


def _check_release(release: Release, report: Report) -> None:
    stated = report.heading.release
    if stated.sha256 != release.contents.files[MANIFEST].sha256:
        for other in Release.objects.ready():
            if stated.sha256 == other.contents.files[MANIFEST].sha256:
                raise Refused(f"The report is on {other}, not {release}. Choose that release.")
        raise Refused(
            f"The report is on a release that is not here: “{stated.name[:100]}”, of {stated.rows:,} rows. "
            f"Its manifest's checksum is not that of {release}."
        )
    ours = set(release.rows.values_list("row_id", flat=True))
    if stated.rows != len(ours) or any(sample.grades.keys() - ours for sample in report.samples.values()):
        raise Refused(f"The report is damaged or was edited: its rows are not those of {release}.")


def _state_conditions(run: GradingRun, conditions: Conditions) -> None:
    """The form's word comes first."""
    for name, value in asdict(conditions).items():
        if value is not None and getattr(run, name) in (None, ""):
            field = cast("Field[Any, Any]", run._meta.get_field(name))
            try:
                value = read_cutoff(value) if name == "training_cutoff" else value
                setattr(run, name, field.clean(storable(value) if isinstance(value, str) else value, run))
            except ValidationError as error:
                raise Refused(f"The file's {name} cannot be used: {error.messages[0]}") from None
            except ValueError as error:
                raise Refused(f"The file's {name} cannot be used: {error}") from None


def _answers_for(run: GradingRun, report: Report, file: File) -> dict[tuple[int, str], Prediction]:
    """By the report's sample number and our id. Answers that the report did not grade are left out."""
    read, predictions = _read_answers(run, file, report.heading.model)
    other = "These are not the predictions that the report graded"
    if read.model and report.heading.model and read.model != report.heading.model:
        raise Refused(f"{other}: they are by {read.model[:200]}, and it is on {report.heading.model[:200]}.")
    if (theirs := len(read.samples)) != len(report.samples):
        raise Refused(f"{other}: their number of samples is {theirs}, and its is {len(report.samples)}.")
    # A plain report does not say what number its one sample had.
    found = {(each.sample if theirs > 1 else min(report.samples), each.row_id): each for each in predictions}
    for number, sample in report.samples.items():
        for ours, grade in sample.grades.items():
            if (each := found.get((number, ours))) is None:
                raise Refused(f"{other}: they lack an answer for {ours}.")
            is_empty = grade.outcome is Outcome.EMPTY_PATCH
            if grade.outcome is not Outcome.ERROR and is_empty == bool(each.answer.strip()):
                raise Refused(f"{other}: only one of the two has an empty answer for {ours}.")
    return found
