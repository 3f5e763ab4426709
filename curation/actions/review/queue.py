"""The review queue, and the claims that keep two people off one row."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Case, Exists, Q, QuerySet, Subquery, When
from django.db.models.expressions import OuterRef
from django.utils import timezone

from curation.actions.review.blind_review import revealed_to
from curation.models import Decision, Reviewer, Route, Row, State, UnsentNote
from curation.models.rows import OPEN_TO_REVIEW
from curation.screening.findings import Verdict

# A page in use renews its claim. This is long enough to read a row on a page that cannot.
CLAIM_TIME = timedelta(minutes=10)

_RISK = Case(
    When(leak=Verdict.LEAK, then=0),
    When(leak=Verdict.SUSPECT, then=1),
    When(route__in=[Route.TEXT, Route.UNCONFIRMED], then=2),
    default=3,
)


def awaiting_second_from(user: User) -> Q:
    """Rows that someone else has reviewed once, and that this person could review blind."""
    own = Decision.objects.reviews().filter(
        user=user, revision__row=OuterRef("pk"), revision__number=OuterRef("revision_number")
    )
    return Q(awaits_second=True) & ~Exists(own) & ~Q(pk__in=revealed_to(user))


def waiting_for(user: User) -> QuerySet[Row]:
    # The first condition is the index's own, so that no finished row is read.
    return Row.objects.filter(OPEN_TO_REVIEW, Q(state=State.REVIEW) | awaiting_second_from(user))


def free_for(user: User) -> Q:
    return Q(claimed_by=None) | Q(claimed_by=user) | Q(claimed_until__lte=timezone.now())


def skipped_by(user: User) -> Q:
    return Q(pk__in=UnsentNote.objects.filter(user=user, skipped_at__isnull=False).values("row"))


def rival(user: User | None, row: Row) -> User | None:
    """Whoever else holds the row now."""
    live = row.claimed_until is not None and row.claimed_until > timezone.now()
    return row.claimed_by if live and row.claimed_by_id != (user.pk if user else None) else None


def chosen_languages(user: User) -> list[str]:
    """Empty for every language."""
    return Reviewer.objects.filter(user=user).values_list("languages", flat=True).first() or []


def choose_languages(user: User, languages: list[str]) -> None:
    Reviewer.objects.update_or_create(user=user, defaults={"languages": languages})


def next_row(user: User, *, after: str = "") -> Row | None:
    """The row that this person holds, or else the riskiest. Rows that they skipped come last."""
    rows = waiting_for(user).filter(free_for(user)).exclude(pk=after)
    if languages := chosen_languages(user):
        rows = rows.filter(language__in=languages)
    last_skip = Subquery(UnsentNote.objects.filter(user=user, row=OuterRef("pk")).values("skipped_at"))
    skipped_at = Case(When(skipped_by(user), then=last_skip))
    held_first = Case(When(claimed_by=user, claimed_until__gt=timezone.now(), then=0), default=1)
    ordered = rows.order_by(held_first, skipped_at.asc(nulls_first=True), _RISK, "-leak_score", "position")
    # The choice is made within the index, and only the winner is read whole.
    return Row.objects.filter(pk=ordered.values("pk")[:1]).first()


@transaction.atomic
def take_next_row(user: User, *, after: str = "", expected: str = "") -> Row | None:
    """`expected` is what `next_row` said a moment ago. Checking that costs far less than choosing again."""
    row = Row.objects.filter(pk=expected).first() if expected and expected != after else None
    if not (row and _is_available(user, row)):
        row = next_row(user, after=after)
    if row:
        _hold(user, row.pk)
    return row


@transaction.atomic
def claim(user: User, row_id: str) -> bool:
    """Takes or renews the row, if it waits for this person."""
    row = Row.objects.filter(pk=row_id).first()
    if available := bool(row and _is_available(user, row)):
        _hold(user, row_id)
    return available


def _is_available(user: User, row: Row) -> bool:
    return (row.state == State.REVIEW or waiting_for(user).contains(row)) and not rival(user, row)


def _hold(user: User, row_id: str) -> None:
    """A person holds one row at a time."""
    release(user, Row.objects.all())
    Row.objects.filter(pk=row_id).update(claimed_by=user, claimed_until=timezone.now() + CLAIM_TIME)


def release(user: User, rows: QuerySet[Row]) -> None:
    rows.filter(claimed_by=user).update(claimed_by=None, claimed_until=None)
