"""The reason that pages give for a job's wait."""

from django.utils import timezone

from curation.actions.imports.batches import pause, prioritise, resume
from curation.actions.releases.creation import export_to
from curation.models import Batch, Job, JobKind, QueueName, State, WorkerGroup
from curation.models.jobs import ANY_LANGUAGE, LEASE
from curation.queue.controls import enqueue
from curation.queue.waits import wait_of
from grading.core.task import Language
from tests.support.builders import make_row
from tests.support.graded import make_run


def said(job):
    wait = wait_of(Job.objects.get(pk=job.pk))
    return wait and f"{wait.heading}. {wait.sentence}"


def queued(kind, **options):
    enqueue(kind, [Batch.objects.create(name="rows.jsonl").pk], **options)
    return Job.objects.last()


def test_the_log_of_a_retried_row_blames_the_pause_and_not_the_idle_worker(group, as_admin):
    row = make_row(State.BLOCKED)
    group("idle")
    pause(None, row.batch_id)

    log = as_admin.post(f"/rows/{row.id}/retry/", follow=True).text

    assert ("Waiting in a paused batch" in log, "Waiting for a worker" in log) == (True, False)
    resume(None, row.batch_id)
    assert said(row.jobs.last()).startswith("About to start")


def test_each_lack_is_named_until_a_worker_can_take_the_job(group, claim):
    job = make_row(State.PENDING, language=Language.GO).jobs.get()
    group("silent", seen_at=timezone.now() - 2 * LEASE)
    group("server", workers=0)
    assert "No worker is alive" in said(job)

    group("snake", Language.PYTHON)
    assert said(job).startswith("Waiting for a worker that can run Go.")

    gopher = group("gopher", Language.GO, shortage="The disk is too full.")
    assert said(job).endswith("The disk is too full.")

    WorkerGroup.objects.update(shortage="")
    assert said(job).startswith("About to start")
    assert (claim(gopher), said(job)) == (job, None)


def test_only_jobs_that_its_workers_would_take_first_are_ahead(group, claim):
    snake = group("snake", Language.PYTHON, workers=1)
    make_row(State.PENDING, language=Language.GO)
    pause(None, make_row(State.PENDING).batch_id)
    first, second, third = (make_row(State.PENDING).jobs.get() for _ in range(3))
    assert said(third) == "Waiting for its turn. 2 jobs are ahead of it."

    assert claim(snake) == first
    assert said(second) == "Waiting for its turn. Every worker that can take it is busy. It is next."

    prioritise(None, third.row.batch_id)
    assert said(second).endswith("1 job is ahead of it.")
    assert said(third).endswith("It is next.")


def test_a_search_for_any_language_waits_only_for_those_of_its_kind(group):
    group("snake", Language.PYTHON, workers=1)
    make_row(State.PENDING)
    first, second = (queued(JobKind.INJECT, language=ANY_LANGUAGE) for _ in range(2))

    assert said(first).startswith("About to start")
    assert said(second).endswith("1 job is ahead of it.")


def test_a_prediction_waits_for_the_language_of_its_row(group, tmp_path):
    for _ in range(2):
        make_row(State.APPROVED, language=Language.GO)
    make_run(export_to(None, tmp_path / "release"), [None, None])
    second = Job.objects.last()
    group("snake", Language.PYTHON)
    assert said(second).startswith("Waiting for a worker that can run Go.")

    group("gopher", Language.GO, workers=1)
    assert said(second).endswith("1 job is ahead of it.")


def test_an_import_needs_no_verifying_worker(group):
    first, second = queued(JobKind.IMPORT), queued(JobKind.IMPORT)
    assert "No worker is alive" in said(first)

    group("server", workers=0)
    assert said(first).startswith("About to start")

    Job.objects.filter(pk=first.pk, queue=QueueName.QUICK).update(status=Job.Status.RUNNING, group="server")
    assert said(second).endswith("is busy. It is next.")

    WorkerGroup.objects.update(shortage="Redis does not answer.")
    assert said(second).endswith("Redis does not answer.")
