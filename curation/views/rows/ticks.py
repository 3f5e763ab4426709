"""The rows that were ticked. The query string is the list's, so "all that match" means what it showed."""

from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from curation.errors import Refused
from curation.forms.filters import RowFilter
from curation.models import Row
from curation.sources.checks import storable
from curation.views.access import filtered_rows, listed_rows

# How many rows of a count are given as examples.
NAMED = 3


def ticked_rows(request: HttpRequest) -> QuerySet[Row]:
    filters, ticked = RowFilter(request.GET), list(map(storable, request.POST.getlist("row")))
    if not filters.is_valid():
        raise Refused("A filter was not understood, so nothing was changed.")
    if "all" in request.POST:
        return filtered_rows(request, filters)
    if not ticked:
        raise Refused("Tick some rows first, or choose all that match.")
    return listed_rows(request).filter(pk__in=ticked)


def back_to_list(request: HttpRequest) -> str:
    if request.GET.get("from") == "blocked":
        return reverse("blocked")
    return f"{reverse('rows')}?{request.GET.urlencode()}".removesuffix("?")
