"""Finishes the additions that an earlier version of PatchBench left queued."""

from curation.actions.revisions.catalogues import not_offered, open_codebase
from curation.actions.revisions.context import add_source
from curation.errors import Refused
from curation.models import Addition, Job, Row
from curation.queue.claims import finishing
from curation.slicing.catalogue import paths_to_offer, source_to_offer
from curation.slicing.source import CodeFile
from curation.sources.checks import storable
from grading.core.errors import RowError


def make_addition(job: Job, addition: Addition) -> None:
    try:
        source = _source(job, addition)
        with finishing(job):
            add_source(addition.requested_by, addition.row_id, source, None, revision_seen=None)
            end_addition(addition)
    except Refused as error:
        with finishing(job):
            end_addition(addition, str(error))
    except RowError as error:
        with finishing(job, error.reason, error.sentence):
            end_addition(addition, f"{addition.path} was not added. {error.sentence}")


def end_addition(addition: Addition, error: str = "") -> None:
    addition.finished, addition.error = True, storable(error)
    addition.revision_number = Row.objects.get(pk=addition.row_id).revision_number
    addition.save()


def _source(job: Job, addition: Addition) -> CodeFile:
    codebase, path = open_codebase(job, addition.row), addition.path
    edited = addition.row.measurement.verification.buggy_files
    if path in paths_to_offer(codebase, edited, ()) and (source := source_to_offer(codebase, path, edited)):
        return source
    raise Refused(not_offered(path))
