"""Blocked rows by repository and cause: one fault usually blocks many."""

from django.db.models import Count, Max, Q
from django.db.models.functions import Coalesce, Lower
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from curation.models import SetupFault, State
from curation.recipes.setup_files import MENDABLE
from curation.views.access import admin_only, visible_rows
from curation.views.dashboard.counts import Figure
from curation.views.pages import page_of, show

_IS_HELD = Q(setup_fault__standing=SetupFault.Standing.HELD)


@admin_only
@require_safe
def blocked(request: HttpRequest) -> HttpResponse:
    rows = visible_rows(request).filter(state=State.BLOCKED)
    groups = rows.values("reason", repository=Lower("repo")).annotate(
        count=Count("*"),
        held=Count("pk", filter=_IS_HELD),
        # One that was run has a log to show.
        example=Coalesce(Max("pk", filter=~_IS_HELD | Q(setup_fault=None)), Max("pk")),
    )
    page = page_of(request, groups.order_by("-count", "repository", "reason"))
    examples = rows.annotate(last_job=Max("jobs")).in_bulk([group["example"] for group in page])
    shown = [
        (
            example,
            Figure(
                group["count"], {"state": [State.BLOCKED], "repo": [example.repo], "reason": [example.reason]}
            ),
            group["held"],
        )
        for group in page
        if (example := examples.get(group["example"]))
    ]
    return show(request, "rows/blocked.html", {"page": page, "groups": shown, "mendable": MENDABLE})
