"""The context's pane: its files, searching and previewing the buggy code, and changes."""

from collections.abc import Callable
from functools import wraps

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_POST, require_safe

from curation.actions.revisions.catalogues import NotCatalogued, catalogued, stored_source
from curation.actions.revisions.context import add_to_context, context_of, drop_from_context, drop_whole_file
from curation.display.offers import offer, preview, room_makers
from curation.errors import Refused
from curation.forms.context import ContextForm, SpanForm
from curation.models import Revision, Row
from curation.slicing.adjustments import WindowFull, lines_free, lines_used, whole_units
from curation.slicing.catalogue import CodeIndex, search
from curation.slicing.context import Context
from curation.views.access import actor, find_row
from curation.views.pages import show
from curation.views.review.drafts import owner_only
from curation.views.review.edits import unreadable
from curation.views.review.reopening import RowView, warning_before_reopening
from curation.views.review.row_details import RowDetails

LONGEST_QUERY = 200


def _from_catalogue(template: str) -> Callable[[Callable[..., dict[str, object]]], RowView]:
    """Until a worker has made the catalogue, the reply says what is awaited."""

    def decorate(view: Callable[[HttpRequest, Context, CodeIndex], dict[str, object]]) -> RowView:
        @wraps(view)
        def reading(request: HttpRequest, row_id: str) -> HttpResponse:
            row = find_row(request, row_id)
            try:
                contents = catalogued(row, retry="retry" in request.GET)
                shown = view(request, context_of(row, row.current_revision()), contents)
            except NotCatalogued as wait:
                return show(request, "review/parts/awaited_code.html", {"catalogue": wait.catalogue})
            except Refused as refusal:
                return show(request, "review/parts/refused_code.html", {"refusal": refusal})
            return show(request, template, {"row": row, **shown})

        return reading

    return decorate


@require_safe
def context_files(request: HttpRequest, row_id: str) -> HttpResponse:
    row = find_row(request, row_id)
    return show(request, "review/parts/context.html", {"row": row, "details": RowDetails(row)})


@require_safe
@_from_catalogue("review/parts/found_code.html")
def find_code(request: HttpRequest, context: Context, contents: CodeIndex) -> dict[str, object]:
    query = request.GET.get("q", "")[:LONGEST_QUERY].strip()
    offers = [offer(context, contents, path, span) for path, span in search(contents, query)]
    return {"query": query, "offers": offers, "left_out": contents.left_out}


@require_safe
@_from_catalogue("review/parts/preview.html")
def preview_code(request: HttpRequest, context: Context, contents: CodeIndex) -> dict[str, object]:
    form = SpanForm(request.GET)
    if not form.is_valid():
        raise Refused("The address must name a file, and may name a first line and a last one.")
    source = stored_source(contents, form.cleaned_data["path"])
    shown = preview(context, contents, source, whole_units(source, form.span))
    return {"preview": shown, "free_lines": lines_free(lines_used(context.files))}


@require_safe
@_from_catalogue("review/parts/room.html")
def make_room(request: HttpRequest, context: Context, contents: CodeIndex) -> dict[str, object]:
    sources = [stored_source(contents, entry.path) for entry in contents.entries if context.file(entry.path)]
    return {"offers": room_makers(context, contents, sources)}


@require_POST
@owner_only
@warning_before_reopening
def change_context(request: HttpRequest, row_id: str) -> JsonResponse:
    row = find_row(request, row_id)
    form = ContextForm(request.POST)
    if not form.is_valid():
        return unreadable(form)
    try:
        return JsonResponse({"revision": _change(request, row, form).number})
    except Refused as refusal:
        return JsonResponse({"error": str(refusal), "full": isinstance(refusal, WindowFull)}, status=409)


def _change(request: HttpRequest, row: Row, form: ContextForm) -> Revision:
    user, path, seen = actor(request), form.cleaned_data["path"], form.cleaned_data["revision"]
    if not form.cleaned_data["drop"]:
        return add_to_context(user, row, path, form.span, revision_seen=seen)
    if form.span:
        return drop_from_context(user, row, path, form.span, revision_seen=seen)
    return drop_whole_file(user, row.pk, path, revision_seen=seen)
