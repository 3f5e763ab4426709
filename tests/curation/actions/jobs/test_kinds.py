"""What holds for every kind of job."""

import pytest
from django.db import IntegrityError, transaction
from django.utils import timezone

from curation.actions.jobs.recovery import fail_job
from curation.actions.jobs.registry import HANDLERS
from curation.models import Batch, Catalogue, Job, JobKind, Release, State, Strength, WorkerGroup
from curation.queue.claims import held_by
from curation.queue.controls import enqueue
from grading.core.errors import Reason
from tests.support.builders import make_row

pytestmark = pytest.mark.django_db

LABELS = {
    "import": "Importing batch ",
    "release": "Writing release ",
    "audit": "Reading licences",
    "addition": "Adding a file to patchbench-python-real-0001",
    "catalogue": "Reading the code of patchbench-python-real-0001",
    "mine": "The name of a batch",
    "inject": "The name of a batch",
    "strength": "Measuring the tests of patchbench-python-real-0001",
    "ask": "Asking about patchbench-python-real-0001",
    "suggest": "A recipe for patchbench-python-real-0001",
    "trial": "Trying a recipe on patchbench-python-real-0001",
    "grade": "Grading patchbench-python-real-0001",
    "verify": "Verifying patchbench-python-real-0001",
}


@pytest.fixture
def subjects(admin):
    """The key of one subject for each foreign key of `Job`."""
    row, release = make_row(State.PENDING), Release.objects.create()
    Job.objects.all().delete()
    return {
        "row": row.pk,
        "batch": Batch.objects.create(name="The name of a batch").pk,
        "release": release.pk,
        "addition": row.additions.create(path="a.py", requested_by=admin, revision_number=1).pk,
        "catalogue": Catalogue.objects.create(row=row, measured_at=row.updated_at).pk,
        "prediction": release.grading_runs.create(model_name="m").predictions.create(row_id=row.pk).pk,
        "strength": Strength.objects.create(row=row).pk,
        "suggestion": row.suggestions.create(kind="recipe", revision=row.current_revision()).pk,
    }


def test_every_kind_is_registered():
    assert set(HANDLERS) == set(JobKind) == set(LABELS)


@pytest.mark.parametrize("kind", JobKind)
def test_a_job_is_shown_and_can_fail(kind, subjects, admin, client):
    enqueue(kind, [subjects.get(kind.subject)])
    Job.objects.update(**held_by("group"))
    WorkerGroup.objects.create(name="group", workers=1, seen_at=timezone.now())
    job = Job.objects.get(queue=kind.queue)
    client.force_login(admin)

    assert f'<a href="{HANDLERS[kind].link(job)}">{LABELS[kind]}' in client.get("/dashboard/workers/").text

    fail_job(job, Reason.INTERNAL_ERROR, "It broke.", "Traceback")
    assert Job.objects.values_list("status", "sentence").get() == ("finished", "It broke.")


def test_a_job_has_the_subject_of_its_kind_and_no_other(subjects):
    row, batch = {"row_id": subjects["row"]}, {"batch_id": subjects["batch"]}
    for kind, fields in [("", {}), ("other", row), ("verify", {}), ("verify", row | batch), ("audit", batch)]:
        with pytest.raises(IntegrityError, match="subject_of_its_kind"), transaction.atomic():
            Job.objects.create(kind=kind, **fields)
