"""What the spot sample says about leaks in the rows that nobody read."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from curation.actions.review.unread_rows import unread_rows, was_opened
from curation.models import Cause, Choice, Decision, Revision, Route, Row, State
from curation.statistics import upper_bound
from grading.core.task import Language


@dataclass(frozen=True)
class LeakRisk:
    language: Language
    limit_percent: int
    unread: int
    read: int = 0
    leaks: int = 0
    waiting: int = 0

    @cached_property
    def bound_percent(self) -> float:
        """Rounded up, so that what is shown is still a bound."""
        return ceil(upper_bound(self.leaks, self.read) * 1000) / 10

    @property
    def too_high(self) -> bool:
        return self.unread > 0 and self.bound_percent > self.limit_percent


def leak_risks(limit_percent: int) -> list[LeakRisk]:
    """For each language that has a spot sample or unread rows."""
    unread = dict(unread_rows().order_by().values_list("language").annotate(Count("pk")))
    samples = _spot_samples()
    return [
        LeakRisk(language, limit_percent, unread.get(language, 0), **samples.get(language, {}))
        for language in Language
        if language in unread or language in samples
    ]


def _spot_samples() -> dict[str, dict[str, int]]:
    edited = Q(pk__in=Revision.objects.by_readers().values("row"))
    mended = Revision.objects.filter(removes_leak=True)
    leaked = Q(pk__in=_leak_rejections().values("row")) | Q(pk__in=mended.values("row"))
    counts = (
        Row.objects.filter(route__in=[Route.FIRST, Route.SAMPLE])
        .order_by()
        .values_list("language")
        .annotate(
            read=Count("pk", filter=was_opened() | leaked),
            leaks=Count("pk", filter=leaked),
            waiting=Count("pk", filter=Q(state=State.REVIEW) & ~edited),
        )
    )
    return {name: {"read": read, "leaks": leaks, "waiting": waiting} for name, read, leaks, waiting in counts}


def _leak_rejections() -> QuerySet[Decision]:
    """Unread rows are never reworded, so accepting a later text does not clear the one that was rejected."""
    overruled = Decision.objects.standing().filter(
        revision=OuterRef("revision"), pk__gt=OuterRef("pk"), final=True, choice=Choice.ACCEPT
    )
    # Someone who takes a rejection back only to reword the issue still found the leak.
    accepted = Decision.objects.standing().filter(revision=OuterRef("revision"), choice=Choice.ACCEPT)
    reworded = Revision.objects.filter(row=OuterRef("row"), number=OuterRef("revision__number") + 1).exclude(
        issue_text=OuterRef("revision__issue_text")
    )
    stands = Q(undone=False) | (Exists(reworded) & ~Exists(accepted))
    return Decision.objects.filter(stands, ~Exists(overruled), choice=Choice.REJECT, cause=Cause.LEAK)
