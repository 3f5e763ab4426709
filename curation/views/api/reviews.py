"""Every review and ruling, as data."""

from functools import partial

from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest
from ninja import Query, Router

from curation.actions.review.blind_review import note_revealed
from curation.actions.review.decision_list import ListedDecision, as_listed
from curation.models import Decision
from curation.views.access import actor
from curation.views.api.bearers import ADMINS
from curation.views.api.filters import Filters
from curation.views.api.outputs import replies
from curation.views.api.paging import Page, Paging, paged

router = Router(auth=ADMINS, tags=["Reviews"])


@router.get("/reviews", response=replies(Page[ListedDecision]))
def list_reviews(request: HttpRequest, filters: Query[Filters], paging: Query[Paging]) -> object:
    """The decisions on the rows that pass the filters, with those undone and those on earlier revisions."""
    # With `row__in`, SQLite would try each of the page's decisions against every row.
    decisions = Decision.objects.filter(Exists(filters.rows(request).filter(pk=OuterRef("row"))))
    return paged(request, paging, decisions, partial(_shown, request))


def _shown(request: HttpRequest, page: QuerySet[Decision]) -> list[ListedDecision]:
    decisions = as_listed(page)
    note_revealed(actor(request), {each.row_id for each in decisions})
    return decisions
