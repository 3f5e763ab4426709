"""Rows as people name them on the command line."""

from collections.abc import Callable, Sequence

from django.core.management.base import CommandError

from curation.actions.named_rows import find_ids
from curation.actions.row_states import current_row
from curation.errors import Refused
from curation.management.base import count_of
from curation.models import Row


def change_each(names: Sequence[str], change: Callable[[str], Row], say: Callable[[str], None]) -> None:
    """A refusal does not stop the other rows, but fails the command in the end."""
    names = list(dict.fromkeys(names))
    refusals = []
    for name in names:
        try:
            row = change(_row_id(name))
        except Refused as refusal:
            refusals.append(str(refusal))
        else:
            say(f"{row} is {row.state}.")
    if len(names) == len(refusals) == 1:
        raise CommandError(refusals[0])
    if refusals:
        say("\n".join(refusals))
        raise CommandError(f"Left {len(refusals)} of {count_of(len(names), 'row')} unchanged.")


def named_row(name: str) -> Row:
    return current_row(_row_id(name))


def _row_id(name: str) -> str:
    return find_ids([name]).get(name, name)
