"""Reads an exported folder. Every byte is checked once; after that rows are read one at a time."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from grading.core import limits
from grading.core.dates import read_time, write_time
from grading.core.results import Environment, Wider
from grading.core.task import Language, SourceFile
from grading.release.row import PublicRow, ReleasedRow, RowIds, ShownFile

# Raise it when a reader of the previous version would misread a release.
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
TASKS = "tasks.jsonl"
ROW_FILES = (TASKS, "gold.jsonl", "provenance.jsonl")

Line = Mapping[str, Any]


class ReleaseError(Exception):
    """The folder cannot be used. The message names the cause."""


class _Place(NamedTuple):
    offset: int
    sha256: str


# By id: where the row's line lies in one file, and those of its fields that RowSummary keeps.
_Index = dict[str, tuple[_Place, dict[str, str]]]


class _Opened(NamedTuple):
    name: str
    # Of the manifest.
    sha256: str
    checksums: Mapping[str, str]
    indexes: list[_Index]


@dataclass(frozen=True)
class RowSummary:
    """What is kept in memory of each row."""

    id: str
    upstream_id: str
    language: str
    source: str
    repo: str
    # As in ReleasedRow.
    created_at: str
    places: tuple[_Place, ...]


@dataclass(frozen=True)
class ReleaseFolder:
    folder: Path
    name: str
    # Of the manifest, which holds the checksums of all the rest.
    sha256: str
    tasks_sha256: str
    # The manifest and all that it lists.
    files: tuple[Path, ...]
    # By our id, in the release's order.
    listings: dict[str, RowSummary]

    def __iter__(self) -> Iterator[ReleasedRow]:
        return map(self.row, self.listings)

    def find(self, given: str) -> str | None:
        """Our id, for either our id or upstream's."""
        return self.ids.find(given)

    def row(self, row_id: str) -> ReleasedRow:
        places = self.listings[row_id].places
        lines = [_line_at(self.folder / name, place) for name, place in zip(ROW_FILES, places, strict=True)]
        with _naming_bad_fields(row_id, self.folder):
            return read_row(*lines)

    @cached_property
    def ids(self) -> RowIds:
        return RowIds({listing.id: listing.upstream_id for listing in self.listings.values()})


@dataclass(frozen=True)
class PublicRelease:
    folder: Path
    name: str
    tasks_sha256: str
    # By our id, in the release's order.
    places: dict[str, _Place]

    def row(self, row_id: str) -> PublicRow:
        line = _line_at(self.folder / TASKS, self.places[row_id])
        with _naming_bad_fields(row_id, self.folder):
            return msgspec.convert(line, PublicRow)


def open_public_release(folder: Path) -> PublicRelease:
    """Like `open_release`, but it needs and reads no private file."""
    opened = _open(folder, (TASKS,))
    places = {row_id: place for row_id, (place, _) in opened.indexes[0].items()}
    return PublicRelease(folder.resolve(), opened.name, opened.checksums[TASKS], places)


def open_for_row(folder: Path, given: str) -> tuple[ReleaseFolder, str]:
    """With our id for the row that `given` names."""
    release = open_release(folder)
    if not (row_id := release.find(given)):
        raise ReleaseError(f"{given} names no single row of {folder}; the ids are in tasks.jsonl.")
    return release, row_id


def open_release(folder: Path) -> ReleaseFolder:
    """Raises ReleaseError unless the folder is a whole, unchanged release in a format that we know."""
    opened = _open(folder, ROW_FILES)
    tasks, _, provenance = indexes = opened.indexes
    if not tasks or any(index.keys() != tasks.keys() for index in indexes):
        raise ReleaseError(f"The files of {folder} do not list the same rows; export the release again.")
    listings = {
        row_id: RowSummary(
            row_id,
            provenance[row_id][1]["upstream_id"],
            facts["language"],
            facts["source"],
            facts["repo"],
            provenance[row_id][1]["created_at"],
            tuple(index[row_id][0] for index in indexes),
        )
        for row_id, (_, facts) in tasks.items()
    }
    files = tuple(folder.resolve() / file for file in (MANIFEST, *opened.checksums))
    return ReleaseFolder(
        folder.resolve(), opened.name, opened.sha256, opened.checksums[TASKS], files, listings
    )


def _open(folder: Path, names: Sequence[str]) -> _Opened:
    try:
        manifest, sha256 = _read_manifest(folder)
        _require_files(folder, names)
        indexes = [_index(folder / name, manifest["sha256"].get(name)) for name in names]
    except OSError as error:
        raise ReleaseError(f"Cannot read {error.filename or folder}: {error.strerror}.") from error
    return _Opened(str(manifest.get("name") or folder.resolve().name), sha256, manifest["sha256"], indexes)


@contextmanager
def _naming_bad_fields(row_id: str, folder: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError) as error:
        raise ReleaseError(f"{row_id} in {folder} lacks a field or has a bad one: {error}.") from error


