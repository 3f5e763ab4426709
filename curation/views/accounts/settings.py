from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from curation.actions.policy import change_policy
from curation.actions.suggestions.budget import Budget
from curation.forms.policy import PolicyForm
from curation.models import Event, Policy
from curation.suggesting.helper import why_off
from curation.views.access import actor, admin_only
from curation.views.pages import changes_of, show


@admin_only
@require_http_methods(["GET", "HEAD", "POST"])
def settings_page(request: HttpRequest) -> HttpResponse:
    form = PolicyForm(request.POST if request.method == "POST" else None, Policy.current())
    if form.is_valid():
        changed = change_policy(actor(request), **form.changes())
        messages.success(request, "Saved." if changed else "Nothing had changed.")
        return redirect("settings")
    context = {
        "form": form,
        "page": changes_of(request, Event.Kind.SETTINGS),
        "model_off": why_off(),
        "budget": Budget.current,
    }
    return show(request, "settings/page.html", context, status=400 if form.errors else 200)
