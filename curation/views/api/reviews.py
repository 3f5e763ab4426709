"""Every review and ruling, as data."""

from functools import partial

from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest
from ninja import Query, Router

from curation.actions.review.blind_review import note_revealed
from curation.actions.review.decision_list import ListedDecision
from curation.models import Decision
from curation.views.access import actor
from curation.views.api.bearers import ADMINS
from curation.views.api.decisions import described
from curation.views.api.filters import Filters
from curation.views.api.outputs import replies
from curation.views.api.paging import Page, Paging, paged

_BULK = [f"revision__{name}" for name in ("issue_text", "redacted_tests", "context", "screening")]

router = Router(auth=ADMINS, tags=["Reviews"])


@router.get("/reviews", response=replies(Page[ListedDecision]))
def list_reviews(request: HttpRequest, filters: Query[Filters], paging: Query[Paging]) -> object:
    """The decisions on the rows that pass the filters, with those undone and those on earlier revisions."""
    # With `row__in`, SQLite would try each of the page's decisions against every row.
    decisions = Decision.objects.filter(Exists(filters.rows(request).filter(pk=OuterRef("row"))))
    return paged(request, paging, decisions, partial(_shown, request))


def _shown(request: HttpRequest, page: QuerySet[Decision]) -> list[ListedDecision]:
    decisions = list(page.select_related("row", "revision", "user").defer(*_BULK))
    note_revealed(actor(request), {each.row_id for each in decisions})
    return [described(each) for each in decisions]
