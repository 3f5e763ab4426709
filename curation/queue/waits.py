"""Why a queued job has not started. Each rule by which `next_job` passes a job over has its words here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db.models import Q

from curation.models import Batch, FrozenRow, Job, QueueName, WorkerGroup
from curation.models.jobs import ANY_LANGUAGE, SIDE_QUEUES
from curation.queue.backlog import queued_errands, queued_predictions, queued_rows
from curation.queue.disk_space import shortage
from grading.core.task import Language

_FOR_A_WORKER = "Waiting for a worker"


@dataclass(frozen=True)
class Wait:
    heading: str
    sentence: str
    # Time alone will not end it.
    stalled: bool = False


def wait_of(job: Job) -> Wait | None:
    """None for a job that is not queued."""
    if job.status != Job.Status.QUEUED:
        return None
    if job.row and job.row.batch.paused:
        sentence = f"No job of batch {job.row.batch_id} starts until an admin resumes it."
        return Wait("Waiting in a paused batch", sentence, stalled=True)
    alive = list(WorkerGroup.objects.alive())
    return _for_verifying(job, alive) if job.queue == QueueName.VERIFY else _in_side_queue(job, alive)


def _for_verifying(job: Job, alive: Sequence[WorkerGroup]) -> Wait:
    if not any(group.workers for group in alive):
        return _for_no_worker("patchbench worker")
    language = _language_of(job)
    takes = {group: languages for group in alive if (languages := group.takes(alive))}
    able = [group for group in takes if language is None or language in takes[group]]
    if not able:
        heading = f"{_FOR_A_WORKER} that can run {language.label if language else 'it'}"
        return Wait(heading, "No live one can; the Workers page says what each host lacks.", stalled=True)
    if not (ready := [group for group in able if not group.shortage]):
        return _for_shortage(able[0].shortage)
    busy = Job.objects.running().filter(queue=job.queue, group__in=[group.name for group in ready]).count()
    ahead = _count_ahead(job, {each for group in ready for each in takes[group]})
    return _for_turn(ahead, sum(group.workers for group in ready) - busy)


def _in_side_queue(job: Job, alive: Sequence[WorkerGroup]) -> Wait:
    """The group that serves the pages has workers for each of these queues, whatever its `--workers`."""
    if not alive:
        return _for_no_worker("patchbench process")
    if cause := shortage() or (alive[0].shortage if all(group.shortage for group in alive) else ""):
        return _for_shortage(cause)
    # A command that does a job itself takes up no worker.
    busy = Job.objects.running().filter(queue=job.queue, group__in=[group.name for group in alive]).count()
    ahead = Job.objects.waiting(job.queue).filter(pk__lt=job.pk)
    if job.queue == QueueName.MODEL:
        # Its kinds take turns.
        ahead = ahead.filter(kind=job.kind)
    return _for_turn(ahead.count(), SIDE_QUEUES[QueueName(job.queue)] - busy)


def _for_no_worker(command: str) -> Wait:
    return Wait(_FOR_A_WORKER, f"No worker is alive. An admin can start one with “{command}”.", stalled=True)


def _for_shortage(cause: str) -> Wait:
    return Wait("Waiting for a host that can start jobs", cause, stalled=True)


def _for_turn(ahead: int, idle: int) -> Wait:
    if ahead < idle:
        return Wait("About to start", "A worker is free to take it.")
    busy = "Every worker that can take it is busy. " if idle <= 0 else ""
    place = f"{ahead:,} {'job is' if ahead == 1 else 'jobs are'} ahead of it." if ahead else "It is next."
    return Wait("Waiting for its turn", busy + place)


def _language_of(job: Job) -> Language | None:
    if job.row:
        return Language(job.row.language)
    if job.prediction:
        rows = FrozenRow.objects.filter(release=job.prediction.run.release_id, row_id=job.prediction.row_id)
        return next(map(Language, rows.values_list("language", flat=True)), None)
    return None if job.language == ANY_LANGUAGE else Language(job.language)


def _count_ahead(job: Job, languages: Collection[Language]) -> int:
    """Of its own kind, since the kinds take turns. A host may still prefer a row that it has cached."""
    if job.row:
        priority = job.row.batch.priority
        rows = queued_rows(languages, Batch.objects.filter(Q(paused=True) | Q(priority__lt=priority)))
        sooner = Batch.objects.filter(priority__gt=priority).values("pk")
        return rows.filter(Q(position__lt=job.row.position) | Q(batch__in=sooner)).count()
    if job.prediction_id:
        return queued_predictions(languages).filter(prediction__lt=job.prediction_id).count()
    return queued_errands(languages).filter(kind=job.kind, pk__lt=job.pk).count()
