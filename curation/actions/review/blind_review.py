"""Who has been shown a row's first review. What they decide afterwards is no independent reading."""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from curation.actions.history import record_each
from curation.models import Decision, Event, Row


def revealed_to(user: User) -> QuerySet[Row]:
    """The rows whose current revision's first review this person has been shown."""
    shown = Event.objects.filter(
        kind=Event.Kind.REVEALED,
        actor=user,
        row__decisions__revision__number=F("row__revision_number"),
        row__decisions__created_at__lte=F("created_at"),
    )
    return Row.objects.filter(pk__in=shown.values("row"))


def note_revealed(user: User, row_ids: Iterable[str]) -> None:
    """Call it with the rows whose decisions a page shows. It notes those where that matters."""
    reviews = Decision.objects.reviews()
    own = reviews.filter(user=user, revision=OuterRef("revision"))
    could_follow = Q(row__awaits_second=True) & ~Exists(own) if user.is_superuser else Q(pk__in=[])
    firsts = reviews.filter(
        could_follow | Exists(own.filter(pk__gt=OuterRef("pk"))),
        row__in=list(row_ids),
        revision__number=F("row__revision_number"),
    ).exclude(row__in=revealed_to(user))
    record_each(
        firsts.values_list("row", flat=True), user, Event.Kind.REVEALED, "Was shown the first review."
    )
