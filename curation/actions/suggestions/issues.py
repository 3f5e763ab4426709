"""The two kinds of suggestion that are an issue's text: a rewrite, and a new issue."""

from django.db.models.functions import Length

from curation.actions.revisions.issue_draft import drafted_issue_for
from curation.actions.row_states import VERIFIED
from curation.actions.suggestions.work import Use, Work
from curation.discovery.injection.kept_bugs import ORIGIN as PLANTED
from curation.models import Revision, Row, State
from curation.screening.findings import Evidence, Field, Verdict
from curation.screening.issue import REDACTION
from curation.sources.candidate import TextKind
from curation.suggesting.issue_checks import Grounds, fault_of, without
from curation.suggesting.issues import (
    LONGEST_NEW_ISSUE,
    LONGEST_TO_REWRITE,
    IssueReply,
    SuggestedIssue,
    longest_rewrite,
    rewrite_question,
    writing_question,
)
from curation.suggesting.questions import BadReply, Question

_UNVERIFIED = "not verified"


def _why_no_rewrite(row: Row) -> str:
    if row.state not in VERIFIED:
        return _UNVERIFIED
    current = row.revisions.filter(number=row.revision_number)
    if current.values_list(Length("issue_text"), flat=True).get() > LONGEST_TO_REWRITE:
        return f"an issue of more than {LONGEST_TO_REWRITE:,} characters"
    return "" if row.title else "no issue text"


def _why_no_rewrite_in_bulk(row: Row) -> str:
    is_flagged = row.leak != Verdict.CLEAN and _flagged(row.current_revision())
    return "" if is_flagged else "nothing flagged in the issue"


def _wants_rewrite(row: Row) -> bool:
    revision = row.current_revision()
    is_due = row.state == State.REVIEW and not revision.issue_model and not _wants_new_issue(row)
    return is_due and bool(_flagged(revision))


def _rewrite_question(revision: Revision) -> Question[IssueReply]:
    return rewrite_question(revision.issue_text, [hit.quote for hit in _flagged(revision)])


def _rewrite(work: Work) -> None:
    revision = work.suggestion.revision
    issue, reply = revision.issue_text, work.ask(_rewrite_question(revision))
    _offer(work, reply, issue, without(issue, _flagged(revision)), longest_rewrite(issue))


def _why_no_new_issue(row: Row) -> str:
    if row.state not in VERIFIED:
        return _UNVERIFIED
    if not row.title:
        return "" if row.measurement.verification.failures else "no text, and no error of its tests"
    kind = row.revisions.values_list("text_kind", flat=True).get(number=row.revision_number)
    return "" if kind in (TextKind.GENERATED, TextKind.COMMIT_MESSAGE) else "an issue that a person wrote"


def _wants_new_issue(row: Row) -> bool:
    """A dataset's generated issues were written by a model already."""
    revision = row.current_revision()
    is_datasets = revision.text_kind == TextKind.GENERATED and row.origin != PLANTED
    return row.state == State.REVIEW and not (is_datasets or revision.issue_model or _why_no_new_issue(row))


def _material(revision: Revision) -> tuple[str, str]:
    """What the tests show, and the commit's message, each less what the screen objects to."""
    text = revision.issue_text
    for hit in sorted(_flagged(revision), key=lambda hit: -hit.start):
        text = text[: hit.start] + REDACTION + text[hit.end :]
    if revision.text_kind == TextKind.COMMIT_MESSAGE:
        return drafted_issue_for(revision.row_id), text
    # A fresh draft would bring back what a reviewer cut from the last one.
    is_edited = revision.number > 1 and text.strip()
    return (text if is_edited else drafted_issue_for(revision.row_id) or text), ""


def _write(work: Work) -> None:
    failures, message = _material(work.suggestion.revision)
    reply = work.ask(writing_question(failures, message))
    _offer(work, reply, f"{failures}\n{message}", failures or message, LONGEST_NEW_ISSUE, afresh=True)


def _flagged(revision: Revision) -> list[Evidence]:
    evidence = revision.screening.evidence if revision.screening else ()
    return [hit for hit in evidence if hit.field is Field.ISSUE_TEXT and hit.verdict is not Verdict.CLEAN]


def _offer(
    work: Work, reply: IssueReply, source: str, symptom: str, longest: int, *, afresh: bool = False
) -> None:
    text, measurement = reply.issue.strip(), work.suggestion.row.measurement
    fix = measurement.verification.gold_patch, measurement.originals
    if fault := fault_of(text, Grounds(source, symptom, longest, *fix, afresh)):
        raise BadReply(fault)
    with work.ending(SuggestedIssue(text), "Its text passed the checks, for a person to take or not.") as row:
        # A reviewer's browser may hold the row's page already, fetched ahead of time.
        row.save(update_fields=["updated_at"])


REWRITE = Use(
    obstacle=_why_no_rewrite,
    bulk_obstacle=_why_no_rewrite_in_bulk,
    question=lambda row: _rewrite_question(row.current_revision()),
    run=_rewrite,
    sends="the issue and the passages of it that were flagged, but not the fix",
    automatic_label="A rewrite of each flagged issue that goes to review",
    is_due=_wants_rewrite,
)
ISSUE = Use(
    obstacle=_why_no_new_issue,
    question=lambda row: writing_question(*_material(row.current_revision())),
    run=_write,
    sends="excerpts of the failing tests with their errors, and any commit message, but not the fix",
    automatic_label="An issue for each planted bug, commit message and row without text",
    is_due=_wants_new_issue,
)
