"""Rescuing a row by rewording its issue or redacting what is public. No revision is ever lost."""

import re
from collections import defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction

from curation.actions.revisions.creation import check_length, open_revision, revise
from curation.actions.revisions.rewriting import credit_edit
from curation.errors import Refused
from curation.models import Measurement, Revision, Row
from curation.models.revisions import Part
from curation.screening.findings import Evidence, Field
from curation.screening.issue import REDACTION
from curation.sources.checks import storable
from grading.core.limits import ISSUE

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n?")


class _Cut(NamedTuple):
    start: int
    end: int
    replacement: str = REDACTION


@transaction.atomic
def edit_issue(
    actor: User | None,
    row_id: str,
    text: str,
    *,
    revision_seen: int | None = None,
    leaked: bool = False,
    in_bulk: bool = False,
) -> Revision:
    """`leaked` is the editor's word that the old text gave the fix away."""
    check_length(text)
    row, revision = open_revision(actor, row_id, revision_seen)
    if not text.strip():
        raise Refused("The issue cannot be empty. To leave the row out, reject it.")
    old, text = revision.issue_text, storable(text)
    verb = "Edited" if old.strip() else "Wrote"
    revision.issue_text = text if len(old) > ISSUE.most else with_line_ends_of(old, text)
    credit_edit(revision, old)
    revision.in_bulk = in_bulk
    revision.removes_leak = leaked or text.count(REDACTION) > old.count(REDACTION)
    how = " from the command line" if actor is None else ""
    return revise(row, revision, f"{verb} the issue{how}{', which gave the fix away' * leaked}.")


def reads_as(old: str, new: str) -> bool:
    """Whether an edit to `new` would leave the issue as it is."""
    return _LINE_END.sub("\n", old) == _LINE_END.sub("\n", storable(new))


@transaction.atomic
def redact_issue(
    actor: User, row_id: str, spans: Iterable[tuple[int, int]], *, revision_seen: int
) -> Revision:
    """`spans` count code points."""
    row, revision = open_revision(actor, row_id, revision_seen)
    revision.issue_text = _redacted(revision.issue_text, [_Cut(*span) for span in spans])
    revision.removes_leak = True
    return revise(row, revision, "Redacted the issue.")


@transaction.atomic
def redact_evidence(
    actor: User | None, row_id: str, indexes: Iterable[int], *, revision_seen: int, in_bulk: bool = False
) -> Revision:
    """Takes the redactions that the screen offers. `indexes` point into the revision's evidence."""
    row, revision = open_revision(actor, row_id, revision_seen)
    measured = row.measurement.verification
    cuts: dict[Part, list[_Cut]] = defaultdict(list)
    for hit in _redactable(row, indexes):
        replacement = REDACTION if hit.replacement is None else hit.replacement
        cuts[hit.field, hit.item].append(_Cut(hit.start, hit.end, replacement))
    texts = revision.texts(measured)
    revision.rewrite(measured, {part: _redacted(texts[part], cuts[part]) for part in cuts})
    revision.removes_leak, revision.in_bulk = True, in_bulk
    return revise(row, revision, f"Redacted {' and '.join(dict.fromkeys(map(_name, cuts)))}.")


@transaction.atomic
def restore_revision(actor: User, row_id: str, number: int, *, revision_seen: int) -> Revision:
    row, revision = open_revision(actor, row_id, revision_seen)
    earlier = next((each for each in row.revisions.all() if each.number == number), None)
    if earlier is None:
        raise Refused(f"{row} has no revision {number}.")
    revision.issue_text, revision.redacted_tests = earlier.issue_text, earlier.redacted_tests
    revision.context = earlier.context
    revision.credit_as(earlier)
    return revise(row, revision, f"Restored revision {number}.")


def _redactable(row: Row, indexes: Iterable[int]) -> list[Evidence]:
    screening = row.current_revision().screening
    evidence = dict(enumerate(screening.evidence if screening else ()))
    try:
        hits = [evidence[index] for index in indexes]
    except KeyError as index:
        raise Refused(f"{row} has no evidence {index}. Reload the page.") from None
    redactable = [hit for hit in hits if not _is_in_buggy_code(hit, row.measurement)]
    if hits and not redactable:
        raise Refused(
            f"That comment is part of the buggy code in {hits[0].item}, which a model must see as it is "
            "to patch it. If it gives the fix away, reject the row."
        )
    return redactable


def _is_in_buggy_code(hit: Evidence, measurement: Measurement) -> bool:
    """A file with inline tests is context too, so a redaction would clear the verdict and hide nothing."""
    is_edited = hit.field is Field.TEST_FILES and hit.item in measurement.verification.buggy_files
    return is_edited and hit.quote in measurement.originals.get(hit.item, "")


def _name(part: Part) -> str:
    field, item = part
    return {Field.ISSUE_TEXT: "the issue", Field.TEST_CMDS: "the test commands"}.get(field, item)


def _redacted(text: str, cuts: Iterable[_Cut]) -> str:
    """Cuts that overlap become one, as do markers that touch."""
    done = 0
    pieces: list[str] = []
    for start, end, replacement in sorted(cuts):
        if not 0 <= start < end <= len(text):
            raise Refused(f"The text has no characters {start} to {end}. Select it again.")
        if start > done or (start == done and not pieces[-1:] == [replacement] == [REDACTION]):
            pieces += [text[done:start], replacement]
        done = max(done, end)
    return "".join(pieces) + text[done:]


def with_line_ends_of(old: str, new: str) -> str:
    """A text area rewrites every line end. Untouched lines get theirs back, and the rest the usual one."""
    usual = "\r\n" if old.count("\r\n") * 2 > old.count("\n") else "\n"
    kept = _LINE.findall(old)
    before, after = ([_LINE_END.sub("\n", line) for line in _LINE.findall(text)] for text in (old, new))
    lines = [line.replace("\n", usual) for line in after]
    for source, target, length in SequenceMatcher(None, before, after).get_matching_blocks():
        lines[target : target + length] = kept[source : source + length]
    return old if before == after else "".join(lines)
