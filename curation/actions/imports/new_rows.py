"""Turns candidates into pending rows."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import BinaryField, Value

from curation.models import Batch, Counter, Event, JobKind, Mark, Revision, Row, Submission
from curation.queue.controls import enqueue
from curation.sources.candidate import Candidate


class PackedTasks:
    """Packing is most of the work of storing a row, so it is done before the database is locked."""

    def __init__(self, candidates: Iterable[Candidate]) -> None:
        pack: Any = Submission._meta.get_field("task").get_prep_value
        # By identity: two rows may share a line and an id, and hashing a task is slow.
        self._packed = {id(each.task): pack(each.task) for each in candidates}

    def of(self, candidate: Candidate) -> Any:
        return Value(self._packed[id(candidate.task)], BinaryField())


@transaction.atomic
def add_rows(batch: Batch, new: Sequence[Candidate], tasks: PackedTasks | None = None) -> list[Row]:
    tasks = tasks or PackedTasks(new)
    counters = Counter.objects.in_bulk()
    rows = [_row(batch, candidate, counters) for candidate in new]
    pairs = list(zip(rows, new, strict=True))
    revisions = [
        Revision(
            row=row,
            number=1,
            issue_text=each.issue_text,
            text_kind=each.text_kind,
            issue_model=each.issue_model,
            redacted_tests=each.redacted_tests,
        )
        for row, each in pairs
    ]
    for revision in revisions:
        revision.row.title = revision.title
    for counter in counters.values():
        counter.save()
    Row.objects.bulk_create(rows)
    Revision.objects.bulk_create(revisions)
    Mark.objects.bulk_create(Mark(row=row, value=mark) for row, each in pairs for mark in each.marks)
    Submission.objects.bulk_create(Submission(row=row, task=tasks.of(each)) for row, each in pairs)
    enqueue(JobKind.VERIFY, [row.pk for row in rows])
    Event.objects.bulk_create(_imported(row, each) for row, each in pairs)
    return rows


def _next(counters: dict[str, Counter], name: str) -> int:
    counter = counters.setdefault(name, Counter(name=name))
    counter.last += 1
    return counter.last


def _row(batch: Batch, candidate: Candidate, counters: dict[str, Counter]) -> Row:
    prefix = f"patchbench-{candidate.task.language}-{candidate.source}"
    row = Row(
        id=f"{prefix}-{_next(counters, prefix):04}",
        position=_next(counters, "position"),
        batch=batch,
        upstream_id=candidate.upstream_id,
        fingerprint=candidate.fingerprint,
        language=candidate.task.language,
        source=candidate.source,
        origin=candidate.origin,
        repo=candidate.task.repo,
        community_terms=candidate.community_terms,
    )
    row.date = candidate.date
    return row


def _imported(row: Row, candidate: Candidate) -> Event:
    return Event(row=row, actor=row.batch.created_by, kind=Event.Kind.IMPORTED, text=_source(row, candidate))


def _source(row: Row, candidate: Candidate) -> str:
    batch = row.batch
    if batch.mining:
        place = "git history" if batch.mining.offline else "pull requests"
        return f"Mined from the {place} of {row.repo} as {row.upstream_id}, in batch {batch.pk}."
    if batch.injection:
        commit, seed = candidate.task.base_commit[:12], batch.injection.seed
        return f"Injected into {row.repo} at {commit} with seed {seed}, in batch {batch.pk}."
    return f"Imported from {batch.name}, line {candidate.line}."
