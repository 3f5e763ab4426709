"""A stand-in as the model that helps."""

import json
from contextlib import contextmanager

from curation.actions.grading_runs import job_client
from curation.actions.suggestions.controls import request_suggestions
from curation.jobs import work
from curation.models import Job, QueueName
from tests.support.model_server import KEY, answers, model_server

NAME = "tiny-helper"


@contextmanager
def helping(monkeypatch):
    with model_server() as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("PATCHBENCH_MODEL_URL", server.url)
        monkeypatch.setenv("PATCHBENCH_MODEL_KEY", KEY)
        monkeypatch.setenv("PATCHBENCH_MODEL", NAME)
        monkeypatch.setattr(job_client, "RETRIES", 0)
        yield server


def replies(**fields):
    return answers(json.dumps(fields))


def ask_all():
    while Job.objects.waiting(QueueName.MODEL).exists():
        work(QueueName.MODEL)


def suggest(kind, *rows):
    """Asks about the rows, and gives the last one's suggestion once all have ended."""
    request_suggestions(None, kind, [row.pk for row in rows])
    ask_all()
    return rows[-1].suggestions.filter(kind=kind).last()
