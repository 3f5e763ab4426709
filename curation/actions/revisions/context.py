"""A reviewer's changes to a context. The code comes from the row's catalogue, so each is made at once."""

from django.contrib.auth.models import User
from django.db import transaction

from curation.actions.revisions.catalogues import catalogued, stored_source
from curation.actions.revisions.creation import open_revision, revise
from curation.errors import Refused
from curation.models import Revision, Row
from curation.slicing.adjustments import add_span, check_window, drop_file, drop_span, lines_used, whole_units
from curation.slicing.context import Context
from curation.slicing.source import CodeFile
from curation.slicing.spans import Span
from grading.patches import read_patch


def add_to_context(actor: User, row: Row, path: str, span: Span | None, *, revision_seen: int) -> Revision:
    """Without a span, the whole file."""
    return add_source(actor, row.pk, stored_source(catalogued(row), path), span, revision_seen=revision_seen)


@transaction.atomic
def add_source(
    actor: User, row_id: str, source: CodeFile, span: Span | None, *, revision_seen: int | None
) -> Revision:
    row, revision = open_revision(actor, row_id, revision_seen)
    span = whole_units(source, span)
    after = add_span(context_of(row, revision), source, span)
    return _store(row, revision, after, span.name, f"Added {span.name} to the context")


def drop_from_context(actor: User, row: Row, path: str, span: Span, *, revision_seen: int) -> Revision:
    contents = catalogued(row)
    source = stored_source(contents, path)
    span = whole_units(source, span)
    with transaction.atomic():
        row, revision = open_revision(actor, row.pk, revision_seen)
        after = drop_span(context_of(row, revision), source, span, contents.edited)
        return _store(row, revision, after, span.name, f"Dropped {span.name} from the context")


@transaction.atomic
def drop_whole_file(actor: User, row_id: str, path: str, *, revision_seen: int) -> Revision:
    """This alone needs no catalogue."""
    row, revision = open_revision(actor, row_id, revision_seen)
    edited = {file.old_path for file in read_patch(row.measurement.verification.gold_patch) if file.old_path}
    after = drop_file(context_of(row, revision), path, edited)
    return _store(row, revision, after, path, f"Dropped {path} from the context")


def context_of(row: Row, revision: Revision) -> Context:
    if (context := revision.shown_context(row.measurement)) is None:
        raise Refused(f"{row} has no context yet.")
    return context


def _store(row: Row, revision: Revision, after: Context, name: str, done: str) -> Revision:
    before = context_of(row, revision)
    measured = row.measurement.context or before
    check_window(before, after, measured, name)
    revision.context = None if after.texts == measured.texts else after
    lines = abs(lines_used(after.files) - lines_used(before.files))
    return revise(row, revision, f"{done} ({lines:,} line{'s' * (lines != 1)}).")
