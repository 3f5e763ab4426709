"""Why a release lacks a row that another has, as things stood when it was made."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from django.db.models import F, QuerySet

from curation.actions.releases.chosen_rows import WITHDRAWN, filtered_out, unmatched
from curation.models import Cause, Choice, Decision, Event, FrozenRow, Release, Row, State
from curation.models.releases import Plan
from curation.sources.selection import Selection

UNRECORDED = "The cause was not recorded."
_STATES = {
    State.PENDING: "It was being verified again.",
    State.BLOCKED: "It was blocked when verified again.",
    State.DROPPED: "It was dropped when verified again.",
    State.REVIEW: "It was back in review.",
    State.REJECTED: "It had been rejected.",
}


def find_absences(release: Release) -> dict[str, str]:
    """For `Contents.absent`. Call it in the snapshot in which the release's rows are chosen."""
    released = FrozenRow.objects.filter(release__lt=release.pk).order_by().values_list("row_id", flat=True)
    stored = Row.objects.filter(pk__in=released)
    gone = released.exclude(row_id__in=Row.objects.values("pk")).distinct()
    found = [
        *((row_id, WITHDRAWN) for row_id in gone),
        *_unapproved(stored.exclude(state=State.APPROVED)),
        *filtered_out(stored.filter(state=State.APPROVED), release.plan),
    ]
    return _joined(found)


def _unapproved(rows: QuerySet[Row]) -> Iterator[tuple[str, str]]:
    for row_id, state, sentence in rows.values_list("pk", "state", "sentence"):
        yield row_id, _STATES[State(state)]
        if state in (State.BLOCKED, State.DROPPED):
            yield row_id, sentence
    rejections = Decision.objects.standing().filter(
        row__in=rows.filter(state=State.REJECTED),
        revision__number=F("row__revision_number"),
        choice=Choice.REJECT,
    )
    for row_id, cause in dict(rejections.order_by("final", "pk").values_list("row", "cause")).items():
        if cause and cause != Cause.OTHER:
            yield row_id, f"{Cause(cause).label}."


def recorded_causes(release: Release) -> dict[str, str]:
    holds = [(each.id, f"{each.hold.label}. {each.sentence}") for each in release.contents.left_out]
    # A listed row may be in both, and `absent` says more of it.
    return _joined(holds) | release.contents.absent


def removal_causes(old: Release, new: Release, row_ids: Collection[str]) -> dict[str, str]:
    """A release of an earlier version has no `absent`, so what else was recorded by then is given."""
    recorded = recorded_causes(new)
    unknown = [row_id for row_id in row_ids if row_id not in recorded]
    return _last_events(old, new, unknown) | _unmatched_when_frozen(old, new.plan, unknown) | recorded


def _last_events(old: Release, new: Release, row_ids: list[str]) -> dict[str, str]:
    between = Event.objects.filter(row__in=row_ids, created_at__range=(old.created_at, new.created_at))
    last = dict(between.exclude(kind=Event.Kind.EXPORTED).values_list("row", "text"))
    quoted = {key: f"{UNRECORDED} The last entry in its history by then: {last[key]}" for key in last}
    return dict.fromkeys(row_ids, UNRECORDED) | quoted


def _unmatched_when_frozen(old: Release, plan: Plan, row_ids: list[str]) -> dict[str, str]:
    """Only the filters on what never changes about a row."""
    found = []
    for row in old.rows.filter(row_id__in=row_ids):
        if plan.language and row.language not in plan.language:
            found.append((row.row_id, unmatched(Plan(language=plan.language))))
        if plan.source and row.source != plan.source:
            found.append((row.row_id, unmatched(Plan(source=plan.source))))
        if plan.repo and not Selection(repos=plan.repo).has_repo(row.repo):
            found.append((row.row_id, unmatched(Plan(repo=plan.repo))))
    return _joined(found)


def _joined(sentences: list[tuple[str, str]]) -> dict[str, str]:
    by_row = defaultdict(list)
    for row_id, sentence in sentences:
        by_row[row_id].append(sentence)
    return {row_id: " ".join(each).strip() for row_id, each in by_row.items()}
