"""What waits in the verify queue. Each query reads an index in order, so a long queue costs little."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery

from curation.models import Batch, FrozenRow, Job, QueueName, Row, State, WorkerGroup
from curation.models.jobs import ANY_LANGUAGE
from grading.core.task import Language


class Waiting(NamedTuple):
    """A row or a prediction, with what a worker chooses it by."""

    key: str | int
    position: int
    repo: str
    upstream_id: str


def first_rows(languages: Collection[Language], most: int) -> list[Waiting]:
    """In the order of import, and all of the highest priority that has any."""
    for priority in _priorities():
        rows = queued_rows(languages, Batch.objects.exclude(paused=False, priority=priority))
        if found := rows.values_list("id", "position", "repo", "upstream_id")[:most]:
            return [Waiting(*each) for each in found]
    return []


def _priorities() -> list[int]:
    priorities = Batch.objects.filter(paused=False).order_by("-priority").values_list("priority", flat=True)
    if len(found := list(priorities.distinct())) < 3:
        return found
    # Each one that is tried in vain costs a pass over the queue, and finished batches keep theirs.
    return list(priorities.filter(pk__in=Row.objects.filter(state=State.PENDING).values("batch")).distinct())


def first_predictions(languages: Collection[Language], most: int) -> list[Waiting]:
    jobs = queued_predictions(languages).order_by("prediction_id")
    found = jobs.values_list("prediction_id", _frozen("repo"), _frozen("upstream_id"))[:most]
    return [Waiting(key, key, repo, upstream_id) for key, repo, upstream_id in found]


def count_waiting(languages: Collection[Language], most: int) -> int:
    count = queued_rows(languages, Batch.objects.filter(paused=True)).values("id")[:most].count()
    for jobs in (queued_predictions(languages), queued_errands(languages)):
        if count < most:
            count += jobs.order_by()[: most - count].count()
    return count


def stranded_languages() -> list[Language]:
    """Those with waiting work that no live worker takes."""
    alive = list(WorkerGroup.objects.alive())
    taken = {language for group in alive for language in group.takes(alive)}
    if not (left := _others(taken)):
        return []
    waiting = rows_by_language(left) + predictions_by_language(left) + errands_by_language(left)
    return [each for each in left if waiting[each]]


def queued_rows(languages: Collection[Language], passed_over: QuerySet[Batch]) -> QuerySet[Row]:
    # Negations, which no index can serve, so that SQLite keeps to the one that is already in order.
    rows = Row.objects.filter(state=State.PENDING).exclude(batch__in=passed_over.values("pk"))
    queued = Job.objects.filter(row=OuterRef("pk"), status=Job.Status.QUEUED)
    return rows.exclude(language__in=_others(languages)).filter(Exists(queued))


def rows_by_language(languages: Collection[Language]) -> Counter[str]:
    rows = queued_rows(languages, Batch.objects.filter(paused=True))
    return Counter(dict(rows.order_by().values_list("language").annotate(Count("id"))))


def predictions_by_language(languages: Collection[Language]) -> Counter[str]:
    return Counter(queued_predictions(languages).order_by().values_list(_frozen("language"), flat=True))


def errands_by_language(languages: Collection[Language]) -> Counter[str]:
    return Counter(dict(queued_errands(languages).order_by().values_list("language").annotate(Count("id"))))


def queued_errands(languages: Collection[Language]) -> QuerySet[Job]:
    """Errands are the queue's jobs that state their own `language`: all but verifying and grading."""
    wanted = [ANY_LANGUAGE, *languages] if languages else []
    return Job.objects.filter(status=Job.Status.QUEUED, queue=QueueName.VERIFY, language__in=wanted)


def queued_predictions(languages: Collection[Language]) -> QuerySet[Job]:
    jobs = Job.objects.filter(status=Job.Status.QUEUED, queue=QueueName.VERIFY, prediction__gt=0)
    if others := _others(languages):
        return jobs.exclude(Exists(_frozen_row().filter(language__in=others)))
    return jobs


def _frozen_row() -> QuerySet[FrozenRow]:
    release, row_id = OuterRef("prediction__run__release"), OuterRef("prediction__row_id")
    return FrozenRow.objects.filter(release=release, row_id=row_id).order_by()


def _frozen(field: str) -> Subquery:
    return Subquery(_frozen_row().values(field))


def _others(languages: Collection[Language]) -> list[Language]:
    return [each for each in Language if each not in languages]
