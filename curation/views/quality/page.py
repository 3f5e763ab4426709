from django.contrib import messages
from django.db.models import F, Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_safe

from curation.actions.review.leak_risks import leak_risks
from curation.actions.review.unread_rows import recall_unread, unread_rows
from curation.errors import Refused
from curation.models import Decision, Policy
from curation.views.access import actor, admin_only, visible_rows
from curation.views.pages import show
from curation.views.quality import figures
from curation.views.quality.screens import screen_matches
from grading.core.task import Language

DISPUTES_SHOWN = 8


@admin_only
@require_safe
def quality_page(request: HttpRequest) -> HttpResponse:
    policy, rows = Policy.current(), visible_rows(request)
    disputes = rows.filter(disputed=True).order_by("updated_at")
    reviews = Decision.objects.reviews().filter(revision__number=F("row__revision_number"))
    with_reviews = Prefetch("decisions", reviews.select_related("user"), to_attr="reviews")
    context = {
        "policy": policy,
        "risks": leak_risks(policy.leak_limit_percent),
        "agreements": figures.agreements(),
        "matches": screen_matches(),
        "paces": figures.paces(),
        "awaiting_second": rows.filter(awaits_second=True).count(),
        "dispute_count": disputes.count(),
        "disputes": disputes.prefetch_related(with_reviews)[:DISPUTES_SHOWN],
    }
    return show(request, "quality/page.html", context)


@admin_only
@require_http_methods(["GET", "HEAD", "POST"])
def recall_page(request: HttpRequest) -> HttpResponse:
    """Shows how many rows would go back to review, and then sends exactly so many."""
    try:
        language = Language(request.GET.get("language", ""))
        count_seen = int(request.POST.get("count", 0))
    except ValueError:
        messages.error(request, "Nothing was sent. Use the button beside a language.")
        return redirect("quality")
    refusal = ""
    if request.method == "POST":
        try:
            recall_unread(actor(request), language, count_seen=count_seen)
        except Refused as error:
            refusal = str(error)
        else:
            messages.success(request, f"Sent {language.label}'s unread rows to review: {count_seen:,}.")
            return redirect("quality")
    count = unread_rows().filter(language=language).count()
    context = {"language": language, "count": count, "refusal": refusal}
    return show(request, "quality/recall.html", context, status=409 if refusal else 200)
