"""Pages that start after the last item seen, so that a change to earlier items shifts nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.core.signing import BadSignature, Signer
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest
from pydantic import Field

from curation.views.api.failures import BadFields
from curation.views.api.inputs import Input
from curation.views.api.outputs import Output

T = TypeVar("T")


class Paging(Input):
    limit: int = Field(100, ge=1, le=1000)
    """The most items on a page."""
    after: str = ""
    """Where the page starts. Do not write it yourself: follow `next`."""


class Page(Output, Generic[T]):
    items: list[T]
    count: int
    """On all pages together."""
    next: str | None
    """The next page's address, or null on the last."""

    @classmethod
    def model_parametrized_name(cls, params: tuple[Any, ...]) -> str:
        return f"{params[0].__name__}Page"


@dataclass(frozen=True)
class Order:
    """By `key`, with empty keys last, and then by a column that is unique and never changes."""

    unique: str = "pk"
    # As the request names it, with a minus for descending.
    sort: str = ""
    key: Any = None

    def applied(self, items: QuerySet[Any]) -> QuerySet[Any]:
        if not self.sort:
            return items.order_by(self.unique)
        direction = F("sort_key").desc if self.sort.startswith("-") else F("sort_key").asc
        keyed: QuerySet[Any] = items.annotate(sort_key=self.key)
        return keyed.order_by(direction(nulls_last=True), self.unique)

    @property
    def columns(self) -> list[str]:
        return [self.unique, "sort_key"] if self.sort else [self.unique]

    def after(self, unique: object, key: object = None) -> Q:
        later = Q((f"{self.unique}__gt", unique))
        if not self.sort:
            return later
        if key is None:
            return Q(sort_key=None) & later
        beyond = Q(sort_key__lt=key) if self.sort.startswith("-") else Q(sort_key__gt=key)
        return beyond | Q(sort_key=None) | (Q(sort_key=key) & later)


OLDEST_FIRST = Order()


def paged(
    request: HttpRequest,
    paging: Paging,
    items: QuerySet[Any],
    describe: Callable[[QuerySet[Any]], Sequence[object]],
    order: Order = OLDEST_FIRST,
) -> dict[str, object]:
    """`describe` is given the page's items, in order."""
    # Signed, so that only our own values reach the query, and only in the order that they were read in.
    signer = Signer(salt=f"page {items.model._meta.label} {order.sort}")
    rest = ordered = order.applied(items)
    if paging.after:
        try:
            rest = ordered.filter(order.after(*signer.unsign_object(paging.after)))
        except BadSignature:
            raise BadFields({"after": "It is not from this list in this order. Follow `next`."}) from None
    # Only keys are sorted: carrying whole items through the sort is slow.
    keys = list(rest.values_list("pk", *order.columns)[: paging.limit + 1])
    shown, following = keys[: paging.limit], None
    if len(keys) > len(shown):
        query = request.GET.copy()
        query["after"] = signer.sign_object(shown[-1][1:])
        following = request.build_absolute_uri(f"?{query.urlencode()}")
    page = describe(ordered.filter(pk__in=[key for key, *_ in shown]))
    return {"items": page, "count": items.count(), "next": following}
