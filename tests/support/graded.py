"""Grading runs for tests, as workers would have left them."""

import io
import json

from django.utils.html import strip_tags

from curation.actions.grading_runs.uploads import queue_grading
from curation.models import GradingRun, Job
from grading.evaluation.outcomes import Grade, Outcome
from tests.support.builders import GOLD_PATCH


def predictions_file(answers, model="tiny"):
    lines = [
        {"instance_id": given, "model_name_or_path": model, "model_patch": answer}
        for given, answer in answers.items()
    ]
    file = io.BytesIO("".join(json.dumps(line) + "\n" for line in lines).encode())
    file.name = "predictions.jsonl"
    return file


def make_run(release, grades, model="tiny", answer=GOLD_PATCH, **conditions):
    """`grades` has a Grade or an outcome for each of the release's first rows. None leaves one waiting."""
    ids = list(release.rows.values_list("row_id", flat=True))[: len(grades)]
    run = GradingRun(release=release, **conditions)
    queue_grading(None, run, "predictions.jsonl", predictions_file(dict.fromkeys(ids, answer), model))
    for prediction, grade in zip(run.predictions.all(), grades, strict=True):
        if grade:
            prediction.grade = grade if isinstance(grade, Grade) else Grade(Outcome(grade))
            prediction.outcome = prediction.grade.outcome
            prediction.save()
            prediction.jobs.update(status=Job.Status.FINISHED)
    return run


def words(response):
    return " ".join(strip_tags(response.text.replace("<", " <")).split())


def json_file(*documents, name="file.json"):
    file = io.BytesIO("".join(json.dumps(each) + "\n" for each in documents).encode())
    file.name = name
    return file
