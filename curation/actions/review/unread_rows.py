from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Case, F, Q, QuerySet, Value, When

from curation.actions.history import record_each
from curation.actions.row_states import move_rows
from curation.errors import Refused
from curation.models import Decision, Event, Revision, Route, Row, State
from grading.core.task import Language

CHUNK = 500


def was_opened() -> Q:
    """Of a row: somebody decided or edited it with its page open."""
    decided, edited = (model.objects.by_readers().values("row") for model in (Decision, Revision))
    return Q(pk__in=decided) | Q(pk__in=edited)


def unread_rows() -> QuerySet[Row]:
    """Approved by the spot-check rule, or by a ruling on a row that nobody has reviewed or edited."""
    ruled = Q(pk__in=Decision.objects.standing().filter(final=True).values("row"))
    return Row.objects.filter(Q(approved_by_rule=True) | (ruled & ~was_opened()), state=State.APPROVED)


@transaction.atomic
def recall_unread(actor: User, language: Language, *, count_seen: int) -> None:
    """Takes back the approvals of unread rows in one language."""
    ids = list(unread_rows().filter(language=language).values_list("id", flat=True))
    if not ids:
        raise Refused(f"No {language.label} row is unread, so nothing was sent.")
    if len(ids) != count_seen:
        raise Refused(f"The count is now {len(ids):,}, so nothing was sent. Check it and send again.")
    route = Case(When(route=Route.UNREAD, then=Value(Route.RECALLED.value)), default=F("route"))
    for start in range(0, len(ids), CHUNK):
        chunk = ids[start : start + CHUNK]
        # A ruling that still stood would override the review to come.
        Decision.objects.filter(row__in=chunk).update(undone=True)
        move_rows(chunk, State.REVIEW, route=route, approved_by_rule=False, sentence="")
    # Or taking its edit back would have the rule approve such a row after all.
    Row.objects.filter(language=language, route=Route.UNREAD, state=State.REVIEW).update(route=Route.RECALLED)
    record_each(ids, actor, Event.Kind.ROUTED, f"Sent to review. {Route.RECALLED.label}.")
