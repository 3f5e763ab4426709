"""The model's work: what was asked, what it cost, and every message."""

from django.contrib import messages
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from curation.actions.suggestions.budget import Budget
from curation.actions.suggestions.controls import cancel_suggestions, resume_suggestions
from curation.models import Suggestion
from curation.models.suggestions import SuggestionQuerySet
from curation.suggesting.helper import Helper, why_off
from curation.views.access import actor, admin_only
from curation.views.pages import page_of, show, showing_refusal


@admin_only
@require_safe
def work_list(request: HttpRequest) -> HttpResponse:
    everything, off = Suggestion.objects.all(), why_off()
    counts = dict(everything.order_by().values_list("status").annotate(Count("pk")))
    status, in_tab = _tab(request)
    listed = in_tab.defer("result").annotate(tokens=Sum("requests__tokens")).order_by("-pk")
    context = {
        "off": off,
        "helper": None if off else Helper.from_environment(),
        "budget": Budget.current(),
        "status": status,
        "tabs": [(each, counts[each]) for each in Suggestion.Status if each in counts],
        "total": sum(counts.values()),
        "under_way": sum(counts.get(each, 0) for each in Suggestion.UNDER_WAY),
        "cancellable": in_tab.under_way().count(),
        "resumable": in_tab.stopped().count(),
        "page": page_of(request, listed, counts.get(status, 0) if status else sum(counts.values())),
    }
    return show(request, "suggestions/list.html", context)


@admin_only
@require_safe
def suggestion_page(request: HttpRequest, suggestion_id: int) -> HttpResponse:
    suggestion = get_object_or_404(Suggestion, pk=suggestion_id)
    context = {
        "suggestion": suggestion,
        "requests": suggestion.requests.all(),
        "job": suggestion.jobs.last(),
        "under_way": suggestion.status in Suggestion.UNDER_WAY,
        "resumable": suggestion.status in Suggestion.STOPPED,
    }
    return show(request, "suggestions/log.html", context)


@admin_only
@require_POST
def steer(request: HttpRequest) -> HttpResponse:
    """Acts on the one suggestion that is named, or else on all in the list's tab."""
    chosen, action = _tab(request)[1], request.POST.get("action")
    if (key := request.POST.get("suggestion")) is not None:
        chosen = chosen.filter(pk=int(key)) if key.isdecimal() and len(key) < 19 else chosen.none()
    with showing_refusal(request):
        if action == "cancel":
            messages.success(request, f"Cancelled {cancel_suggestions(actor(request), chosen):,}.")
        elif action == "resume":
            messages.success(request, f"Took up {resume_suggestions(actor(request), chosen):,} again.")
        else:
            messages.error(request, "The action was not understood, so nothing was changed.")
    return redirect("suggestions")


def _tab(request: HttpRequest) -> tuple[Suggestion.Status | None, SuggestionQuerySet]:
    status = next((each for each in Suggestion.Status if each == request.GET.get("status")), None)
    return status, Suggestion.objects.filter(status=status) if status else Suggestion.objects.all()
