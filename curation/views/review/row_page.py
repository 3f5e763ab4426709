"""The row page, and the decision made on it."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from curation.actions.review.decisions import review_row, rule_on_row, undo_decision
from curation.actions.review.queue import take_next_row
from curation.actions.review.unsent_notes import save_unsent_note, skip_row
from curation.errors import Refused
from curation.forms.review import DecisionForm, UndoForm, UnsentNoteForm
from curation.models import Row
from curation.views.access import actor, find_row, require_admin, visible_rows
from curation.views.pages import show, showing_refusal
from curation.views.review.page_content import show_row_page, stamp
from curation.views.review.permissions import last_decision


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def row_page(request: HttpRequest, row_id: str) -> HttpResponse:
    if not request.user.is_authenticated:
        return _turn_away(request)
    row = find_row(request, row_id)
    if request.method != "POST":
        return show_row_page(request, row)
    form = DecisionForm(request.POST)
    if not form.is_valid():
        return show_row_page(request, row, form, status=400)
    try:
        return _skip(request, row, form) if form.cleaned_data["skip"] else _decide(request, row, form)
    except Refused as refusal:
        _keep(request, row, form)
        form.add_error(None, str(refusal))
        return show_row_page(request, row, form, status=409)


@require_POST
def draft(request: HttpRequest, row_id: str) -> HttpResponse:
    row = find_row(request, row_id)
    form = UnsentNoteForm(request.POST)
    if not form.is_valid():
        return JsonResponse(form.errors, status=400)
    _keep(request, row, form)
    return HttpResponse(status=204)


@require_POST
def undo(request: HttpRequest) -> HttpResponse:
    form = UndoForm(request.POST)
    with showing_refusal(request):
        if not form.is_valid():
            raise Refused("There is no decision to undo.")
        row = undo_decision(actor(request), form.cleaned_data["decision"])
        messages.success(request, f"Took back your decision on {row}.")
        return redirect(row)
    return redirect("review")


def _turn_away(request: HttpRequest) -> HttpResponse:
    """A redirect would lose the note of someone whose login ended while they wrote it."""
    if request.POST.get("reason"):
        return show(request, "review/logged_out.html", {}, status=403)
    return redirect_to_login(request.get_full_path())


def _keep(request: HttpRequest, row: Row, form: UnsentNoteForm) -> None:
    save_unsent_note(actor(request), row.pk, form.cleaned_data["reason"], form.ratings)


def _skip(request: HttpRequest, row: Row, form: DecisionForm) -> HttpResponse:
    _keep(request, row, form)
    if form.cleaned_data["overrule"]:
        disputes = visible_rows(request).filter(disputed=True).exclude(pk=row.pk)
        if dispute := disputes.filter(position__gt=row.position).first() or disputes.first():
            return _go_to(request, dispute, f"Left {row} as it is.")
    skip_row(actor(request), row.pk)
    return _go_to(request, take_next_row(actor(request), after=row.pk), f"Skipped {row}.")


def _decide(request: HttpRequest, row: Row, form: DecisionForm) -> HttpResponse:
    user, given = actor(request), form.cleaned_data
    details = {
        "revision_seen": given["revision"],
        "reason": given["reason"],
        "cause": given["cause"],
        "ratings": form.ratings,
        "seconds": form.seconds,
    }
    done = f"{form.chosen.label}ed {row}."
    if given["overrule"]:
        require_admin(request)
        ruling = rule_on_row(user, row.pk, form.chosen, turns_seen=given["turns"] or 0, **details)
        return _go_to(request, Row.objects.get(pk=ruling.row_id), done)
    review_row(user, row.pk, form.chosen, **details)
    try:
        upcoming = take_next_row(user, after=row.pk)
    except DatabaseError:
        # The decision is stored, and must not be reported as lost.
        upcoming = None
    return _go_to(request, upcoming, done)


def _go_to(request: HttpRequest, row: Row | None, done: str) -> HttpResponse:
    """The script is told where to go, since it may have that page already."""
    url = row.get_absolute_url() if row else reverse("review")
    if request.headers.get("Accept") != "application/json":
        messages.success(request, done)
        return redirect(url)
    undo_form = render_to_string("review/undo.html", {"decision": last_decision(actor(request))}, request)
    return JsonResponse({"url": url, "stamp": row and stamp(row), "done": done, "undo": undo_form})
