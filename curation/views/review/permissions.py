"""What one person may see and do on one row's page."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import User
from django.db.models import QuerySet

from curation.actions.review.blind_review import note_revealed, revealed_to
from curation.actions.review.decisions import undoable_by
from curation.actions.review.queue import rival
from curation.actions.review.standing_decisions import drawn_for_second, standing_decisions
from curation.actions.row_states import VERIFIED
from curation.actions.verification.controls import RETRYABLE
from curation.models import Decision, Event, Row, State

_TELLING = (
    Event.Kind.ACCEPTED,
    Event.Kind.REJECTED,
    Event.Kind.UNDONE,
    Event.Kind.DISPUTED,
    Event.Kind.EXPORTED,
)


@dataclass
class Permissions:
    user: User
    row: Row
    # An admin has asked to rule on a row that they could otherwise review, or has seen its first review.
    ruling: bool

    @classmethod
    def of(cls, user: User, row: Row, *, asked_to_rule: bool = False) -> "Permissions":
        informed = row.awaits_second and revealed_to(user).contains(row)
        return cls(user, row, ruling=(asked_to_rule or informed) and user.is_superuser)

    def note_shown(self) -> None:
        """Whoever is shown another's review can no longer give a blind one."""
        if any(each.user_id != self.user.pk and not each.final for each in self.decisions):
            note_revealed(self.user, [self.row.pk])

    @cached_property
    def _decisions(self) -> list[Decision]:
        return list(standing_decisions(self.row).select_related("user"))

    @property
    def blind(self) -> bool:
        reviewed = any(each.user_id == self.user.pk for each in self._decisions)
        return self.row.awaits_second and not reviewed and not self.ruling

    @property
    def shown_row(self) -> Row:
        if not self.blind:
            return self.row
        masked = copy(self.row)
        masked.state, masked.sentence = State.REVIEW, ""
        return masked

    @property
    def decisions(self) -> list[Decision]:
        return [] if self.blind else self._decisions

    @cached_property
    def events(self) -> list[Event]:
        events = self.row.events.exclude(kind=Event.Kind.REVEALED).select_related("actor")
        return list(events.exclude(kind__in=_TELLING) if self.blind or self._may_turn_blind else events)

    @property
    def _may_turn_blind(self) -> bool:
        """Taking an edit back brings back an earlier review, to which this person may give the second."""
        if not (self.may_review and self.row.revision_number > 1 and drawn_for_second(self.row)):
            return False
        return not self.row.decisions.standing().filter(user=self.user).exists()

    @property
    def last_edit(self) -> str:
        return next((each.text for each in reversed(self.events) if each.kind == Event.Kind.EDITED), "")

    @property
    def may_review(self) -> bool:
        return (self.row.state == State.REVIEW or self.blind) and not self.ruling

    @property
    def may_rule(self) -> bool:
        return self.user.is_superuser and self.row.state in VERIFIED and not self.may_review

    @property
    def may_retry(self) -> bool:
        return self.user.is_superuser and self.row.state in RETRYABLE

    @cached_property
    def rival(self) -> User | None:
        return rival(self.user, self.row)

    @property
    def undoable(self) -> Decision | None:
        if all(each.user_id != self.user.pk for each in self._decisions):
            return last_decision(self.user)
        latest = self._decisions[-1]
        own_ruling = latest.final and latest.user_id == self.user.pk
        return latest if own_ruling or undoable_by(self.user).contains(latest) else None


def decisions_by_hand(user: User) -> QuerySet[Decision]:
    """Those made on a row's page, as opposed to in bulk."""
    return Decision.objects.standing().filter(user=user, seconds__isnull=False)


def last_decision(user: User) -> Decision | None:
    return undoable_by(user).filter(seconds__isnull=False).last()
