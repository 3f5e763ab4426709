from collections.abc import Iterable

from django.contrib.auth.models import User

from curation.models import Event, Row
from curation.sources.checks import storable


def record(row: Row | None, actor: User | None, kind: str, text: str) -> None:
    """Call it inside the transaction that makes the change."""
    Event.objects.create(row=row, actor=actor, kind=kind, text=storable(text))


def record_each(row_ids: Iterable[str], actor: User | None, kind: str, text: str) -> None:
    # Given a list, and not a generator, Django sees that it is empty before it waits for a turn to write.
    Event.objects.bulk_create([Event(row_id=each, actor=actor, kind=kind, text=text) for each in row_ids])
