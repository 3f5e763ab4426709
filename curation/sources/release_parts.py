"""Finds, among the files named to one import, those that make up a release only together."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from tempfile import NamedTemporaryFile
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from curation.sources.containers.release import NEEDED, bundle, is_zip_name
from grading.release.folder import MANIFEST

# A release's other files, which `DIR/*` names too. They hold the same rows again, or none.
COPIES = ("tasks.parquet", "gold.parquet", "swe-bench.jsonl", "README.md", ".huggingface.yaml")


class Input(NamedTuple):
    # As the user gave it.
    label: str
    name: str
    path: Path


@contextmanager
def gathered(paths: Sequence[Path]) -> Iterator[list[Input]]:
    """The parts of a release become one input, which comes first. Every other path is its own."""
    held = {path: names for path in paths if (names := _release_files(path)) and not names >= set(NEEDED)}
    parts = list(held) if len(held) > 1 and any(MANIFEST in names for names in held.values()) else []
    inputs = [Input(str(path), path.name or path.resolve().name, path) for path in paths if path not in parts]
    with ExitStack() as stack:
        if parts:
            file = stack.enter_context(NamedTemporaryFile())
            bundle([(part.name, stack.enter_context(part.open("rb"))) for part in parts], file)
            name = " + ".join(part.name for part in parts if part.name not in COPIES)
            inputs.insert(0, Input(name, name, Path(file.name)))
        yield inputs


def could_be_part(name: str) -> bool:
    return is_zip_name(name) or name in (*NEEDED, *COPIES)


def _release_files(path: Path) -> set[str]:
    if not (could_be_part(path.name) and path.is_file()):
        return set()
    try:
        with path.open("rb") as file:
            names = ZipFile(file).namelist() if is_zip_name(path.name) else [path.name]
    except (OSError, BadZipFile, NotImplementedError, UnicodeError):
        # Read alone, it gets the message that names the cause.
        return set()
    return {PurePosixPath(name).name for name in names} & {*NEEDED, *COPIES}
