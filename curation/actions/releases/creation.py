"""Makes a release: at once for the command, in a job for the page."""

import re
from pathlib import Path

from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from django.utils import timezone

from curation.actions.releases.chosen_rows import choose_rows, has_unread_licences
from curation.actions.releases.frozen_rows import build
from curation.actions.releases.stored_files import scratch, write_files
from curation.errors import Refused
from curation.exports.folder import abandoned_tags, new_folder
from curation.exports.publication import Publication
from curation.models import Job, JobKind, QueueName, Release
from curation.models.pieces import compressed
from curation.models.releases import Hold, Plan
from curation.overlap import EvaluationSet, read_evaluation_set
from curation.queue.claims import finishing, holding
from curation.queue.controls import enqueue
from curation.sources.checks import storable
from curation.workers.inline import run_inline
from curation.workers.orphans import is_alive
from grading.core.data_files import UnreadableFile

EVERY_ROW = Plan()
TASKS_ONLY = Publication()
# The path of the pieces that carry an evaluation set to a worker. No file of a release has it.
EVALUATION_SET = ""
STOPPED = "The export command was stopped before it had finished."
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")


def export_to(
    actor: User | None,
    folder: Path,
    name: str = "",
    plan: Plan = EVERY_ROW,
    against: Path | None = None,
    publication: Publication = TASKS_ONLY,
) -> Release:
    evaluation = read_against(against, str(against)) if against else None
    against_name = against.resolve().name if against else ""
    if stored := _stored_but_unwritten(folder, name, plan, against_name, publication):
        with new_folder(folder, str(stored.pk)) as staging:
            write_files(stored, staging, stored.contents.files)
        return stored
    with run_inline(JobKind.RELEASE, lambda: _open(actor, name, plan, against_name, publication)) as job:
        release: Release = job.subject
        try:
            # The folder appears last, so that it is never left without its release in the database.
            with new_folder(folder, str(release.pk)) as staging:
                build(job, release, staging, evaluation)
        except BaseException:
            release.delete()
            raise
    return release


def _stored_but_unwritten(
    folder: Path, name: str, plan: Plan, against: str, publication: Publication
) -> Release | None:
    """The release of this very command, if it was killed at its last step."""
    numbers = [tag for tag in abandoned_tags(folder) if tag.isdecimal() and len(tag) < 18]
    alike = Release.objects.ready().filter(pk__in=numbers, name=name, against=storable(against)[-255:])
    return next((each for each in alike if (each.plan, each.publication) == (plan, publication)), None)


def queue_release(
    actor: User,
    name: str,
    plan: Plan,
    against: "File[bytes] | None" = None,
    publication: Publication = TASKS_ONLY,
) -> Release:
    chosen = choose_rows(plan)
    # The job reads the licences that are not known yet, which may let rows in.
    if not chosen.rows and not any(each.hold == Hold.LICENCE for each in chosen.left_out):
        raise Refused(chosen.why_none())
    with transaction.atomic():
        release = _open(actor, name, plan, against.name or "rows" if against else "", publication)
        if against:
            for data in compressed(against.open()):
                release.pieces.create(path=EVALUATION_SET, data=data)
        enqueue(JobKind.RELEASE, [release.pk], queue=QueueName.FETCH if has_unread_licences(plan) else "")
    return release


def write_queued_release(job: Job, release: Release) -> None:
    with holding(job):
        # What an earlier attempt stored is from another moment.
        release.pieces.exclude(path=EVALUATION_SET).delete()
        release.rows.all().delete()
    try:
        if release.created_by is None:
            raise Refused(STOPPED)
        with scratch() as folder:
            build(job, release, folder / "release", _uploaded_set(release, folder))
    except Refused as refusal:
        with finishing(job):
            end_release(release, str(refusal))


def end_release(release: Release, error: str) -> None:
    """Nothing of a failed release is kept, and its name is free again."""
    release.pieces.all().delete()
    release.rows.all().delete()
    Release.objects.filter(pk=release.pk).update(error=storable(error), finished_at=timezone.now())


def read_against(path: Path, name: str) -> EvaluationSet:
    try:
        return read_evaluation_set(path)
    except UnreadableFile as error:
        raise Refused(f"The evaluation set {name} cannot be used. {error}") from error


def check_name(name: str) -> None:
    if name and (name.isdecimal() or not _NAME.fullmatch(name)):
        raise Refused(
            "A name has up to 64 letters, digits, dots and dashes, such as v1.0, and is not a number."
        )
    _end_killed_commands()
    if name and Release.objects.filter(name__iexact=name, error="").exists():
        raise Refused(f"There is already a release named {name}, and it cannot change. Give another name.")


def _open(actor: User | None, name: str, plan: Plan, against: str, publication: Publication) -> Release:
    check_name(name)
    return Release.objects.create(
        name=name, plan=plan, against=storable(against)[-255:], publication=publication, created_by=actor
    )


def _end_killed_commands() -> None:
    """Where no server runs, no sweep would free their names."""
    for job in Job.objects.unfinished().filter(kind=JobKind.RELEASE, release__created_by=None):
        if job.status != Job.Status.RUNNING:
            # A sweep has queued it again, only for a worker to say that it was stopped.
            end_release(job.subject, STOPPED)
        elif not is_alive(job):
            with finishing(job):
                end_release(job.subject, STOPPED)


def _uploaded_set(release: Release, folder: Path) -> EvaluationSet | None:
    if not release.against:
        return None
    path = folder / f"evaluation{''.join(Path(release.against).suffixes[-2:])[-20:]}"
    with path.open("wb") as file:
        file.writelines(release.pieces.filter(path=EVALUATION_SET).chunks())
    return read_against(path, release.against)
