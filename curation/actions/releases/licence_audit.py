"""Reads the licences of rows that have none recorded. No test is run."""

from django.db import transaction
from django.db.models import QuerySet

from curation.actions.licences import licence_for
from curation.actions.verification.measurement import config_for, read_licence
from curation.models import Job, JobKind, Row
from curation.queue.claims import finishing
from curation.queue.controls import enqueue
from grading.core.errors import Reason, RowError


def unaudited(rows: QuerySet[Row]) -> QuerySet[Row]:
    """Only rows that passed verification, as no other can be released."""
    return rows.filter(licence=None, measurement__context__isnull=False)


def audit_rows(rows: QuerySet[Row]) -> dict[str, str]:
    """Call it outside a transaction, as it may fetch. Returns why, for each repository that was not read."""
    problems: dict[str, str] = {}
    unreachable: set[str] = set()
    for row_id in list(unaudited(rows).values_list("pk", flat=True)):
        row = Row.objects.select_related("batch").filter(pk=row_id).first()
        if row is None or row.repo in unreachable:
            continue
        try:
            _audit(row)
        except RowError as error:
            problems[row.repo] = error.sentence
            if error.reason is Reason.NO_REPOSITORY:
                unreachable.add(row.repo)
    return problems


def _audit(row: Row) -> None:
    finding = read_licence(row.submission.task, row.measurement.verification.base_commit, config_for(row))
    with transaction.atomic():
        Row.objects.filter(pk=row.pk).update(licence=licence_for(row.repo, finding))


@transaction.atomic
def queue_audit() -> None:
    if not Job.objects.unfinished().filter(kind=JobKind.AUDIT).exists():
        enqueue(JobKind.AUDIT)


def audit_licences(job: Job) -> None:
    problems = audit_rows(Row.objects.all())
    with finishing(job, *((Reason.NO_REPOSITORY, "\n".join(problems.values())) if problems else ())):
        pass
