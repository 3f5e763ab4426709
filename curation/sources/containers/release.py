"""A release, as a folder or a zip file. No row is read until the checksums have been checked."""

import filecmp
import json
import os
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from grading.core import limits
from grading.core.data_files import UnreadableFile
from grading.release.folder import MANIFEST, ROW_FILES, ReleaseError, open_release

ZIP_MAGIC = b"PK\x03\x04"
NEEDED = (MANIFEST, *ROW_FILES)
_ODD = "The zip file is encrypted or oddly compressed; unpack it first."


@dataclass
class _Budget:
    packed: int
    unpacked: int = 0

    def spend(self, size: int) -> None:
        self.unpacked += size
        if limit := limits.passed_by_unpacking(self.packed, self.unpacked):
            raise UnreadableFile(limit.refusal("The zip file's content"))


class NoRelease(UnreadableFile):
    """A zip file holds none of a release's files."""


def read_folder(folder: Path) -> Iterator[tuple[int, object]]:
    """Each row's three lines, merged."""
    if not any((folder / name).exists() for name in NEEDED):
        raise UnreadableFile("This is a folder that holds no release; name the files inside it.")
    try:
        open_release(folder)
    except ReleaseError as error:
        raise UnreadableFile(str(error)) from None
    with ExitStack() as stack:
        files = [stack.enter_context((folder / name).open("rb")) for name in ROW_FILES]
        for number, lines in enumerate(zip(*files, strict=True), start=1):
            task, gold, provenance = map(json.loads, lines)
            if not task["id"] == gold["id"] == provenance["id"]:
                raise UnreadableFile("The release's files list their rows in different orders.")
            yield number, provenance | gold | task


def read_zip(file: IO[bytes]) -> Iterator[tuple[int, object]]:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        try:
            _unpack(file, folder, _Budget(file.seek(0, os.SEEK_END)))
        except (BadZipFile, EOFError, zlib.error, UnicodeError):
            raise UnreadableFile("The zip file is damaged or cut short; download it again.") from None
        except RuntimeError:
            raise UnreadableFile(_ODD) from None
        _require_whole(folder)
        try:
            yield from read_folder(folder)
        except UnreadableFile as error:
            told = str(error).replace(f"{folder}/", "").replace(scratch, "this release")
            raise UnreadableFile(told) from None


def _unpack(file: IO[bytes], folder: Path, budget: _Budget, *, outermost: bool = True) -> None:
    """Only the needed files, at whatever depth, so no name from the archive becomes a path."""
    with ZipFile(file) as archive:
        named = [(PurePosixPath(entry.filename).name, entry) for entry in archive.infolist()]
        wanted = [
            (name, entry) for name, entry in named if name in NEEDED or (outermost and is_zip_name(name))
        ]
        # A member is never read past its stated size, but other methods unpack a block of any size at once.
        budget.spend(sum(entry.file_size for _, entry in wanted))
        if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for _, entry in wanted):
            raise UnreadableFile(_ODD)
        for name, entry in wanted:
            with archive.open(entry) as member:
                if name in NEEDED:
                    _save(member, folder / name)
                else:
                    _unpack(member, folder, budget, outermost=False)


def _save(member: IO[bytes], path: Path) -> None:
    copy = path.with_name("copy")
    with copy.open("wb") as file:
        shutil.copyfileobj(member, file)
    if path.exists() and not filecmp.cmp(path, copy, shallow=False):
        raise UnreadableFile(f"There are two different {path.name} files; give the parts of one release.")
    copy.replace(path)


def _require_whole(folder: Path) -> None:
    absent = [name for name in NEEDED if not (folder / name).exists()]
    if len(absent) == len(NEEDED):
        raise NoRelease(
            "This is a zip file or a workbook, and holds no release; "
            "save a sheet as CSV, or unpack it and import the rows inside."
        )
    if absent:
        raise UnreadableFile(
            f"This part of a release lacks {' and '.join(absent)}; give its public and gold parts together."
        )


def is_zip_name(name: str) -> bool:
    return name.lower().endswith(".zip") and not name.startswith(".")


def bundle(parts: Iterable[tuple[str, IO[bytes]]], file: IO[bytes]) -> None:
    """Make one file, which `read_zip` reads, of a release's archives or separate files."""
    with ZipFile(file, "w") as archive:
        for number, (name, content) in enumerate(parts):
            with archive.open(f"{number}/{name}", "w", force_zip64=True) as member:
                shutil.copyfileobj(content, member)
    file.seek(0)
