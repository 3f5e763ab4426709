"""A release's public part, its gold part or both, as a zip file that is made while it is sent."""

import stat
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from curation.errors import Refused
from curation.exports.manifest import ALL_CONFIGS, PRIVATE_FILES, PUBLIC_FILES
from grading.release.folder import MANIFEST

_BLOCK = 1 << 20
_UNIX = 3


class Part(StrEnum):
    PUBLIC = "public"
    GOLD = "gold"
    WHOLE = "whole"

    @property
    def files(self) -> tuple[str, ...]:
        return _FILES[self]


_FILES = {
    Part.PUBLIC: PUBLIC_FILES,
    # The manifest says which release these answers belong to.
    Part.GOLD: (*PRIVATE_FILES, MANIFEST),
    Part.WHOLE: (*PUBLIC_FILES, *PRIVATE_FILES),
}


def stream_zip(folder: Path, part: Part) -> Iterator[bytes]:
    """The same bytes each time. A missing file is reported here, before any byte has been sent."""
    paths = [folder / name for name in part.files if name != ALL_CONFIGS or (folder / name).exists()]
    if missing := [path.name for path in paths if not path.is_file()]:
        raise Refused(f"The release in {folder} has lost {', '.join(missing)}; build it again.")
    return filter(None, _blocks(paths))


class _Outbox:
    """Takes what ZipFile writes, until it is sent."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, data: bytes) -> int:
        self._parts.append(data)
        return len(data)

    def take(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)

    def flush(self) -> None: ...

    def close(self) -> None: ...


def _blocks(paths: Sequence[Path]) -> Iterator[bytes]:
    outbox = _Outbox()
    with ZipFile(outbox, "w") as archive:
        for path in paths:
            with path.open("rb") as file, archive.open(_entry(path), "w") as member:
                while block := file.read(_BLOCK):
                    member.write(block)
                    yield outbox.take()
    yield outbox.take()


def _entry(path: Path) -> ZipInfo:
    """Dated 1980, as ZipInfo is by default, and with nothing of this machine in it."""
    entry = ZipInfo(path.name)
    entry.compress_type, entry.create_system = ZIP_DEFLATED, _UNIX
    entry.external_attr = (stat.S_IFREG | 0o644) << 16
    # Known beforehand, so that a file over 2 GB gets the wider header.
    entry.file_size = path.stat().st_size
    return entry
