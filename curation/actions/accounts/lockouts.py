"""The failed logins that django-axes stores, and how many are too many."""

from collections import Counter
from collections.abc import Sequence

from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet, Sum
from django.utils import timezone
from django.utils.crypto import salted_hmac

MOST_FOR_PAIR = 5
MOST_FOR_SOURCE = 30
MOST_FOR_ACCOUNT = 50


def name_digest(username: str) -> str:
    """Keyed, because people type their password into the name's box."""
    return salted_hmac("login", username.casefold().encode(errors="replace"), algorithm="sha256").hexdigest()


def failures(**matching: str | None) -> int:
    return _recent().filter(**matching).aggregate(all=Sum("failures_since_start"))["all"] or 0


def locked_out(people: Sequence[User]) -> list[User]:
    """Those who are refused from one address or from all, because of the failures under their name."""
    pairs = _recent().values_list("username", "ip_address").annotate(count=Sum("failures_since_start"))
    totals: Counter[str] = Counter()
    locked = set()
    for name, _, count in pairs.order_by():
        totals[name] += count
        if count >= MOST_FOR_PAIR or totals[name] >= MOST_FOR_ACCOUNT:
            locked.add(name)
    return [person for person in people if name_digest(person.username) in locked]


def forget_failures(person: User) -> None:
    AccessAttempt.objects.filter(username=name_digest(person.username)).delete()


def _recent() -> QuerySet[AccessAttempt]:
    recent: QuerySet[AccessAttempt] = AccessAttempt.objects.filter(
        attempt_time__gte=timezone.now() - settings.AXES_COOLOFF_TIME
    )
    return recent
