"""The start page, and the claim that an open row page keeps up."""

from collections import Counter
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST

from curation.actions.review import queue
from curation.forms.review import LanguagesForm
from curation.guidelines import DEFAULT_GUIDELINES
from curation.models import Policy, Row, State
from curation.views.access import actor, find_row
from curation.views.pages import show
from curation.views.review.drafts import owner_only
from curation.views.review.page_content import stamp
from curation.views.review.permissions import decisions_by_hand, last_decision
from grading.core.task import Language

RECENT_DECISIONS = 8


@dataclass(frozen=True)
class Backlog:
    """Counts of rows, as one person sees them."""

    rows: int = 0
    ready: int = 0
    claimed: int = 0
    verifying: int = 0
    # Reviewed by this person, and waiting for someone else's second review.
    for_others: int = 0
    # Of those that are ready.
    skipped: int = 0
    disputed: int = 0


@require_http_methods(["GET", "HEAD", "POST"])
def start(request: HttpRequest) -> HttpResponse:
    user = actor(request)
    if request.method != "POST":
        return _show_start(request, LanguagesForm())
    form = LanguagesForm(request.POST)
    if not form.is_valid():
        return _show_start(request, form, status=400)
    queue.choose_languages(user, form.cleaned_data["languages"])
    return redirect(queue.take_next_row(user) or "review")


@require_POST
@owner_only
def hold(request: HttpRequest, row_id: str) -> HttpResponse:
    """Takes or renews the claim, and names the row that is likely to come next."""
    user, row = actor(request), find_row(request, row_id)
    # A tab in the background must not take the claim from the one in front.
    may_take = "hidden" not in request.POST or row.claimed_by_id == user.pk
    if may_take and "idle" not in request.POST:
        queue.claim(user, row.pk)
        row.refresh_from_db()
    rival, upcoming = queue.rival(user, row), queue.next_row(user, after=row.pk)
    return JsonResponse(
        {
            "stamp": stamp(row),
            "rival": rival and rival.username,
            "next": upcoming and {"url": upcoming.get_absolute_url(), "stamp": stamp(upcoming)},
        }
    )


def _show_start(request: HttpRequest, form: LanguagesForm, status: int = 200) -> HttpResponse:
    user = actor(request)
    chosen, counts = queue.chosen_languages(user), _counts_by_language(user)
    own = decisions_by_hand(user)
    context = {
        "form": form,
        "chosen": chosen,
        "languages": [(each, Backlog(**counts.get(each.value, {}))) for each in Language],
        "backlog": _total([each for language, each in counts.items() if language in chosen or not chosen]),
        "everywhere": _total(list(counts.values())),
        "recent": own.select_related("row").order_by("-id")[:RECENT_DECISIONS],
        "today": own.filter(created_at__gte=timezone.now().replace(hour=0, minute=0, second=0)).count(),
        "undoable": last_decision(user),
        "guidelines": Policy.current().guidelines or DEFAULT_GUIDELINES,
    }
    return show(request, "review/start.html", context, status)


def _counts_by_language(user: User) -> dict[str, dict[str, int]]:
    second, free = queue.awaiting_second_from(user), queue.free_for(user)
    waiting = Q(state=State.REVIEW) | second
    # Most rows are finished, so the costly counts leave them out.
    still_open = Row.objects.filter(
        Q(state__in=[State.REVIEW, State.PENDING]) | Q(awaits_second=True) | Q(disputed=True)
    )
    counted = still_open.values("language").annotate(
        ready=Count("pk", filter=waiting & free),
        skipped=Count("pk", filter=waiting & free & queue.skipped_by(user)),
        disputed=Count("pk", filter=Q(disputed=True)),
        claimed=Count("pk", filter=waiting & ~free),
        verifying=Count("pk", filter=Q(state=State.PENDING)),
        for_others=Count("pk", filter=Q(awaits_second=True) & ~second),
    )
    totals = Row.objects.values_list("language").annotate(total=Count("*"))
    counts = {language: {"rows": total} for language, total in totals}
    for each in map(dict, counted):
        counts.setdefault(each.pop("language"), {}).update(each)
    return counts


def _total(counts: list[dict[str, int]]) -> Backlog:
    return Backlog(**sum(map(Counter, counts), Counter[str]()))
