"""The second opinion on leaks: it adds evidence, and takes back no approval but the spot-check rule's."""

from curation.actions.row_states import VERIFIED
from curation.actions.suggestions.work import Use, Work
from curation.actions.verification.opinions import with_opinions
from curation.actions.verification.spot_check import doubt_row
from curation.models import Row
from curation.suggesting.leaks import Answer, checked_opinion, leaks_question
from curation.suggesting.questions import Question


def _obstacle(row: Row) -> str:
    if row.state not in VERIFIED:
        return f"{row.state}, so not verified"
    # A title is the text's first line, and saves reading thousands of revisions.
    return "" if row.title or row.current_revision().issue_text.strip() else "no issue text"


def _question(row: Row) -> Question[Answer]:
    return leaks_question(row.current_revision().issue_text, row.measurement.verification.gold_patch)


def _run(work: Work) -> None:
    asked = work.suggestion
    opinion = checked_opinion(work.ask(_question(asked.row)), asked.revision.issue_text)
    with work.ending(opinion, str(opinion)) as row:
        revision = row.current_revision()
        if not (opinion.quotes and revision.screening):
            return
        # The rules are not run again: a later version of them might find less.
        revision.screening = screening = with_opinions(row, revision.issue_text, revision.screening)
        revision.save(update_fields=["screening"])
        row.leak, row.leak_score = screening.verdict, screening.score
        doubt_row(row)


LEAKS = Use(
    obstacle=_obstacle,
    question=_question,
    run=_run,
    sends="the issue and the gold patch",
    automatic_label="A second opinion on leaks, for every row",
)
