"""The row list, as a page and as a spreadsheet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from django.db.models import Count, F
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.views.decorators.http import require_safe

from curation.actions.review.blind_review import note_revealed
from curation.display.csv_lines import csv_lines
from curation.forms.filters import CONTROLS, RowFilter
from curation.models import State
from curation.views.access import actor, admin_only, blind_to, filtered_rows, listed_rows, visible_rows
from curation.views.pages import attachment, page_of, show

TABS = (State.REVIEW, State.APPROVED, State.REJECTED, State.PENDING, State.BLOCKED, State.DROPPED)
# Each column's sort when it is first chosen, its heading and its classes.
COLUMNS = (
    ("title", "Issue", ""),
    ("repo", "Repository", "col-repo"),
    ("state", "State", "col-state"),
    ("-leak", "Leak screen", "col-leak"),
    ("-fail_to_pass", "Fail to pass", "col-tests number"),
    ("-pass_to_pass", "Pass to pass", "col-tests number"),
    ("strength", "Strength", "col-strength number"),
)
CSV_COLUMNS = (
    *("id", "upstream_id", "title", "repo", "language", "source", "origin", "state", "reason", "sentence"),
    *("leak", "fail_to_pass_count", "pass_to_pass_count", "strength_percent"),
)
ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Column:
    heading: str
    classes: str
    # As `aria-sort` spells it; empty unless the list is sorted by this column.
    direction: str
    next_sort: str | None


@require_safe
def row_list(request: HttpRequest) -> HttpResponse:
    form = RowFilter(request.GET)
    rows = form.in_any_state(listed_rows(request), blind_to(request))
    counts = dict(rows.order_by().values_list("shown_state").annotate(count=Count("*")))
    states = set(form.cleaned_data.get("state", ()))
    matching = sum(counts.get(state, 0) for state in states or counts)
    page = page_of(request, form.in_state(rows).values("pk"), count=matching)
    # Only ids are sorted: carrying whole rows through the sort makes a far page slow.
    shown = listed_rows(request).filter(pk__in=page.object_list).annotate(percent=F("strength__percent"))
    page.object_list = form.in_state(shown)
    if unsettled := [row.pk for row in page.object_list if row.awaits_second or row.disputed]:
        note_revealed(actor(request), unsettled)
    context = {
        "form": form,
        "chips": [(text, _without(request, name)) for name, text in form.chips()],
        "carried": _carried(request, form),
        "columns": [_column(*column, form.cleaned_data.get("sort", "")) for column in COLUMNS],
        "states": states,
        "tabs": [(tab, counts.get(tab, 0)) for tab in TABS],
        "total": sum(counts.values()),
        "pending": counts.get(State.PENDING, 0),
        "page": page,
    }
    return show(request, "rows/list.html", context, status=400 if form.errors else 200)


def _column(first: str, heading: str, classes: str, sort: str) -> Column:
    """A heading goes from its first sort to the reverse, and then back to the order of import."""
    if sort.removeprefix("-") != first.removeprefix("-"):
        return Column(heading, classes, "", first)
    descending = sort.startswith("-")
    reverse = sort.removeprefix("-") if descending else f"-{sort}"
    return Column(
        heading, classes, "descending" if descending else "ascending", reverse if sort == first else None
    )


def _without(request: HttpRequest, name: str) -> str:
    query = request.GET.copy()
    for key in (name, "page"):
        query.pop(key, None)
    return query.urlencode()


def _carried(request: HttpRequest, form: RowFilter) -> list[tuple[str, str]]:
    """What the search form must send again, having no control for it."""
    names = [name for name in form.cleaned_data if name not in CONTROLS]
    return [(name, value) for name in names for value in request.GET.getlist(name) if value]


@admin_only
@require_safe
def download(request: HttpRequest) -> HttpResponseBase:
    form = RowFilter(request.GET)
    if not form.is_valid():
        return row_list(request)
    rows = filtered_rows(request, form)
    lines = csv_lines(chain([CSV_COLUMNS], _cells(request, list(rows.values_list("pk", flat=True)))))
    return StreamingHttpResponse(
        lines, content_type="text/csv; charset=utf-8", headers=attachment("rows.csv")
    )


def _cells(request: HttpRequest, ids: Sequence[str]) -> Iterator[list[object]]:
    """A query for every few rows: a slow download must not hold a cursor open."""
    for start in range(0, len(ids), ROWS_AT_ONCE):
        some = ids[start : start + ROWS_AT_ONCE]
        rows = visible_rows(request).annotate(strength_percent=F("strength__percent")).in_bulk(some)
        if unsettled := [row.pk for row in rows.values() if row.awaits_second or row.disputed]:
            note_revealed(actor(request), unsettled)
        yield from ([getattr(rows[key], name) for name in CSV_COLUMNS] for key in some if key in rows)
