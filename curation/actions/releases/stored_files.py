"""A release's files in the database, so that every host and every later version gives the same bytes."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import islice
from pathlib import Path

from django.conf import settings

from curation.errors import Refused
from curation.exports.comparison import ByteRange
from curation.models import FrozenRow, Job, Piece, Release
from curation.models.pieces import compressed
from curation.models.releases import StoredFile
from curation.queue.claims import holding
from grading.release.folder import open_release
from grading.workspace.disk.scratch import scratch_folder

# Each few rows are their own transaction, so that reviewers never wait for a release.
ROWS_AT_ONCE = 10


def _store_file(release: Release, folder: Path, path: str, job: Job) -> StoredFile:
    with (folder / path).open("rb") as file:
        for data in compressed(file, zlib.Z_DEFAULT_COMPRESSION):
            with holding(job):
                release.pieces.create(path=path, data=data)
        size = file.tell()
        file.seek(0)
        return StoredFile(size, hashlib.file_digest(file, "sha256").hexdigest())


def store_folder(release: Release, folder: Path, job: Job) -> dict[str, StoredFile]:
    rows = (
        FrozenRow(
            release=release,
            row_id=row.id,
            upstream_id=row.upstream_id,
            language=row.language,
            source=row.source,
            repo=row.repo,
            released=row,
        )
        for row in open_release(folder)
    )
    while some := list(islice(rows, ROWS_AT_ONCE)):
        with holding(job):
            FrozenRow.objects.bulk_create(some)
    paths = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return {path: _store_file(release, folder, path, job) for path in paths}


def read_file(release: Release, path: str) -> Iterator[bytes]:
    """One of a ready release's files. It ends with Refused unless it was whole."""
    damaged = _damaged(release, path)
    digest = hashlib.sha256()
    try:
        for chunk in release.pieces.filter(path=path).chunks():
            digest.update(chunk)
            yield chunk
    except zlib.error as error:
        raise damaged from error
    except Piece.DoesNotExist as error:
        raise Refused(f"{release} has been deleted.") from error
    if digest.hexdigest() != release.contents.files[path].sha256:
        raise damaged


def read_line(release: Release, span: ByteRange) -> dict[str, object]:
    """Only the pieces that hold it are read, and the first, which tells how long each piece is."""
    pieces = release.pieces.filter(path=span.file)
    try:
        size = len(next(pieces.chunks()))
        first, last = span.start // size, (span.start + span.length - 1) // size
        data = b"".join(zlib.decompress(piece.data) for piece in pieces[first : last + 1])
        return dict(json.loads(data[span.start % size :][: span.length]))
    except (StopIteration, Piece.DoesNotExist, zlib.error, ValueError) as error:
        raise _damaged(release, span.file) from error


def _damaged(release: Release, path: str) -> Refused:
    return Refused(f"{path} of {release} is damaged in the database. Restore a backup.")


def write_files(release: Release, folder: Path, paths: Iterable[str]) -> None:
    for path in release.contents.files.keys() & paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (folder / path).open("xb") as file:
            file.writelines(read_file(release, path))


def scratch() -> AbstractContextManager[Path]:
    return scratch_folder(settings.HARNESS)
