from collections.abc import Iterable
from datetime import timedelta
from enum import StrEnum
from typing import Any, Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from curation.models.additions import Addition
from curation.models.batches import Batch
from curation.models.catalogues import Catalogue
from curation.models.fields import PackedField
from curation.models.grading_runs import Prediction
from curation.models.releases import Release
from curation.models.rows import Row, reason_choices
from curation.models.strength import Strength
from curation.models.suggestions import Suggestion
from grading.core.task import Language

# A job or worker group that has been silent for this long is taken for dead.
LEASE = timedelta(seconds=45)
# For a job that any verifying worker may take.
ANY_LANGUAGE = "any"


class QueueName(models.TextChoices):
    """All but verifying and grading has its own worker, so that it never waits behind a long test run."""

    QUICK = "quick"
    # Short work that may first have to clone a repository, and so must not hold up the quick queue.
    FETCH = "fetch"
    # Mining, which may wait an hour for a rate limit.
    MINE = "mine"
    # Whatever waits for the server at PATCHBENCH_MODEL_URL, and so costs this host little.
    MODEL = "model"
    VERIFY = "verify"


# How many workers `serve` and `process` have for each, whatever their `--workers`.
SIDE_QUEUES = {QueueName.QUICK: 1, QueueName.FETCH: 1, QueueName.MINE: 1, QueueName.MODEL: 4}


class JobKind(StrEnum):
    """Its stored name, the field of `Job` that holds what it works on, and its queue.

    `curation.actions.jobs.registry` says how each one runs, fails and is shown.
    """

    IMPORT = "import", "batch", QueueName.QUICK
    RELEASE = "release", "release", QueueName.QUICK
    AUDIT = "audit", "", QueueName.FETCH
    ADDITION = "addition", "addition", QueueName.FETCH
    CATALOGUE = "catalogue", "catalogue", QueueName.FETCH
    MINE = "mine", "batch", QueueName.MINE
    # The kinds of the model queue take turns, and so do those of the verify queue, in this order.
    ASK = "ask", "prediction", QueueName.MODEL
    SUGGEST = "suggest", "suggestion", QueueName.MODEL
    INJECT = "inject", "batch", QueueName.VERIFY
    STRENGTH = "strength", "strength", QueueName.VERIFY
    TRIAL = "trial", "suggestion", QueueName.VERIFY
    GRADE = "grade", "prediction", QueueName.VERIFY
    VERIFY = "verify", "row", QueueName.VERIFY

    subject: str
    queue: str

    def __new__(cls, name: str, subject: str = "", queue: str = "") -> Self:
        kind = str.__new__(cls, name)
        kind._value_, kind.subject, kind.queue = name, subject, queue
        return kind

    def subject_fields(self, key: object) -> dict[str, Any]:
        return {f"{self.subject}_id": key} if self.subject else {}


def _has_only_the_subject_of(kind: JobKind) -> Q:
    empty = {f"{each.subject}__isnull": each.subject != kind.subject for each in JobKind if each.subject}
    return Q(kind=kind.value, **empty)


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self) -> "JobQuerySet":
        return self.filter(status__in=[Job.Status.QUEUED, Job.Status.RUNNING])

    def due(self) -> "JobQuerySet":
        """Unfinished, and not held back by a pause."""
        return self.unfinished().exclude(status=Job.Status.QUEUED, row__batch__paused=True)

    def waiting(self, queue: str) -> "JobQuerySet":
        """Oldest first. Where kinds take turns, `queue.next_job` decides which one is claimed."""
        return self.due().filter(status=Job.Status.QUEUED, queue=queue)

    def verifying(self) -> "JobQuerySet":
        return self.filter(kind=JobKind.VERIFY)

    def running(self) -> "JobQuerySet":
        return self.filter(status=Job.Status.RUNNING)


