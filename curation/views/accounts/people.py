from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.models import User
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from curation.actions.accounts import people
from curation.actions.accounts.lockouts import locked_out
from curation.errors import Refused
from curation.forms.people import PersonForm
from curation.models import Event
from curation.views.access import actor, admin_only
from curation.views.accounts import hand_over
from curation.views.forms.once import repeated_by
from curation.views.pages import changes_of, show, showing_refusal


@repeated_by(hand_over.again)
@never_cache
@admin_only
@require_http_methods(["GET", "HEAD", "POST"])
def people_page(request: HttpRequest) -> HttpResponse:
    form = PersonForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        username, admin = form.cleaned_data["username"], form.cleaned_data["role"] == "admin"
        password = hand_over.password_for(request)
        try:
            people.add_person(actor(request), username, password, admin=admin)
            return hand_over.page(request, username, password)
        except Refused as refusal:
            form.add_error("username", str(refusal))
    everyone = list(User.objects.order_by("-is_active", Lower("username")))
    context = {
        "form": form,
        "people": everyone,
        "locked_out": locked_out(everyone),
        "page": changes_of(request, Event.Kind.PEOPLE),
    }
    return show(request, "accounts/people.html", context, status=400 if form.errors else 200)


@repeated_by(hand_over.again)
@never_cache
@admin_only
@require_POST
def change_person(request: HttpRequest, user_id: int) -> HttpResponse:
    person, change = get_object_or_404(User, pk=user_id), request.POST.get("change", "")
    with showing_refusal(request):
        if change == "reset":
            password = hand_over.password_for(request)
            people.reset_password(actor(request), person, password)
            return hand_over.page(request, person.username, password)
        messages.success(request, _apply(actor(request), person, change))
    stepped_down = person == request.user and not person.is_superuser
    return redirect("home" if stepped_down else "people")


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def password_page(request: HttpRequest) -> HttpResponse:
    person = actor(request)
    form = PasswordChangeForm(person, request.POST if request.method == "POST" else None)
    form.fields["new_password1"].help_text = "At least 8 characters, and not a common password."
    form.fields["new_password2"].help_text = ""
    if form.is_valid():
        people.change_own_password(person, form.cleaned_data["new_password1"])
        update_session_auth_hash(request, person)
        messages.success(request, "Your password is changed, and you are logged out everywhere else.")
        return redirect("home")
    return show(request, "accounts/password.html", {"form": form}, status=400 if form.errors else 200)


def _apply(admin: User, person: User, change: str) -> str:
    if change in ("admin", "annotator"):
        people.set_role(admin, person, admin=change == "admin")
        return f"{person} is now {people.role_of(person)}."
    if change in ("reactivate", "deactivate"):
        people.set_active(admin, person, active=change == "reactivate")
        return f"{person} can {'log in again' if person.is_active else 'no longer log in'}."
    if change == "unlock":
        people.unlock(admin, person)
        return f"{person} is unlocked."
    raise Refused("Nothing was changed. Use one of the buttons beside the person's name.")
