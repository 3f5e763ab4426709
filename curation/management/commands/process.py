from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.db.models import CharField
from django.db.models.functions import Cast, Coalesce

from curation.actions.jobs.recovery import sweep
from curation.actions.jobs.registry import HANDLERS
from curation.management.base import PatchBenchCommand, count_of
from curation.management.progress import Progress
from curation.management.worker_groups import add_workers_option, every_queue, group_at_work
from curation.models import Batch, Job, JobKind, Row, State
from curation.workers.doctor import Health, sandbox_finding
from curation.workers.registration import Registration

# Seconds: enough for a restart of Redis. A script that waits for this command must not wait for ever.
REDIS_PATIENCE = 30


class Command(PatchBenchCommand):
    help = "Verify every pending row, but for paused batches, and finish every grading run. Needs no server."
    example = "patchbench process --workers 4"

    def add_arguments(self, parser: CommandParser) -> None:
        add_workers_option(parser, fewest=1)

    def handle(self, *, workers: int, **_: Any) -> None:
        self._due = _due_subjects()
        if not any(self._due.values()):
            self.say(_paused() or "No row is pending.")
            return
        if (sandbox := sandbox_finding()).health != Health.OK:
            self.say(sandbox.text)
        for batch in (searches := Batch.objects.searches().filter(finished_at=None).order_by("id")):
            self.say(f"{batch}, as batch {batch.pk}.")
        self.say(f"{self._work(searching=bool(searches))} with {count_of(workers, 'worker')}.")
        with (
            group_at_work(every_queue(workers), Registration(last_resort=True)) as supervisor,
            Progress(self, forks=True) as progress,
        ):
            supervisor.watch(sweep, done=lambda: self._report(progress), patience=REDIS_PATIENCE)
        if supervisor.told_to_stop:
            ungraded = f" and {self._left(JobKind.GRADE, 'prediction')}" if self._due[JobKind.GRADE] else ""
            unasked = f" and {self._left(JobKind.ASK, 'request')}" if self._due[JobKind.ASK] else ""
            unasked += f" and {self._left(JobKind.SUGGEST, 'suggestion')}" * bool(self._due[JobKind.SUGGEST])
            left = self._left(JobKind.VERIFY, "row") + ungraded + unasked
            raise CommandError(f"Stopped with {left} pending.", returncode=130)
        self.say(f"Done: {progress.tally or 'no row finished'}. {_paused()}".strip())

    def _left(self, kind: JobKind, noun: str) -> str:
        return count_of(len(self._due[kind]), noun)

    def _work(self, *, searching: bool) -> str:
        rows, predictions = self._left(JobKind.VERIFY, "row"), self._left(JobKind.GRADE, "prediction")
        pending = self._due[JobKind.VERIFY]
        if self._due[JobKind.ASK]:
            asking = f"Getting and grading {self._left(JobKind.ASK, 'answer')}"
            return f"{asking}, and verifying {rows}," if pending else asking
        if self._due[JobKind.GRADE]:
            return f"Verifying {rows} and grading {predictions}" if pending else f"Grading {predictions}"
        if self._due[JobKind.STRENGTH] and not pending:
            return f"Measuring the tests of {self._left(JobKind.STRENGTH, 'row')}"
        if self._due[JobKind.SUGGEST] and not pending:
            return f"Asking the model for {self._left(JobKind.SUGGEST, 'suggestion')}"
        return "Verifying what is found" if searching and not pending else f"Verifying {rows}"

    def _report(self, progress: Progress) -> bool:
        """Says what has ended since the last call, and returns whether all work is done."""
        before, self._due = self._due, _due_subjects()
        counted = [kind for kind in JobKind if HANDLERS[kind].outcome]
        progress.expect(sum(len(before[kind] | self._due[kind]) for kind in counted))
        for kind in JobKind:
            if (handler := HANDLERS[kind]).ending:
                for subject in _ended(kind, before[kind] - self._due[kind]):
                    outcome = handler.outcome(subject) if handler.outcome else ""
                    progress.report(handler.ending(subject), outcome)
        return not any(self._due.values())


def _due_subjects() -> dict[JobKind, set[object]]:
    """In one query, so that work which passes from one job to the next is never missed."""
    due: dict[JobKind, set[object]] = {kind: set() for kind in JobKind}
    key = Coalesce(*(Cast(kind.subject, CharField()) for kind in JobKind if kind.subject))
    for kind, subject in Job.objects.due().order_by().values_list("kind", key):
        due[JobKind(kind)].add(subject)
    return due


def _ended(kind: JobKind, keys: set[object]) -> list[Any]:
    """A row also leaves the queue when its batch is paused or withdrawn."""
    model: Any = Job._meta.get_field(kind.subject).related_model
    unfinished = Job.objects.unfinished().filter(kind=kind).values(kind.subject)
    return list(model.objects.exclude(pk__in=unfinished).in_bulk(keys).values())


def _paused() -> str:
    count = Row.objects.filter(state=State.PENDING, batch__paused=True).count()
    return f"Paused batches hold {count_of(count, 'pending row')}; see `patchbench batches`." if count else ""
