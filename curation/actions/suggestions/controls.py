"""Asking for suggestions, calling them off and taking them up again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery

from curation.actions.suggestions.registry import USES
from curation.actions.suggestions.work import ask_again
from curation.errors import Refused
from curation.models import Job, JobKind, Policy, Revision, Row, Suggestion, SuggestionKind
from curation.models.suggestions import SuggestionQuerySet
from curation.queue.controls import cancel, enqueue
from curation.sources.checks import storable
from curation.suggesting.helper import Helper, why_off
from grading.core.config import BadSetting

# Rows to a transaction: few enough that reviewers never wait long for the database.
CHUNK = 100


@dataclass
class Chosen:
    ids: list[str] = field(default_factory=list)
    # The ids that were passed over, by why.
    passed_over: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def sort_in(self, row_id: str, obstacle: str) -> None:
        (self.passed_over[obstacle] if obstacle else self.ids).append(row_id)


def current_helper() -> Helper:
    try:
        return Helper.from_environment()
    except BadSetting as error:
        raise Refused(str(error)) from None


def choose_rows(kind: SuggestionKind, rows: QuerySet[Row], *, in_bulk: bool = False) -> Chosen:
    """`in_bulk` is for rows that nobody named one by one."""
    chosen = Chosen()
    for row, _, obstacle in _judged(kind, rows):
        chosen.sort_in(row.pk, obstacle or (USES[kind].bulk_obstacle(row) if in_bulk else ""))
    return chosen


def kinds_for(row: Row) -> list[SuggestionKind]:
    """What can be asked about the row now. Nothing, and with no query, while no model helps."""
    return (
        [] if why_off() else [kind for kind in USES if choose_rows(kind, Row.objects.filter(pk=row.pk)).ids]
    )


def request_suggestions(actor: User | None, kind: SuggestionKind, row_ids: Sequence[str]) -> Chosen:
    """Rows that are being asked about, or were, are passed over, so doing this twice changes nothing more."""
    same, chosen = {"kind": kind, "model_name": current_helper().name, "requested_by": actor}, Chosen()
    for start in range(0, len(row_ids), CHUNK):
        with transaction.atomic():
            new = []
            rows = Row.objects.filter(pk__in=row_ids[start : start + CHUNK])
            for row, revision_id, obstacle in _judged(kind, rows):
                chosen.sort_in(row.pk, obstacle)
                if not obstacle:
                    new.append(Suggestion(row=row, revision_id=revision_id, **same))
            _give_way(kind, [each.row_id for each in new])
            enqueue(JobKind.SUGGEST, [each.pk for each in Suggestion.objects.bulk_create(new)])
    return chosen


def request_automatically(row: Row) -> None:
    """Asks for what admins have chosen to have ready, but once only for a revision, even if that failed."""
    if why_off():
        return
    wanted = Policy.current().ask_automatically
    for kind, use in USES.items():
        tried = row.suggestions.filter(kind=kind, revision__number=row.revision_number)
        if kind in wanted and use.automatic_label and use.is_due(row) and not tried.exists():
            request_suggestions(None, kind, [row.pk])


@transaction.atomic
def stop_suggestions(suggestions: SuggestionQuerySet, status: Suggestion.Status, sentence: str) -> int:
    """Says how many were under way."""
    ids = list(suggestions.under_way().values_list("pk", flat=True))
    for start in range(0, len(ids), CHUNK):
        chunk = ids[start : start + CHUNK]
        cancel(Job.objects.filter(suggestion__in=chunk), sentence)
        Suggestion.objects.filter(pk__in=chunk).update(status=status, sentence=storable(sentence))
    return len(ids)


def cancel_suggestions(actor: User, suggestions: SuggestionQuerySet) -> int:
    return stop_suggestions(suggestions, Suggestion.Status.CANCELLED, f"{actor} cancelled it.")


def resume_suggestions(actor: User, suggestions: SuggestionQuerySet) -> int:
    """Says how many were queued again."""
    name, ids, count = current_helper().name, list(suggestions.stopped().values_list("pk", flat=True)), 0
    for start in range(0, len(ids), CHUNK):
        with transaction.atomic():
            for each in Suggestion.objects.filter(pk__in=ids[start : start + CHUNK]).stopped():
                _resume(actor, each, name)
                count += 1
    return count


def _resume(actor: User, stopped: Suggestion, model_name: str) -> None:
    """Only one that the budget held up goes on where it was. Any other keeps its log, and starts afresh."""
    if (stopped.status, stopped.model_name) == (Suggestion.Status.OVER_BUDGET, model_name):
        ask_again(stopped)
    else:
        same = {"kind": stopped.kind, "row_id": stopped.row_id, "revision_id": stopped.revision_id}
        _give_way(stopped.kind, [stopped.row_id])
        ask_again(Suggestion(**same, model_name=model_name, requested_by=actor))


def _give_way(kind: str, row_ids: Sequence[str]) -> None:
    """What stopped needs nobody's attention once the same is asked for again."""
    stopped = Suggestion.objects.filter(kind=kind, row__in=row_ids).stopped()
    stopped.update(status=Suggestion.Status.ASKED_AGAIN)


def _judged(kind: SuggestionKind, rows: QuerySet[Row]) -> Iterator[tuple[Row, int, str]]:
    """Each row, with the key of its revision and why it cannot be asked about."""
    use, earlier = USES[kind], Suggestion.objects.filter(row=OuterRef("pk"), kind=kind)
    same = earlier.for_present_text().filter(model_name=current_helper().name)
    current = Revision.objects.filter(row=OuterRef("pk"), number=OuterRef("revision_number"))
    found: Iterable[Row] = rows.annotate(
        under_way=Exists(earlier.under_way()),
        answered=Exists(same.done(kind)),
        revision_key=Subquery(current.values("pk")),
    )
    for row in found:
        facts = vars(row)
        if facts["under_way"]:
            obstacle = "being asked about now"
        elif facts["answered"] and not use.repeatable:
            obstacle = "already answered"
        else:
            obstacle = use.obstacle(row)
        yield row, facts["revision_key"], obstacle
