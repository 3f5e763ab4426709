"""Making a row's catalogue, reading from it, and forgetting old ones."""

import hashlib
from collections.abc import Collection, Sequence
from datetime import datetime
from functools import lru_cache

from django.db import transaction

from curation.actions.row_states import VERIFIED
from curation.actions.verification.measurement import config_for, open_buggy
from curation.errors import Refused
from curation.models import Catalogue, CatalogueFile, Job, JobKind, Measurement, Row
from curation.queue.claims import finishing, holding
from curation.queue.controls import enqueue
from curation.queue.stored_log import StoredLog
from curation.slicing.catalogue import CodeIndex, Entry, paths_to_offer, source_to_offer
from curation.slicing.codebase import Codebase
from curation.slicing.edits import apply_fix, edited_units
from curation.slicing.source import CodeFile
from curation.slicing.spans import definitions
from curation.sources.checks import storable
from grading.core.errors import RowError

MOST_CATALOGUES = 30
MOST_CHARACTERS = 20_000_000
# Each lot is its own transaction, so that reviewers never wait for a large repository.
FILES_AT_ONCE = 50


class NotCatalogued(Refused):
    """A worker has yet to read the row's code, or could not."""

    def __init__(self, catalogue: Catalogue) -> None:
        super().__init__(
            catalogue.error or "A worker has yet to read this row's code. Try again in a moment."
        )
        self.catalogue = catalogue


def catalogued(row: Row, *, retry: bool = False) -> CodeIndex:
    """Asks for a catalogue if there is none, so call it outside any transaction that a refusal undoes."""
    measured_at = _measurement(row).measured_at
    current = Catalogue.objects.filter(row=row, measured_at=measured_at)
    ready = current.filter(contents__isnull=False).values_list("pk", flat=True).first()
    if ready and (contents := _contents(ready, measured_at)):
        return contents
    # A page asks again and again while it waits, which must take no turn to write.
    if awaited := current.filter(jobs__in=Job.objects.unfinished()).first():
        raise NotCatalogued(awaited)
    with transaction.atomic():
        found = current.first()
        if found and found.contents:
            return found.contents
        if found is None or (retry if found.error else not found.jobs.unfinished().exists()):
            Catalogue.objects.filter(row=row).delete()
            found = Catalogue.objects.create(row=row, measured_at=measured_at)
            enqueue(JobKind.CATALOGUE, [found.pk])
    raise NotCatalogued(found)


def stored_source(contents: CodeIndex, path: str) -> CodeFile:
    digests = [entry.digest for entry in contents.entries if entry.path == path]
    if (file := CatalogueFile.objects.filter(pk__in=digests).only("text").first()) is None:
        raise Refused(not_offered(path))
    return CodeFile(path, file.text)


def not_offered(path: str) -> str:
    return (
        f"{path} is not among the buggy state's files that a context may hold. "
        "Tests are left out, as are files that are empty, binary or huge."
    )


def open_codebase(job: Job, row: Row) -> Codebase:
    measured = _measurement(row).verification
    buggy = open_buggy(row.submission.task, measured.base_commit, config_for(row), StoredLog(job))
    return Codebase(buggy, measured.test_files)


def make_catalogue(job: Job, catalogue: Catalogue) -> None:
    try:
        catalogue.contents = _read(job, catalogue)
    except Refused as error:
        with finishing(job):
            fail_catalogue(catalogue, str(error))
    except RowError as error:
        with finishing(job, error.reason, error.sentence):
            fail_catalogue(catalogue, error.sentence)
    else:
        with finishing(job):
            catalogue.save(update_fields=["contents"])
            _forget_oldest(catalogue)


def fail_catalogue(catalogue: Catalogue, sentence: str) -> None:
    catalogue.error = storable(f"The code could not be read. {sentence}")
    catalogue.save(update_fields=["error"])


# A large repository's names take a while to unpack, and each key press searches them.
@lru_cache(maxsize=4)
def _contents(catalogue_id: int, measured_at: datetime) -> CodeIndex | None:
    found = Catalogue.objects.filter(pk=catalogue_id, measured_at=measured_at).first()
    return found.contents if found else None


def _measurement(row: Row) -> Measurement:
    if row.state not in VERIFIED:
        raise Refused(f"{row} is {row.state}; only a verified row can be edited.")
    return row.measurement


def _read(job: Job, catalogue: Catalogue) -> CodeIndex:
    row = catalogue.row
    codebase = open_codebase(job, row)
    units = edited_units(codebase, *apply_fix(codebase.tree, row.measurement.verification.gold_patch))
    edited = {source.path: tuple((unit.first, unit.last) for unit in units[source]) for source in units}
    context = row.current_revision().shown_context(row.measurement)
    paths = paths_to_offer(codebase, edited, [file.path for file in context.files] if context else [])
    entries: list[Entry] = []
    characters = done = 0
    while done < len(paths) and characters < MOST_CHARACTERS:
        # A fresh codebase holds no more texts than this lot's.
        lot = _stored(job, catalogue, Codebase(codebase.tree, ()), paths[done : done + FILES_AT_ONCE], edited)
        entries += [Entry(path, file.digest, file.total_lines, file.definitions) for path, file in lot]
        characters += sum(file.characters for _, file in lot)
        done += FILES_AT_ONCE
    return CodeIndex(tuple(entries), edited, left_out=len(paths[done:]))


def _stored(
    job: Job, catalogue: Catalogue, codebase: Codebase, paths: Sequence[str], edited: Collection[str]
) -> list[tuple[str, CatalogueFile]]:
    """Only files that no other catalogue has are read and parsed."""
    digests = {path: _digest(path, codebase.tree.blob_id(path)) for path in paths}
    with holding(job):
        files = CatalogueFile.objects.defer("text").in_bulk(digests.values())
        catalogue.files.add(*files.values())
    unknown = (source_to_offer(codebase, path, edited) for path in paths if digests[path] not in files)
    new = {digests[source.path]: _file(digests[source.path], source) for source in unknown if source}
    with holding(job):
        CatalogueFile.objects.bulk_create(new.values(), ignore_conflicts=True)
        catalogue.files.add(*new.values())
    files |= new
    return [(path, files[digest]) for path, digest in digests.items() if digest in files]


def _digest(path: str, blob_id: str | None) -> str:
    return hashlib.sha256(ascii((path, blob_id)).encode()).hexdigest()


def _file(digest: str, source: CodeFile) -> CatalogueFile:
    return CatalogueFile(
        digest=digest,
        text=source.text,
        characters=len(source.text),
        total_lines=len(source.lines),
        definitions=tuple(definitions(source)),
    )


def _forget_oldest(newest: Catalogue) -> None:
    ended = Catalogue.objects.exclude(contents__isnull=True, error="").exclude(pk=newest.pk).reverse()
    oldest = list(ended.values_list("pk", flat=True)[MOST_CATALOGUES - 1 :])
    Catalogue.objects.filter(pk__in=oldest).only("pk").delete()
    CatalogueFile.objects.filter(catalogues=None).only("pk").delete()
