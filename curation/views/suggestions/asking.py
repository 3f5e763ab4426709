"""Asking the model about one row or many. An admin sees what will be sent, and then confirms it."""

from typing import Any

from django.contrib import messages
from django.core import signing
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from curation.actions.suggestions.budget import Budget
from curation.actions.suggestions.controls import choose_rows, current_helper, request_suggestions
from curation.actions.suggestions.estimates import estimate
from curation.actions.suggestions.registry import USES
from curation.errors import Refused
from curation.models import Row, SuggestionKind
from curation.views.access import actor, admin_only, find_row
from curation.views.pages import show, showing_refusal
from curation.views.rows.ticks import NAMED, back_to_list, ticked_rows

_SALT = "ask-1"


@admin_only
@require_safe
def preview_one(request: HttpRequest, row_id: str) -> HttpResponse:
    row = find_row(request, row_id)
    with showing_refusal(request):
        rows = Row.objects.filter(pk=row.pk)
        return _preview(request, rows, request.GET.get("kind"), {"row": row, "back": row.get_absolute_url()})
    return redirect(row)


@admin_only
@require_http_methods(["GET", "HEAD", "POST"])
def preview_many(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        with showing_refusal(request):
            ticks = [(name, value) for name in ("all", "row") for value in request.POST.getlist(name)]
            context = {"ticks": ticks, "back": back_to_list(request)}
            return _preview(request, ticked_rows(request), request.POST.get("kind"), context)
    return redirect(back_to_list(request))


@admin_only
@require_POST
def confirm(request: HttpRequest) -> HttpResponse:
    with showing_refusal(request):
        shown = _unsealed(request.POST.get("shown", ""))
        kind = SuggestionKind(shown["kind"])
        asked = request_suggestions(actor(request), kind, shown["ids"])
        passed = "".join(f" Passed over {len(ids):,} ({why})." for why, ids in asked.passed_over.items())
        rows = asked.ids[0] if len(asked.ids) == 1 else f"{len(asked.ids):,} rows"
        level = messages.WARNING if passed else messages.SUCCESS
        messages.add_message(request, level, f"Asking for {kind.phrase} for {rows}.{passed}")
    return redirect("suggestions")


def _preview(
    request: HttpRequest, rows: QuerySet[Row], wanted: str | None, context: dict[str, Any]
) -> HttpResponse:
    helper = current_helper()
    choices = {kind: choose_rows(kind, rows, in_bulk="row" not in context) for kind in USES}
    likeliest = next((kind for kind in USES if choices[kind].ids), next(iter(USES)))
    kind = next((kind for kind in USES if kind == wanted), likeliest)
    ids = choices[kind].ids
    shown = {"kind": kind, "ids": ids, "helper": [helper.name, helper.url]}
    context |= {
        "helper": helper,
        "kind": kind,
        "kinds": [(each, len(chosen.ids)) for each, chosen in choices.items()],
        "use": USES[kind],
        "ids": ids,
        "passed_over": [(why, len(some), some[:NAMED]) for why, some in choices[kind].passed_over.items()],
        "estimate": estimate(kind, ids) if ids else None,
        "budget": Budget.current(),
        "shown": signing.dumps(shown, salt=_SALT, compress=True),
    }
    return show(request, "suggestions/ask.html", context)


def _unsealed(sealed: str) -> dict[str, Any]:
    try:
        shown = dict(signing.loads(sealed, salt=_SALT))
    except signing.BadSignature:
        raise Refused("The form was damaged, so nothing was sent. Choose the rows again.") from None
    helper = current_helper()
    if shown["helper"] != [helper.name, helper.url]:
        raise Refused("The model or its server has changed, so nothing was sent. Choose the rows again.")
    return shown
