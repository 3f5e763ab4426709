"""Reads back a folder of chats, from this version or any earlier one."""

from collections.abc import Iterator
from pathlib import Path

from curation.errors import Refused
from curation.finetune.splits import SPLITS
from curation.sources.containers import read_entries
from grading.core.data_files import UnreadableFile, open_unpacked


def rows_in(folder: Path) -> Iterator[tuple[str, str]]:
    """Each chat's repository and id. The files may have been unpacked, and some left behind."""
    names = [f"{split}.jsonl{suffix}" for split in SPLITS for suffix in (".gz", "")]
    paths = [folder / name for name in names if (folder / name).is_file()]
    if not paths:
        raise Refused(f"{folder} has no {names[0]}. Give a folder that `sft` wrote.")
    for path in paths:
        try:
            yield from _rows(path)
        except UnreadableFile as error:
            raise Refused(f"{path}: {error}") from error


def _rows(path: Path) -> Iterator[tuple[str, str]]:
    with open_unpacked(path) as file:
        # A split may be empty, which a rows file may not.
        if not file.read(1):
            return
    for line, entry in read_entries(path):
        match entry:
            case {"repo": str(repo), "instance_id": str(row_id)}:
                yield repo, row_id
            case _:
                raise UnreadableFile(f"Line {line} is not a chat with a repo and an instance_id.")