class Job(models.Model):
    """One attempt at a piece of queued work, such as verifying a row.

    A retry is a new job, and only a running job may write, so a superseded attempt can change nothing.
    """

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        FINISHED = "finished"
        # Its worker was told to stop.
        INTERRUPTED = "interrupted"
        # Its worker died or fell silent.
        LOST = "lost"
        CANCELLED = "cancelled"

    kind = models.CharField(max_length=16)
    # The subjects. A job has only the one that its kind names.
    row = models.ForeignKey(Row, models.CASCADE, null=True, related_name="jobs")
    batch = models.ForeignKey(Batch, models.CASCADE, null=True, related_name="jobs")
    release = models.ForeignKey(Release, models.CASCADE, null=True, related_name="jobs")
    addition = models.ForeignKey(Addition, models.CASCADE, null=True, related_name="jobs")
    catalogue = models.ForeignKey(Catalogue, models.CASCADE, null=True, related_name="jobs")
    prediction = models.ForeignKey(Prediction, models.CASCADE, null=True, related_name="jobs")
    strength = models.ForeignKey(Strength, models.CASCADE, null=True, related_name="jobs")
    suggestion = models.ForeignKey(Suggestion, models.CASCADE, null=True, related_name="jobs")
    queue = models.CharField(max_length=16, choices=QueueName)
    # What its worker must be able to run, for a job of the verify queue that has no row or prediction.
    language = models.CharField(max_length=16, blank=True, default="")
    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED)
    # How many attempts in a row were lost before this one.
    losses = models.PositiveSmallIntegerField(default=0)

    group = models.CharField(max_length=255, blank=True)
    pid = models.PositiveIntegerField(null=True)
    queued_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    # Both are empty when the work succeeded.
    reason = models.CharField(max_length=32, choices=reason_choices, blank=True)
    sentence = models.TextField(blank=True)
    # The test that the sentence names, and its status before, before, after and after the fix.
    blamed_test = models.TextField(blank=True)
    blamed_statuses = models.JSONField(default=list)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["status", "queue", "prediction"]),
            models.Index(fields=["status", "queue", "language"]),
            models.Index(fields=["row", "status"]),
            models.Index(fields=["queue", "started_at"]),
            models.Index(fields=["kind", "status", "id"]),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["row"], condition=Q(status__in=["queued", "running"]), name="one_open_run_per_row"
            ),
            models.CheckConstraint(
                condition=Q(*map(_has_only_the_subject_of, JobKind), _connector=Q.OR),
                name="job_has_the_subject_of_its_kind",
            ),
        ]

    def __str__(self) -> str:
        return f"Job {self.id}"

    @property
    def subject(self) -> Any:
        field = JobKind(self.kind).subject
        return getattr(self, field) if field else None

    @property
    def subject_key(self) -> Any:
        field = JobKind(self.kind).subject
        return getattr(self, f"{field}_id") if field else None

    @property
    def seconds(self) -> float | None:
        if self.started_at is None:
            return None
        return ((self.finished_at or timezone.now()) - self.started_at).total_seconds()


class Step(models.Model):
    """One command of a job."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="steps")
    phase = models.CharField(max_length=16)
    title = models.TextField()
    command = models.TextField()
    output: PackedField[str] = PackedField(of=str, default="")
    # None while the command runs, and for good if it had to be stopped.
    exit_code = models.IntegerField(null=True)
    seconds = models.FloatField(default=0)
    finished = models.BooleanField(default=False)
    started_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.title


class WorkerGroupQuerySet(models.QuerySet["WorkerGroup"]):
    def alive(self) -> "WorkerGroupQuerySet":
        return self.filter(seen_at__gte=timezone.now() - LEASE)

    def workers_alive(self) -> int:
        return sum(self.alive().values_list("workers", flat=True))


class WorkerGroup(models.Model):
    """The workers under one `serve`, `process` or `worker` command."""

    # In `disk`: toolchains and downloads that belong to no one repository.
    SHARED = ""

    name = models.CharField(primary_key=True, max_length=255)
    workers = models.PositiveSmallIntegerField()
    seen_at = models.DateTimeField()
    host = models.CharField(max_length=255, blank=True, default="")
    version = models.CharField(max_length=64, blank=True, default="")
    # "on", "off" or "broken".
    sandbox = models.CharField(max_length=16, blank=True, default="")
    # Why not, for each language that it leaves to others.
    declined = models.JSONField(default=dict)
    # It takes what no live worker group can run, so that those rows end blocked, with the remedy.
    last_resort = models.BooleanField(default=False)
    # Bytes of cache, by repository.
    disk = models.JSONField(default=dict)
    # Why it starts no job for now, if its disk is full.
    shortage = models.TextField(blank=True, default="")

    objects = WorkerGroupQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    @property
    def languages(self) -> list[Language]:
        return [each for each in Language if self.workers and each not in self.declined]

    def takes(self, alive: Iterable["WorkerGroup"]) -> frozenset[Language]:
        if self.workers and self.last_resort:
            covered = {language for group in alive for language in group.languages}
            return frozenset(self.languages) | (frozenset(Language) - covered)
        return frozenset(self.languages)
