"""The row page, and the decision made on it."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.db import DatabaseError, transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from curation.actions.review.decisions import review_row, rule_on_row, undo_decision
from curation.actions.review.queue import take_next_row
from curation.actions.review.unsent_notes import check_shown, draft_of, save_draft, skip_row
from curation.errors import Refused
from curation.forms.review import DecisionForm, DraftForm, UndoForm
from curation.models import Decision, Row
from curation.views.access import actor, find_row, require_admin, visible_rows
from curation.views.pages import showing_refusal
from curation.views.review.drafts import for_form, for_script, logged_out, owner_only
from curation.views.review.page_content import show_row_page, stamp
from curation.views.review.permissions import last_decision


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
@owner_only
def row_page(request: HttpRequest, row_id: str) -> HttpResponse:
    if not request.user.is_authenticated:
        return _turn_away(request)
    row = find_row(request, row_id)
    if request.method != "POST":
        return show_row_page(request, row)
    form = DecisionForm(request.POST)
    if not form.is_valid():
        return show_row_page(request, row, form, status=400)
    return _skip(request, row, form) if form.cleaned_data["skip"] else _decide(request, row, form)


@require_POST
@owner_only
def draft(request: HttpRequest, row_id: str) -> HttpResponse:
    """A write that changes nothing only asks for the draft."""
    row, form = find_row(request, row_id), DraftForm(request.POST)
    if not form.is_valid():
        return JsonResponse(form.errors, status=400)
    write = form.write
    held = save_draft(actor(request), row.pk, write)
    overtaken = any(getattr(held, part) not in (typed, "", None) for part, typed in write.parts.items())
    return JsonResponse(for_script(held) | {"overtaken": overtaken})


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
        return logged_out(request)
    return redirect_to_login(request.get_full_path())


def _skip(request: HttpRequest, row: Row, form: DecisionForm) -> HttpResponse:
    user = actor(request)
    dispute = _next_dispute(request, row) if form.cleaned_data["overrule"] else None
    with transaction.atomic():
        save_draft(user, row.pk, form.write)
        if not dispute:
            skip_row(user, row.pk)
    if dispute:
        return _go_to(request, dispute, f"Left {row} as it is.", last_decision(user))
    return _go_to(request, _take_next(request, row, form), f"Skipped {row}.", last_decision(user))


def _take_next(request: HttpRequest, row: Row, form: DecisionForm) -> Row | None:
    return take_next_row(actor(request), after=row.pk, expected=form.cleaned_data["upcoming"])


def _next_dispute(request: HttpRequest, row: Row) -> Row | None:
    disputes = visible_rows(request).filter(disputed=True).exclude(pk=row.pk)
    return disputes.filter(position__gt=row.position).first() or disputes.first()


def _decide(request: HttpRequest, row: Row, form: DecisionForm) -> HttpResponse:
    user, decision = actor(request), None
    # The refusal is caught inside the transaction, so that what was typed is stored either way.
    with transaction.atomic():
        draft = save_draft(user, row.pk, form.write)
        try:
            check_shown(draft, form.cleaned_data["reason"], form.ratings)
            decision = _make_decision(request, row, form)
        except Refused as refusal:
            form = DecisionForm(request.POST.dict() | for_form(draft) | {"changed": []})
            form.add_error(None, str(refusal))
    if decision is None:
        return show_row_page(request, row, form, status=409)
    done = f"{form.chosen.label}ed {row}."
    if form.cleaned_data["overrule"]:
        return _go_to(request, Row.objects.get(pk=row.pk), done, decision)
    try:
        upcoming = _take_next(request, row, form)
    except DatabaseError:
        # The decision is stored, and must not be reported as lost.
        upcoming = None
    return _go_to(request, upcoming, done, decision)


def _make_decision(request: HttpRequest, row: Row, form: DecisionForm) -> Decision:
    user, given = actor(request), form.cleaned_data
    details = {
        "revision_seen": given["revision"],
        "reason": given["reason"],
        "cause": given["cause"],
        "ratings": form.ratings,
        "seconds": form.seconds,
    }
    if given["overrule"]:
        require_admin(request)
        return rule_on_row(user, row.pk, form.chosen, turns_seen=given["turns"] or 0, **details)
    return review_row(user, row.pk, form.chosen, **details)


def _go_to(request: HttpRequest, row: Row | None, done: str, undoable: Decision | None) -> HttpResponse:
    """The script is told where to go, since it may have that page already, though with an older draft."""
    url = row.get_absolute_url() if row else reverse("review")
    if request.headers.get("Accept") != "application/json":
        messages.success(request, done)
        return redirect(url)
    # Given the request, the template would also check the disk and the sandbox, for banners that it lacks.
    undo_form = render_to_string("review/undo.html", {"decision": undoable, "csrf_token": get_token(request)})
    return JsonResponse(
        {
            "url": url,
            "stamp": row and stamp(row),
            "draft": row and for_script(draft_of(actor(request), row.pk)),
            "done": done,
            "undo": undo_form,
        }
    )
