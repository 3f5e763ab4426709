"""Freezes the rows: read at one moment, written as files, and then stored."""

from pathlib import Path

from django.utils import timezone

from curation.actions.history import record_each
from curation.actions.releases.absences import find_absences
from curation.actions.releases.card_facts import describe
from curation.actions.releases.chosen_rows import choose_rows, read_licences
from curation.actions.releases.rows import release_row, whole_rows
from curation.actions.releases.stored_files import store_folder
from curation.db.snapshot import snapshot
from curation.errors import Refused
from curation.exports.release import write_release
from curation.models import Event, Job, Release
from curation.models.releases import Contents
from curation.overlap import EvaluationSet
from curation.queue.claims import finishing


def build(job: Job, release: Release, folder: Path, evaluation: EvaluationSet | None) -> None:
    read_licences(release.plan)
    with snapshot():
        chosen = choose_rows(release.plan, evaluation)
        if not chosen.rows:
            raise Refused(chosen.why_none())
        absent, cautions = find_absences(release), chosen.cautions
        write_release(map(release_row, whole_rows(chosen.rows)), folder, describe(release, chosen))
    files = store_folder(release, folder, job)
    overlap = compared(evaluation) if evaluation else ""
    release.contents = Contents(
        files, tuple(chosen.left_out), chosen.warnings, overlap, absent, cautions, chosen.shortfalls
    )
    release.row_count, release.finished_at = len(chosen.rows), timezone.now()
    text = f"Exported in release {release.name or release.pk}."
    with finishing(job):
        release.pieces.exclude(path__in=files).delete()
        release.save()
        record_each([row.pk for row in chosen.rows], release.created_by, Event.Kind.EXPORTED, text)


def compared(evaluation: EvaluationSet) -> str:
    counts = ", ".join(f"{count:,} by {check}" for check, count in evaluation.compared.items())
    return f"Evaluation rows compared: {counts}."