def read_row(task: Line, gold: Line, provenance: Line) -> ReleasedRow:
    """From the row's line in each file."""
    slices = {file["path"]: file for file in provenance["slice"]["files"]}
    environment, wider = provenance["environment"], provenance["wider"]
    return ReleasedRow(
        id=task["id"],
        language=Language(task["language"]),
        source=task["source"],
        origin=task["origin"],
        repo=task["repo"],
        base_commit=task["base_commit"],
        issue_text=task["issue_text"],
        context_files=tuple(_shown(file, slices[file["path"]]) for file in task["context_files"]),
        buggy_files=tuple(task["buggy_files"]),
        test_files=tuple(SourceFile(file["path"], file["content"]) for file in task["test_files"]),
        test_cmds=tuple(task["test_cmds"]),
        env_setup_cmds=tuple(gold["env_setup_cmds"]),
        fail_to_pass=tuple(gold["fail_to_pass"]),
        pass_to_pass=tuple(gold["pass_to_pass"]),
        gold_patch=gold["gold_patch"],
        upstream_id=provenance["upstream_id"],
        created_at=_created_at(provenance),
        test_patch=provenance["test_patch"],
        bug_patch=provenance["bug_patch"],
        environment=Environment(*(environment[key] for key in ("runner", "toolchain", "lock", "recipe"))),
        targets=tuple(provenance.get("targets", ())),
        passed_untouched=tuple(provenance["passed_untouched"]),
        hangs=provenance.get("hangs") is True,
        wider=Wider(tuple(map(tuple, wider["runs"])), tuple(wider["tests"]), tuple(wider["test_cmds"])),
    )


def _created_at(line: Line) -> str:
    return write_time(at) if (at := read_time(line.get("created_at"))) else ""


def _shown(file: Line, kept: Line) -> ShownFile:
    ranges = tuple((first, last) for first, last in kept["ranges"])
    return ShownFile(file["path"], file["content"], ranges, kept["total_lines"])


def _read_manifest(folder: Path) -> tuple[Line, str]:
    path = folder / MANIFEST
    if folder.is_file():
        raise ReleaseError(
            f"{folder} is a file. Name the release's folder, into which any archives are unzipped."
        )
    if not path.is_file():
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise ReleaseError(f"{folder} is not a release: {cause}. Give a folder that `export` wrote.")
    if path.stat().st_size > limits.ROW.most:
        raise ReleaseError(limits.ROW.refusal(str(path)))
    content = path.read_bytes()
    try:
        manifest = json.loads(content)
        version = manifest["format_version"]
        if version == FORMAT_VERSION and not isinstance(manifest["sha256"], dict):
            raise TypeError
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ReleaseError(f"{path} is damaged; copy the release again.") from error
    if version != FORMAT_VERSION:
        raise ReleaseError(
            f"{folder} is in release format {version!r}, and this PatchBench reads format {FORMAT_VERSION}; "
            "use the version that its manifest names."
        )
    return manifest, hashlib.sha256(content).hexdigest()


def _require_files(folder: Path, names: Sequence[str]) -> None:
    absent = [name for name in names if not (folder / name).is_file()]
    if tuple(absent) == ROW_FILES[1:]:
        raise ReleaseError(
            f"{folder} holds only the public part of a release; "
            f"ask its maker for {' and '.join(absent)}, and put them in the same folder."
        )
    if absent:
        raise ReleaseError(f"{folder} lacks {' and '.join(absent)}; copy the release again.")


def _index(path: Path, checksum: object) -> _Index:
    index, offset = {}, 0
    if path.stat().st_size > limits.FILE.most:
        raise ReleaseError(limits.FILE.refusal(str(path)))
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != checksum:
            raise ReleaseError(
                f"{path} does not match its checksum in {MANIFEST}: it was edited, cut short, had its "
                "line ends converted, or belongs to another release. Copy the release again."
            )
        file.seek(0)
        for number, line in enumerate(iter(partial(file.readline, limits.ROW.most + 1), b""), 1):
            try:
                fields = _within_limits(line, f"Line {number} of {path}")
                facts = {
                    key: str(fields.get(key, "")) for key in ("upstream_id", "language", "source", "repo")
                } | {"created_at": _created_at(fields)}
                index[str(fields["id"])] = (_Place(offset, hashlib.sha256(line).hexdigest()), facts)
            except (ValueError, KeyError, AttributeError, RecursionError) as error:
                raise ReleaseError(f"Line {number} of {path} is not a row.") from error
            if len(index) != number:
                raise ReleaseError(f"{path} lists {fields['id']} twice.")
            offset += len(line)
    return index


def _within_limits(line: bytes, subject: str) -> Any:
    if len(line) > limits.ROW.most:
        raise ReleaseError(limits.ROW.refusal(subject))
    if limits.is_too_deep(fields := json.loads(line)):
        raise ReleaseError(limits.NESTING.refusal(subject))
    return fields


def _line_at(path: Path, place: _Place) -> Line:
    try:
        with path.open("rb") as file:
            file.seek(place.offset)
            line = file.readline()
    except OSError as error:
        raise ReleaseError(f"Cannot read {path}: {error.strerror}.") from error
    if hashlib.sha256(line).hexdigest() != place.sha256:
        raise ReleaseError(f"{path} has changed since it was opened.")
    fields: Line = json.loads(line)
    return fields
