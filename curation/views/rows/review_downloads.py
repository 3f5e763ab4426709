"""The decisions on the rows that the list's filters keep."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from itertools import chain

from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.views.decorators.http import require_safe

from curation.actions.review.decision_list import ListedDecision, list_decisions
from curation.display.csv_lines import csv_lines
from curation.forms.filters import RowFilter
from curation.views.access import actor, admin_only, filtered_rows
from curation.views.pages import attachment
from curation.views.rows.row_list import row_list

Writer = Callable[[Iterable[ListedDecision]], Iterator[str]]


@admin_only
@require_safe
def as_csv(request: HttpRequest) -> HttpResponseBase:
    return _download(request, "reviews.csv", "text/csv; charset=utf-8", _csv_lines)


@admin_only
@require_safe
def as_json_lines(request: HttpRequest) -> HttpResponseBase:
    return _download(request, "reviews.jsonl", "application/jsonl", _json_lines)


def _download(request: HttpRequest, name: str, content_type: str, write: Writer) -> HttpResponseBase:
    form = RowFilter(request.GET)
    if not form.is_valid():
        return row_list(request)
    rows = filtered_rows(request, form)
    # A HEAD shows nothing, so it must not count as having seen a first review.
    lines = write(list_decisions(rows, actor(request))) if request.method == "GET" else ()
    return StreamingHttpResponse(lines, content_type=content_type, headers=attachment(name))


def _csv_lines(decisions: Iterable[ListedDecision]) -> Iterator[str]:
    headings = [each.name for each in fields(ListedDecision)]
    return csv_lines(chain([headings], (vars(each).values() for each in decisions)))


def _json_lines(decisions: Iterable[ListedDecision]) -> Iterator[str]:
    return (f"{json.dumps(vars(each))}\n" for each in decisions)
