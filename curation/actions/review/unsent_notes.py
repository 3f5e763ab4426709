"""A person's draft on a row: the note, the ratings and an unsaved edit of the issue.

Each write names the version that it builds on. It replaces a part only if nobody else has changed that part
since. Otherwise the two are joined, so the order in which writes arrive never costs a word.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from curation.actions.review.joining import join
from curation.actions.review.queue import release
from curation.errors import Refused
from curation.models import Decision, Row, UnsentNote

NOTE_LIMIT = 5000
# The parts that a decision takes with it.
BLANK_NOTE = {"note": "", "clarity": None, "fairness": None}
PARTS = (*BLANK_NOTE, "edit")
# Stand-ins for a page as the writer of a change.
_SERVER, _JOINED = "(server)", "(joined)"


@dataclass(frozen=True)
class Ratings:
    clarity: int | None = None
    fairness: int | None = None


UNRATED = Ratings()


@dataclass(frozen=True)
class Write:
    """All that one page has changed since it saw `version`, which is 0 if it saw none."""

    parts: Mapping[str, Any]
    version: int
    # A page numbers its writes, and each includes the earlier ones that it has had no answer to.
    writer: str
    number: int


def draft_of(user: User, row_id: str) -> UnsentNote:
    return UnsentNote.objects.filter(user=user, row_id=row_id).first() or UnsentNote(user=user, row_id=row_id)


def is_joined(draft: UnsentNote) -> bool:
    """Whether it holds the words of two pages, which the person has not worked on since."""
    return any(writer == _JOINED for _, writer in draft.changes.values())


def save_draft(user: User, row_id: str, write: Write) -> UnsentNote:
    """A write with no parts only reads, so it takes no turn to write."""
    return _apply(user, row_id, write) if write.parts else draft_of(user, row_id)


@transaction.atomic(savepoint=False)
def _apply(user: User, row_id: str, write: Write) -> UnsentNote:
    draft = draft_of(user, row_id)
    if write.number <= draft.writes.get(write.writer, 0):
        return draft
    # A page can be ahead of a database that was restored from a backup.
    seen = write.version if write.version <= draft.version else 0
    draft.version = max(draft.version, write.version) + 1
    draft.writes[write.writer] = write.number
    for part, typed in write.parts.items():
        changed_in, changed_by = draft.changes.get(part, (1, _SERVER))
        if changed_in <= seen or changed_by == write.writer:
            _set(draft, part, typed, write.writer)
        else:
            _join(draft, part, typed, write.writer)
    draft.save()
    return draft


def check_shown(draft: UnsentNote, note: str, ratings: Ratings) -> None:
    """A decision empties the draft, so it must have been made with all of that in view."""
    held = {part: getattr(draft, part) for part in BLANK_NOTE}
    if held not in (BLANK_NOTE, {"note": note, **asdict(ratings)}):
        raise Refused(
            "Nothing was decided, because your note or ratings were changed in another tab. "
            "Read them, then decide again."
        )


def clear_note(draft: UnsentNote) -> None:
    if draft.pk:
        draft.skipped_at = None
        _clear(draft, BLANK_NOTE)


def clear_edit(user: User, row_id: str, saved_text: str) -> None:
    """An edit that has gone further in another tab stays."""
    draft = draft_of(user, row_id)
    if draft.edit and draft.edit["text"] == saved_text:
        _clear(draft, {"edit": None})


def hand_back_note(user: User, decision: Decision) -> None:
    """Whatever was typed after the decision stays too."""
    draft = draft_of(user, decision.row_id)
    draft.version += 1
    for part, value in zip(BLANK_NOTE, (decision.reason, decision.clarity, decision.fairness), strict=True):
        _join(draft, part, value, _SERVER)
    draft.save()


@transaction.atomic(savepoint=False)
def skip_row(user: User, row_id: str) -> None:
    """Frees the row for others, and puts it at the end of this person's queue."""
    release(user, Row.objects.filter(pk=row_id))
    UnsentNote.objects.update_or_create(user=user, row_id=row_id, defaults={"skipped_at": timezone.now()})


def _clear(draft: UnsentNote, blanks: Mapping[str, Any]) -> None:
    draft.version += 1
    for part, blank in blanks.items():
        _set(draft, part, blank, _SERVER)
    draft.save()


def _join(draft: UnsentNote, part: str, typed: Any, writer: str) -> None:
    held = getattr(draft, part)
    if (both := join(held, typed)) != held:
        _set(draft, part, both, writer if both == typed else _JOINED)


def _set(draft: UnsentNote, part: str, value: Any, writer: str) -> None:
    setattr(draft, part, value)
    draft.changes[part] = (draft.version, writer)
