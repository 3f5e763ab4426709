"""Which job a worker group should claim next."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.conf import settings

from curation.models import Job, JobKind, QueueName, WorkerGroup
from curation.queue.affinity import WINDOW, choose
from curation.queue.backlog import first_predictions, first_rows, queued_errands
from grading.core.task import Language
from grading.workspace.cache.sizes import held_repositories

# Where thousands may wait, a host chooses among the first. Every other kind goes oldest first.
FRONTS = {JobKind.VERIFY: first_rows, JobKind.GRADE: first_predictions}

_measured: ContextVar[frozenset[str]] = ContextVar("measured", default=frozenset())


@contextmanager
def only_measuring(row_ids: Collection[str]) -> Iterator[None]:
    """Workers that are forked inside it take these rows' strength jobs, and leave the rest of the queue."""
    token = _measured.set(frozenset(row_ids))
    try:
        yield
    finally:
        _measured.reset(token)


def next_in_turn(queue: str, group_name: str) -> Job | None:
    if queue == QueueName.MODEL:
        firsts = (Job.objects.waiting(queue).filter(kind=kind).first() for kind in _kinds_in_turn(queue))
        return next(filter(None, firsts), None)
    if queue != QueueName.VERIFY:
        return Job.objects.waiting(queue).first()
    languages, neighbours = _standing(group_name)
    if row_ids := _measured.get():
        waiting = queued_errands(languages).values_list("pk", "strength")
        wanted = (Job.objects.filter(pk=pk).first() for pk, row_id in waiting if row_id in row_ids)
        return next(filter(None, wanted), None)
    found = (_next_of(kind, languages, neighbours) for kind in _kinds_in_turn(queue))
    return next(filter(None, found), None)


def languages_of(group_name: str) -> Collection[Language]:
    return _standing(group_name)[0]


def _standing(group_name: str) -> tuple[Collection[Language], list[str]]:
    """The languages that the worker group takes, and the worker groups on its host."""
    if not group_name:
        return tuple(Language), [group_name]
    group, alive = WorkerGroup.objects.filter(name=group_name).first(), list(WorkerGroup.objects.alive())
    if group is None:
        # It was given up for dead, and is woken again once it has reported.
        return (), []
    return group.takes(alive), [group_name, *(each.name for each in alive if each.host == group.host)]


def _kinds_in_turn(queue: str) -> list[JobKind]:
    """The kinds of job take turns, so that none waits behind thousands of another."""
    turns = [kind for kind in JobKind if kind.queue == queue]
    started = Job.objects.filter(queue=queue, started_at__isnull=False).order_by("-started_at")
    last = started.values_list("kind", flat=True).first()
    after = turns.index(JobKind(last)) + 1 if last in turns else 0
    return turns[after:] + turns[:after]


def _next_of(kind: JobKind, languages: Collection[Language], neighbours: Collection[str]) -> Job | None:
    if kind not in FRONTS:
        return queued_errands(languages).filter(kind=kind).first()
    while waiting := FRONTS[kind](languages, WINDOW):
        key = choose(waiting, neighbours, held_repositories(settings.HARNESS)).key
        if job := Job.objects.filter(status=Job.Status.QUEUED, kind=kind, **kind.subject_fields(key)).first():
            return job
    return None
