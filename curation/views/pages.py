"""What all pages share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header

from curation.errors import Refused
from curation.models import Event, WorkerGroup
from curation.queue.backlog import stranded_languages
from curation.queue.disk_space import shortage
from curation.sources.checks import storable
from curation.suggesting.helper import why_off
from curation.views.access import is_admin
from curation.workers.doctor import Check, Health, sandbox_finding

PAGE_SIZE = 50
CHANGES_SHOWN = 10


def show(request: HttpRequest, template: str, context: Mapping[str, Any], status: int = 200) -> HttpResponse:
    """Use it in place of `render`: patches and logs can hold bytes that are not UTF-8."""
    return HttpResponse(storable(render_to_string(template, dict(context), request)), status=status)


def attachment(name: str) -> dict[str, str]:
    """The headers of a download."""
    return {"Content-Disposition": str(content_disposition_header(as_attachment=True, filename=name))}


@contextmanager
def showing_refusal(request: HttpRequest) -> Iterator[None]:
    """An action that is refused ends the block, and the next page says why."""
    try:
        yield
    except Refused as refusal:
        messages.error(request, str(refusal))


def page_of(request: HttpRequest, items: Any, count: int | None = None) -> Page[Any]:
    """A caller that knows the count saves a query by giving it."""
    paginator = Paginator(items, PAGE_SIZE)
    if count is not None:
        paginator.count = count
    return paginator.get_page(request.GET.get("page"))


def changes_of(request: HttpRequest, kind: str, starting: str = "") -> Page[Event]:
    """The record of changes that concern no single row, newest first."""
    events = (
        Event.objects.filter(row=None, kind=kind, text__startswith=starting).select_related("actor").reverse()
    )
    return Paginator(events, CHANGES_SHOWN).get_page(request.GET.get("page"))


def frame(request: HttpRequest) -> dict[str, object]:
    """The context processor behind base.html."""
    findings = [sandbox_finding()]
    if cause := shortage():
        findings.append(Check("disk", Health.PROBLEM, cause))
    return {
        "is_admin": is_admin(request),
        "model_helps": not why_off(),
        "banners": [finding for finding in findings if finding.health != Health.OK],
        # Not called here, so that only the pages that speak of workers pay for the query.
        "workers": WorkerGroup.objects.workers_alive,
        "stranded": stranded_languages,
    }
