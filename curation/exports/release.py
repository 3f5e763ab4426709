"""Writes a release: the same bytes for the same rows, whole or not at all."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import TextIO

from curation.errors import Refused
from curation.exports import manifest as names
from curation.exports.card import About, render_card
from curation.exports.counts import CardCounts
from curation.exports.folder import new_folder
from curation.exports.front_matter import all_configs
from curation.exports.lines import gold_line, provenance_line, swe_bench_line, task_line
from curation.exports.manifest import Manifest
from curation.exports.parquet import TABLES, write_parquet
from curation.exports.row import ReleaseRow
from grading.release.folder import FORMAT_VERSION, MANIFEST

_LINES = {
    names.TASKS: task_line,
    names.GOLD: gold_line,
    names.PROVENANCE: provenance_line,
    names.SWE_BENCH: swe_bench_line,
}


def write_release(rows: Iterable[ReleaseRow], folder: Path, about: About | None = None) -> Manifest:
    """Write the rows, in the order given, to a folder that is absent or empty."""
    with new_folder(folder) as staging:
        return _fill(staging, rows, about or About())


def _fill(folder: Path, rows: Iterable[ReleaseRow], about: About) -> Manifest:
    tally = _write_rows(rows, folder)
    inexact = {row_id for table in TABLES for row_id in write_parquet(folder, table)}
    sha256 = {file.name: _sha256(file) for file in folder.iterdir()}
    _write_text(folder / names.CARD, render_card(about, tally, sha256))
    _write_text(folder / names.ALL_CONFIGS, all_configs(sha256, about.publication))
    sha256 |= {name: _sha256(folder / name) for name in (names.CARD, names.ALL_CONFIGS)}
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        name=about.name,
        harness_version=_harness_version(),
        rows=tally.rows,
        languages=dict(sorted(tally.languages.items())),
        public=list(about.publication.public_files),
        private=list(about.publication.private_files),
        canary=about.publication.canary,
        inexact_in_parquet=sorted(inexact),
        sha256=dict(sorted(sha256.items())),
    )
    _write_text(folder / MANIFEST, json.dumps(asdict(manifest), indent=2) + "\n")
    return manifest


def _write_rows(rows: Iterable[ReleaseRow], folder: Path) -> CardCounts:
    tally = CardCounts()
    with ExitStack() as stack:
        files = {name: stack.enter_context(_create(folder / name)) for name in _LINES}
        for row in _checked(rows):
            tally.add(row)
            for name, line_of in _LINES.items():
                if line := line_of(row):
                    # ASCII escapes carry bytes that are not UTF-8, and keep U+2028 from splitting a line.
                    files[name].write(json.dumps(line, ensure_ascii=True) + "\n")
    return tally


def _checked(rows: Iterable[ReleaseRow]) -> Iterator[ReleaseRow]:
    seen: set[str] = set()
    for row in rows:
        if row.id in seen:
            raise Refused(f"{row.id} would be in the release twice.")
        if row.verification.loss or not row.verification.fail_to_pass:
            raise Refused(f"{row.id} has not passed verification; verify it again or reject it.")
        seen.add(row.id)
        yield row
    if not seen:
        raise Refused("There are no approved rows to export; accept some in review first.")


def _harness_version() -> str:
    try:
        return version("patchbench")
    except PackageNotFoundError:  # run from a checkout that was never installed
        return "unknown"


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _write_text(path: Path, text: str) -> None:
    with _create(path) as file:
        file.write(text)


@contextmanager
def _create(path: Path) -> Iterator[TextIO]:
    with path.open("x", encoding="utf-8", newline="\n") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
