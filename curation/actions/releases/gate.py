"""What keeps an approved row out of a release, whoever asks for it."""

from collections.abc import Iterator, Sequence

from django.db.models import Exists, F, Min, OuterRef, QuerySet

from curation.actions.verification.staleness import stale_rows
from curation.models import Choice, Decision, Row, Strength, Suggestion, SuggestionKind
from curation.models.releases import Hold, LeftOut
from curation.models.reviews import RATINGS
from curation.screening.findings import Verdict

DISPUTE = "Its two reviews differ, and no admin has ruled."
LEAK = "The screen finds a leak in its present text, and nobody gave a reason to accept it."
OPINION = "Nobody has read it, and the model that was asked about leaks has not answered yet."
UNMEASURED = "Its test strength has not been measured since it was verified."
UNRATED = "Nobody has rated its present revision."


def holds(approved: QuerySet[Row], rows: Sequence[Row], *, permissive_only: bool) -> Iterator[LeftOut]:
    """Every hold on each of `rows`, which are among `approved`."""
    stale, leaking = stale_rows(approved), _unanswered_leaks(approved)
    awaiting = _awaiting_opinion(approved)
    for row in rows:
        sentences = {
            Hold.STALE: stale.get(row.id),
            Hold.DISPUTED: DISPUTE if row.disputed else None,
            Hold.LEAK: LEAK if row.id in leaking else None,
            Hold.OPINION: OPINION if row.id in awaiting else None,
            Hold.LICENCE: row.terms.objection(permissive_only=permissive_only),
        }
        yield from (LeftOut(row.id, row.repo, hold, text) for hold, text in sentences.items() if text)


def weak_rows(approved: QuerySet[Row], minimum: int) -> Iterator[LeftOut]:
    """Those not known to catch `minimum` percent of planted bugs."""
    below = approved.exclude(strength__percent__gte=minimum)
    found = Strength.objects.filter(row__in=below).only("score", "error").iterator(chunk_size=100)
    reasons = {each.row_id: _weakness(each, minimum) for each in found}
    for row_id, repo in below.values_list("pk", "repo"):
        yield LeftOut(row_id, repo, *reasons.get(row_id, (Hold.UNMEASURED, UNMEASURED)))


def _weakness(strength: Strength, minimum: int) -> tuple[Hold, str]:
    if strength.score is None:
        return Hold.UNMEASURED, strength.error or "It is being measured."
    if not strength.score.counted:
        return Hold.UNMEASURED, str(strength.score)
    return Hold.WEAK, f"{strength.score} The minimum is {minimum}%."


def low_rated_rows(approved: QuerySet[Row], minimum: int) -> Iterator[LeftOut]:
    """Those whose present revision has a standing rating below `minimum`, or none at all."""
    standing = Decision.objects.standing().filter(
        row__in=approved, revision__number=F("row__revision_number")
    )
    lowest = {
        row_id: {"clarity": clarity, "fairness": fairness}
        for row_id, clarity, fairness in standing.order_by()
        .values_list("row")
        .annotate(Min("clarity"), Min("fairness"))
    }
    for row_id, repo in approved.values_list("pk", "repo"):
        given = {name: score for name, score in lowest.get(row_id, {}).items() if score is not None}
        if not given:
            yield LeftOut(row_id, repo, Hold.UNRATED, UNRATED)
        elif low := [
            f"{score} of {RATINGS[-1]} for {name}" for name, score in given.items() if score < minimum
        ]:
            sentence = f"It was rated {' and '.join(low)}. The minimum is {minimum}."
            yield LeftOut(row_id, repo, Hold.LOW_RATING, sentence)


def _unanswered_leaks(rows: QuerySet[Row]) -> set[str]:
    """A redaction that works changes the verdict, so only a reason needs looking for."""
    accepted = Decision.objects.standing().filter(
        row=OuterRef("pk"), revision__number=OuterRef("revision_number"), choice=Choice.ACCEPT
    )
    unanswered = rows.filter(~Exists(accepted.exclude(reason="")), leak=Verdict.LEAK)
    return set(unanswered.values_list("pk", flat=True))


def _awaiting_opinion(rows: QuerySet[Row]) -> set[str]:
    """Only the rule's approvals, since an opinion takes back no other."""
    asked = Suggestion.objects.under_way().filter(kind=SuggestionKind.LEAKS)
    return set(rows.filter(approved_by_rule=True, pk__in=asked.values("row")).values_list("pk", flat=True))
