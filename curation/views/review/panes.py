"""The heavy parts of the row page, fetched when they come into view."""

from itertools import pairwise

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe

from curation.actions.releases.rows import release_row
from curation.display.long_texts import clipped
from curation.display.revisions import context_differences, redacted_differences
from curation.display.sheets import opened_gap, sheet_from
from curation.display.words import text_difference
from curation.exports.lines import task_line
from curation.models import Measurement, Revision
from curation.views.access import find_row
from curation.views.pages import show
from curation.views.review.row_details import RowDetails


@require_safe
def diff_lines(request: HttpRequest, row_id: str) -> HttpResponse:
    """More of one file: its next sheet, or the lines `show` out of the gap `gap`."""
    details = _details(request, row_id)
    diff = details.test_diff if request.GET.get("of") == "test" else details.gold_diff
    number = _number(request.GET.get("file", "1"))
    if not 1 <= number <= len(diff.files):
        raise Http404("The patch has no such file.")
    file = diff.files[number - 1]
    if "gap" in request.GET:
        sheet = opened_gap(file, _lines(request.GET["gap"]), _lines(request.GET.get("show", "")))
    else:
        sheet = sheet_from(file, _number(request.GET.get("part", "0")))
    if sheet is None:
        raise Http404("The file has no such lines.")
    return show(request, "review/parts/sheet.html", {"row": details.row, "sheet": sheet})


@require_safe
def result_rows(request: HttpRequest, row_id: str) -> HttpResponse:
    details = _details(request, row_id)
    key = request.GET.get("group", "fail_to_pass")
    group = next((group for group in details.results if group.key == key), None)
    if group is None:
        raise Http404("The row has no such tests.")
    page = group.page(_number(request.GET.get("start", "0")))
    return show(request, "review/parts/results.html", {"row": details.row, "page": page})


@require_safe
def repaired_tests(request: HttpRequest, row_id: str) -> HttpResponse:
    at = _number(request.GET.get("at", "0"))
    verification = _details(request, row_id).verification
    notes = verification.wider_notes if "wider" in request.GET else verification.repairs
    repairs = notes[at : at + 1]
    return show(request, "review/parts/repair.html", {"repairs": repairs})


@require_safe
def whole_test_files(request: HttpRequest, row_id: str) -> HttpResponse:
    return show(request, "review/parts/files.html", {"listings": _details(request, row_id).whole_test_files})


@require_safe
def model_view(request: HttpRequest, row_id: str) -> HttpResponse:
    details = _details(request, row_id)
    if not details.exportable:
        raise Http404("The row has not passed verification.")
    line = task_line(release_row(details.row))
    if "json" in request.GET:
        return JsonResponse(line)
    fields = [(name, isinstance(value, str), value) for name, value in line.items()]
    return show(request, "review/parts/task.html", {"fields": fields})


@require_safe
def revisions(request: HttpRequest, row_id: str) -> HttpResponse:
    details = _details(request, row_id)
    every = list(Revision.objects.for_pages().filter(row=details.row).select_related("author"))
    changes = [_change(details.measurement, old, new) for old, new in pairwise(every)]
    context = {"details": details, "original": every[0], "changes": changes[::-1]}
    return show(request, "review/parts/revisions.html", context)


def _change(measurement: Measurement, old: Revision, new: Revision) -> dict[str, object]:
    before, after = clipped(old.issue_start), clipped(new.issue_start)
    return {
        "old": old,
        "new": new,
        "issue": text_difference(before, after) if before != after else "",
        "tests": redacted_differences(*(each.published(measurement.verification) for each in (old, new))),
        "context": context_differences(*(each.shown_context(measurement) for each in (old, new))),
    }


def _details(request: HttpRequest, row_id: str) -> RowDetails:
    return RowDetails(find_row(request, row_id))


def _number(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10):
        raise Http404("That is not a number.")
    return int(text)


def _lines(text: str) -> range:
    first, _, last = text.partition("-")
    return range(_number(first), _number(last) + 1)
