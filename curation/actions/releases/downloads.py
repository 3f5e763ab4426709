"""Archives and comparisons, made from the stored files on whichever host is asked."""

from collections.abc import Iterator

from django.core.cache import cache

from curation.actions.releases.stored_files import read_line, scratch, write_files
from curation.exports.archive import Part, stream_zip
from curation.exports.comparison import ChangedRow, Comparison, compare_releases
from curation.models import Release
from grading.release.folder import MANIFEST, ROW_FILES


def archive(release: Release, part: Part) -> Iterator[bytes]:
    """Damage is reported here, before any byte has been sent."""
    if part is Part.PUBLIC and release.publication.publish_gold:
        part = Part.WHOLE
    blocks = _archive(release, part)
    next(blocks)
    return blocks


def _archive(release: Release, part: Part) -> Iterator[bytes]:
    with scratch() as folder:
        write_files(release, folder, part.files)
        blocks = stream_zip(folder, part)
        yield b""
        yield from blocks


def compare(old: Release, new: Release) -> Comparison:
    key = ":".join(["changes", *(release.contents.files[MANIFEST].sha256 for release in (old, new))])
    comparison: Comparison | None = cache.get(key)
    if comparison is None:
        with scratch() as folder:
            write_files(old, folder / "old", ROW_FILES)
            write_files(new, folder / "new", ROW_FILES)
            comparison = compare_releases(folder / "old", folder / "new")
        cache.set(key, comparison, timeout=None)
    return comparison


def before_and_after(old: Release, new: Release, row: ChangedRow) -> list[tuple[str, object, object]]:
    """The name of each field that changed, with its two values."""
    before: dict[str, object] = {}
    after: dict[str, object] = {}
    for was, now in row.spans:
        before |= read_line(old, was)
        after |= read_line(new, now)
    return [(name, before[name], after[name]) for name in row.fields]
