"""Opening a release without reading all of it at every command."""

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from grading.core.config import Config
from grading.release.folder import MANIFEST, ROW_FILES, ReleaseFolder, open_for_row
from grading.workspace.cache.holds import hold


@dataclass(frozen=True)
class _Checked:
    stamps: list[str]
    release: ReleaseFolder


def reopen_for_row(folder: Path, given: str, config: Config) -> tuple[ReleaseFolder, str]:
    """`open_for_row`, which is repeated only if a file has changed. A row's lines are checked when read."""
    name = hashlib.sha256(os.fsencode(os.path.realpath(folder))).hexdigest()[:16]
    file, stamps = config.cache.resolve() / "releases" / "v1" / name / "checked.json", []
    with suppress(OSError, ValueError, msgspec.ValidationError):
        stamps = [_stamp(folder / name) for name in (MANIFEST, *ROW_FILES)]
        hold(config, file.parent, shared=True)
        checked = msgspec.convert(
            json.loads(file.read_bytes()), _Checked, dec_hook=lambda _, text: Path(text)
        )
        if checked.stamps == stamps and (row_id := checked.release.find(given)):
            return checked.release, row_id
    release, row_id = open_for_row(folder, given)
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        # Another command may be reading it.
        with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:
            json.dump(msgspec.to_builtins(_Checked(stamps, release), enc_hook=str), draft)
        Path(draft.name).replace(file)
    return release, row_id


def _stamp(file: Path) -> str:
    status = file.stat()
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
