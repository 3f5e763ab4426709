"""The list of releases, and the form that makes one."""

from collections import Counter, defaultdict

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from curation.actions.releases.chosen_rows import choose_rows
from curation.actions.releases.creation import queue_release
from curation.errors import Refused
from curation.forms.releases import PlanForm, ReleaseForm, choices_of
from curation.models import Release
from curation.views.access import actor, admin_only
from curation.views.pages import page_of, show


@admin_only
@require_http_methods(["GET", "HEAD", "POST"])
def releases(request: HttpRequest) -> HttpResponse:
    posted = request.method == "POST"
    failed = None if posted else _failed_release(request.GET.get("again", ""))
    sent = request.POST if posted else choices_of(failed) if failed else request.GET
    form = ReleaseForm(sent, request.FILES)
    if posted and form.is_valid():
        given = form.cleaned_data
        try:
            plan, publication = form.plan(), form.publication()
            return redirect(queue_release(actor(request), given["name"], plan, given["against"], publication))
        except Refused as refusal:
            form.add_error(None, str(refusal))
    page = page_of(request, Release.objects.select_related("created_by").defer("contents"))
    context = {"page": page, "busy": any(not release.finished_at for release in page), "form": form}
    context |= _preview(sent)
    return show(request, "releases/list.html", context, status=400 if form.errors and not failed else 200)


@admin_only
@require_http_methods(["GET", "HEAD", "POST"])
def preview(request: HttpRequest) -> HttpResponse:
    """It changes nothing. The form posts to it, since a list of ids does not fit in an address."""
    given = request.POST if request.method == "POST" else request.GET
    return show(request, "releases/preview.html", _preview(given, with_cautions=True))


def _failed_release(number: str) -> Release | None:
    known = number.isdecimal() and len(number) < 18
    return Release.objects.exclude(error="").filter(pk=int(number)).first() if known else None


def _preview(given: QueryDict, *, with_cautions: bool = False) -> dict[str, object]:
    """The list does not wait for the cautions: its script asks for them."""
    form = PlanForm(given)
    if not form.is_valid():
        return {"filters": form}
    chosen = choose_rows(form.plan())
    query = QueryDict(mutable=True)
    for name in form.changed_data:
        query.setlist(name, given.getlist(name))
    holds = defaultdict(list)
    for each in chosen.left_out:
        holds[each.hold].append(each)
    cautions = Counter(each.hold for each in chosen.cautions) if with_cautions else None
    return {
        "filters": form,
        "chosen": chosen,
        "holds": list(holds.items()),
        # No link to the gate can carry the list, so the preview names the rows itself.
        "listed": bool(form.cleaned_data["ids"]),
        "query": query.urlencode(),
        "cautions": cautions and list(cautions.items()),
    }
