"""Bulk actions: a count of the ticked rows, and then its confirmation."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from curation.actions.bulk import Bulk, BulkRows, act_on, select
from curation.errors import Refused
from curation.forms.bulk import BulkForm, seal, unseal
from curation.views.access import actor, admin_only, visible_rows
from curation.views.pages import show
from curation.views.rows.ticks import NAMED, back_to_list, ticked_rows

DONE = {
    Bulk.ACCEPT: "Accepted",
    Bulk.REJECT: "Rejected",
    Bulk.RETRY: "Queued jobs for",
    Bulk.DRAFT: "Drafted the issue of",
    Bulk.REDACT: "Redacted the evidence in",
    Bulk.MEASURE: "Queued the measuring of",
}


@admin_only
@require_http_methods(["GET", "HEAD", "POST"])
def count(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect(back_to_list(request))
    if request.POST.get("action") not in Bulk.values:
        return _refuse(request, "The action was not understood, so nothing was changed.")
    try:
        action, rows = Bulk(request.POST["action"]), ticked_rows(request)
    except Refused as refusal:
        return _refuse(request, str(refusal))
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
        return redirect(back_to_list(request))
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
    return redirect(back_to_list(request))


def _ask(
    request: HttpRequest, action: Bulk, number: int, sealed: str, context: dict[str, Any]
) -> HttpResponse:
    context |= {"action": action, "number": number, "counted": sealed, "back": back_to_list(request)}
    return show(request, "rows/bulk.html", context, status=400 if context["form"].errors else 200)


def _report(action: Bulk, done: BulkRows, at_the_count: dict[str, int]) -> str:
    passed = [f"{number:,} ({why})" for why, number in at_the_count.items()]
    for why, ids in done.passed_over.items():
        passed.append(f"{len(ids):,} ({why}: {', '.join(ids[:NAMED])}{' and more' if ids[NAMED:] else ''})")
    summary = f"{DONE[action]} {len(done.taken):,} row{'' if len(done.taken) == 1 else 's'}."
    return f"{summary} Passed over {', '.join(passed)}." if passed else summary


def _refuse(request: HttpRequest, why: str) -> HttpResponse:
    messages.error(request, why)
    return redirect(back_to_list(request))
