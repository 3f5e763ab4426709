"""A model's text for an issue: offering it, and a person's taking or dismissing it."""

from dataclasses import dataclass, replace

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from curation.actions.history import record
from curation.actions.revisions.creation import StaleEdit, open_revision, revise
from curation.actions.revisions.issue import with_line_ends_of
from curation.actions.revisions.rewriting import credit_model, suggested_texts
from curation.actions.verification.opinions import with_opinions
from curation.errors import Refused
from curation.models import Event, Measurement, Revision, Row, State, Suggestion, SuggestionKind
from curation.screening.findings import Field, Screening
from curation.screening.public.evidence import with_public
from curation.screening.verdict import screen
from curation.suggesting.issues import SuggestedIssue


@dataclass(frozen=True)
class OfferedIssue:
    suggestion: Suggestion
    text: str
    dismissed: bool

    @classmethod
    def of(cls, suggestion: Suggestion) -> "OfferedIssue":
        result = suggestion.result_as(SuggestedIssue)
        return cls(suggestion, result.text, result.dismissed)

    @property
    def is_rewrite(self) -> bool:
        return self.suggestion.kind == SuggestionKind.REWRITE

    def screening(self, row: Row, revision: Revision, measurement: Measurement) -> Screening:
        """What taking it would give, with the evidence in the tests, which stays."""
        fix, before = measurement.verification.gold_patch, revision.screening
        by_rules = with_public(
            screen(self.text, fix, measurement.originals, upstream_id=row.upstream_id),
            [hit for hit in (before.evidence if before else ()) if hit.field is not Field.ISSUE_TEXT],
        )
        return with_opinions(row, self.text, by_rules)


def offered_issue(row: Row) -> OfferedIssue | None:
    """The latest for the row's issue text, unless it was dismissed and another was not."""
    offers = map(OfferedIssue.of, suggested_texts().for_present_text().filter(row=row).reverse())
    return min(offers, key=lambda each: each.dismissed, default=None)


def rows_with_a_waiting_text(rows: QuerySet[Row]) -> set[str]:
    """The ids of those in review with a suggested text that nobody has dismissed."""
    offers = suggested_texts().for_present_text().filter(row__in=rows.filter(state=State.REVIEW).values("pk"))
    return {each.row_id for each in offers if not OfferedIssue.of(each).dismissed}


@transaction.atomic
def take_suggested_issue(actor: User, row_id: str, suggestion_id: int, *, revision_seen: int) -> Revision:
    row, revision = open_revision(actor, row_id, revision_seen)
    offer = _offer(row, suggestion_id)
    revision.issue_text = with_line_ends_of(revision.issue_text, offer.text)
    revision.removes_leak = offer.is_rewrite
    credit_model(revision, offer.suggestion)
    return revise(row, revision, f"Took the text that {offer.suggestion.model_name} suggested.")


@transaction.atomic
def dismiss_suggested_issue(
    actor: User, row_id: str, suggestion_id: int, *, revision_seen: int, dismissed: bool = True
) -> None:
    """For everyone, so only whoever could take it may."""
    row, _ = open_revision(actor, row_id, revision_seen)
    offer = _offer(row, suggestion_id)
    if offer.dismissed == dismissed:
        return
    suggestion = offer.suggestion
    suggestion.result = replace(suggestion.result_as(SuggestedIssue), dismissed=dismissed)
    suggestion.save(update_fields=["result"])
    row.save(update_fields=["updated_at"])
    verb = "Dismissed" if dismissed else "Brought back"
    record(row, actor, Event.Kind.SUGGESTED, f"{verb} the text that {suggestion.model_name} suggested.")


def _offer(row: Row, suggestion_id: int) -> OfferedIssue:
    named = suggested_texts().filter(row=row, pk=suggestion_id)
    if (suggestion := named.first()) is None:
        raise Refused(f"{row} has no such suggested text.")
    if not named.for_present_text().exists():
        raise StaleEdit(f"That text was suggested for an earlier issue of {row}.")
    return OfferedIssue.of(suggestion)
