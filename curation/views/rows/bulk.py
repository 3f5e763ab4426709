"""Bulk actions. The query string is the row list's, so that "all that match" means what the list showed."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from curation.actions.bulk import Bulk, BulkRows, act_on, select
from curation.forms.bulk import BulkForm, seal, unseal
from curation.forms.filters import RowFilter
from curation.sources.checks import storable
from curation.views.access import actor, admin_only, blind_to, listed_rows, visible_rows
from curation.views.pages import show

DONE = {
    Bulk.ACCEPT: "Accepted",
    Bulk.REJECT: "Rejected",
    Bulk.RETRY: "Queued jobs for",
    Bulk.DRAFT: "Drafted the issue of",
    Bulk.MEASURE: "Queued the measuring of",
}
NAMED = 3


@admin_only
@require_http_methods(["GET", "HEAD", "POST"])
def count(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect(_back(request))
    filters, ticked = RowFilter(request.GET), list(map(storable, request.POST.getlist("row")))
    everything = "all" in request.POST
    if request.POST.get("action") not in Bulk.values or not filters.is_valid():
        return _refuse(request, "The action or a filter was not understood, so nothing was changed.")
    if not (everything or ticked):
        return _refuse(request, "Tick some rows first, or choose all that match.")
    action, rows = Bulk(request.POST["action"]), listed_rows(request)
    rows = (
        filters.in_state(filters.in_any_state(rows, blind_to(request)))
        if everything
        else rows.filter(pk__in=ticked)
    )
    selection = select(actor(request), action, rows)
    context = {
        "states": Counter(row.state for row in selection.taken).most_common(),
        "examples": visible_rows(request).filter(pk__in=[row.id for row in selection.taken[:NAMED]]),
        "passed_over": [(why, len(ids), ids[:NAMED]) for why, ids in selection.passed_over.items()],
        "form": BulkForm(None, action, selection.leaks),
    }
    return _ask(request, action, len(selection.taken), seal(action, selection), context)


@admin_only
@require_http_methods(["GET", "HEAD", "POST"])
def confirm(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect(_back(request))
    sealed = request.POST.get("counted", "")
    if (counted := unseal(sealed)) is None:
        return _refuse(request, "The count was damaged, so nothing was changed. Choose the rows again.")
    action = Bulk(counted["action"])
    form = BulkForm(request.POST, action, counted["leaks"])
    if not form.is_valid():
        passed_over = [(why, number, ()) for why, number in counted["passed_over"].items()]
        return _ask(
            request, action, len(counted["stamps"]), sealed, {"form": form, "passed_over": passed_over}
        )
    as_group = request.GET.get("from") == "blocked"
    done = act_on(actor(request), action, counted["stamps"], as_group=as_group, **form.cleaned_data)
    level = messages.WARNING if done.passed_over else messages.SUCCESS
    messages.add_message(request, level, _report(action, done, counted["passed_over"]))
    return redirect(_back(request))


def _ask(
    request: HttpRequest, action: Bulk, number: int, sealed: str, context: dict[str, Any]
) -> HttpResponse:
    context |= {"action": action, "number": number, "counted": sealed, "back": _back(request)}
    return show(request, "rows/bulk.html", context, status=400 if context["form"].errors else 200)


def _report(action: Bulk, done: BulkRows, at_the_count: dict[str, int]) -> str:
    passed = [f"{number:,} ({why})" for why, number in at_the_count.items()]
    for why, ids in done.passed_over.items():
        passed.append(f"{len(ids):,} ({why}: {', '.join(ids[:NAMED])}{' and more' if ids[NAMED:] else ''})")
    summary = f"{DONE[action]} {len(done.taken):,} row{'' if len(done.taken) == 1 else 's'}."
    return f"{summary} Passed over {', '.join(passed)}." if passed else summary


def _back(request: HttpRequest) -> str:
    if request.GET.get("from") == "blocked":
        return reverse("blocked")
    return f"{reverse('rows')}?{request.GET.urlencode()}".removesuffix("?")


def _refuse(request: HttpRequest, why: str) -> HttpResponse:
    messages.error(request, why)
    return redirect(_back(request))
