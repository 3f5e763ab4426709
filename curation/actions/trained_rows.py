"""Remembers which rows went into fine-tuning chats, so that a release can tell."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from curation.finetune.written_chats import rows_in
from curation.models import ChatRecord, Row
from curation.models.releases import Hold, LeftOut
from curation.overlap import upstream_repository
from curation.sources.checks import storable


def record_chats(folder: Path) -> int:
    """Returns how many rows the folder's chats were made from."""
    keys = {_key(repo, upstream_id) for repo, upstream_id in rows_in(folder)}
    name = storable(folder.resolve().name)[:255]
    records = [ChatRecord(key=key, folder=name) for key in sorted(keys)]
    ChatRecord.objects.bulk_create(records, batch_size=500, ignore_conflicts=True)
    return len(keys)


def trained_rows(rows: Sequence[Row]) -> Iterator[LeftOut]:
    folders = dict(ChatRecord.objects.values_list("key", "folder"))
    for row in rows if folders else ():
        if (key := _key(row.repo, row.upstream_id)) in folders:
            yield LeftOut(row.id, row.repo, Hold.TRAINED, f"It went into the chats in “{folders[key]}”.")


def _key(repo: str, row_id: str) -> str:
    """Keys are stored, so a change here would forget every record."""
    return hashlib.sha256(json.dumps([upstream_repository(repo), row_id.casefold()]).encode()).hexdigest()
