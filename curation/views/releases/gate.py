"""What keeps approved rows out of a release, and the way to mend each."""

from collections import Counter

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST, require_safe

from curation.actions.releases.chosen_rows import choose_rows
from curation.actions.verification.rechecks import recheck_stale
from curation.errors import Refused
from curation.forms.releases import PlanForm
from curation.models import Row
from curation.models.releases import Hold
from curation.sources.checks import storable
from curation.views.access import actor, admin_only
from curation.views.pages import page_of, show, showing_refusal


@admin_only
@require_safe
def gate(request: HttpRequest) -> HttpResponse:
    form = PlanForm(request.GET)
    if not form.is_valid():
        return show(request, "releases/gate.html", {"form": form}, status=400)
    chosen, wanted = choose_rows(form.plan()), request.GET.get("hold", "")
    counts = Counter(each.hold for each in chosen.left_out)
    page = page_of(request, [each for each in chosen.left_out if wanted in ("", each.hold)])
    licences = dict(Row.objects.filter(pk__in=[each.id for each in page]).values_list("pk", "licence"))
    page.object_list = [vars(each) | {"licence_id": licences.get(each.id)} for each in page]
    context = {
        "form": form,
        "plan": str(form.plan()),
        "chosen": chosen,
        "wanted": wanted,
        "tabs": [(hold, counts[hold]) for hold in Hold if counts[hold]],
        "stale": counts[Hold.STALE],
        "unmeasured": counts[Hold.UNMEASURED],
        "page": page,
        "cautioned": {each.hold for each in chosen.cautions},
    }
    return show(request, "releases/gate.html", context)


@admin_only
@require_POST
def recheck(request: HttpRequest) -> HttpResponse:
    with showing_refusal(request):
        count = len(recheck_stale(actor(request), storable(request.POST.get("row", ""))))
        if not count:
            raise Refused("There is no stale row to verify again.")
        queued = f"Queued {count:,} row{pluralize(count)}."
        messages.success(request, f"{queued} An approval comes back if the result is unchanged.")
    return redirect("gate")
