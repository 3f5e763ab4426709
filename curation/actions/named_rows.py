"""Rows as people name them: by our id, or by upstream's."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Q

from curation.errors import Refused
from curation.models import Row
from curation.sources.checks import storable

NAMES_AT_ONCE = 400
MOST_NAMED = 10


def find_ids(names: Iterable[str]) -> dict[str, str]:
    """Our id for each name that is known.

    Our own ids come first, since a release that was imported again has them as upstream ids.
    """
    names = list(dict.fromkeys(names))
    ours, by_upstream = set(), defaultdict(set)
    for start in range(0, len(names), NAMES_AT_ONCE):
        some = [storable(name) for name in names[start : start + NAMES_AT_ONCE]]
        rows = Row.objects.filter(Q(pk__in=some) | Q(upstream_id__in=some))
        for row_id, upstream_id in rows.values_list("pk", "upstream_id"):
            ours.add(row_id)
            by_upstream[upstream_id].add(row_id)
    found = {}
    for name in names:
        ids = [name] if name in ours else sorted(by_upstream[name])
        if len(ids) > 1:
            raise Refused(f"{name} is the upstream id of {' and '.join(ids)}. Give one of those.")
        if ids:
            found[name] = ids[0]
    return found


def listed_ids(names: Iterable[str]) -> tuple[str, ...]:
    """For `Plan.ids`. A name that no row has is refused."""
    names = list(dict.fromkeys(names))
    found = find_ids(names)
    if unknown := [name for name in names if name not in found]:
        shown = ", ".join(repr(name[:200]) for name in unknown[:MOST_NAMED])
        rest = len(unknown) - MOST_NAMED
        more = f", nor {rest:,} more of those listed" if rest > 0 else ""
        raise Refused(f"No row has the id or upstream id {shown}{more}.")
    return tuple(sorted(set(found.values())))
