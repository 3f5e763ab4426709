"""Who may see and do what. LoginMiddleware has already turned visitors away."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Case, F, Q, QuerySet, TextField, Value, When
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from curation.actions.review.queue import awaiting_second_from
from curation.forms.filters import RowFilter
from curation.models import Row, State

P = ParamSpec("P")
R = TypeVar("R")


def actor(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def is_admin(request: HttpRequest) -> bool:
    # A request that is refused early, as for a wrong host, has no user.
    return hasattr(request, "user") and request.user.is_superuser


def require_admin(request: HttpRequest) -> None:
    if not is_admin(request):
        raise PermissionDenied


def admin_only(view: Callable[Concatenate[HttpRequest, P], R]) -> Callable[Concatenate[HttpRequest, P], R]:
    @wraps(view)
    def guarded(request: HttpRequest, /, *arguments: P.args, **options: P.kwargs) -> R:
        require_admin(request)
        return view(request, *arguments, **options)

    return guarded


def visible_rows(request: HttpRequest) -> QuerySet[Row]:
    """Every page finds its rows through this."""
    return Row.objects.all() if request.user.is_authenticated else Row.objects.none()


def find_row(request: HttpRequest, row_id: str) -> Row:
    return get_object_or_404(visible_rows(request), pk=row_id)


def blind_to(request: HttpRequest) -> Q:
    """The rows whose decision a list must keep from this person, who may yet give the second review."""
    return Q(pk__in=[]) if is_admin(request) else awaiting_second_from(actor(request))


def listed_rows(request: HttpRequest) -> QuerySet[Row]:
    """Visible rows with `shown_state` and `shown_sentence`, by which a blind row still waits for review."""
    blind = blind_to(request)
    return visible_rows(request).annotate(
        shown_state=Case(When(blind, then=Value(State.REVIEW.value)), default=F("state")),
        shown_sentence=Case(When(blind, then=Value("")), default=F("sentence"), output_field=TextField()),
    )


def filtered_rows(request: HttpRequest, filters: RowFilter) -> QuerySet[Row]:
    """The listed rows that a valid form keeps."""
    return filters.in_state(filters.in_any_state(listed_rows(request), blind_to(request)))
