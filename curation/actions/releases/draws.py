"""The draws under a repository's cap and a language's quota.

A row's lot depends on it and the seed alone, so a new row displaces one other at most.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from curation.models import Row
from curation.models.releases import Hold, LeftOut, Plan
from curation.sources.selection import MOST_ROWS, upstream_repo
from grading.core.task import Language


def read_quota(text: str) -> tuple[tuple[str, int], ...]:
    """For `Plan.quota`, from LANGUAGE=N set apart by commas or spaces. Raises ValueError."""
    quota: dict[str, int] = {}
    for part in re.findall(r"[^\s,;]+", re.sub(r"\s*=\s*", "=", text)):
        name, _, number = part.lower().partition("=")
        if not re.fullmatch(r"[0-9]{1,10}", number) or not 1 <= int(number) <= MOST_ROWS:
            raise ValueError(f"Give a quota as LANGUAGE=N with N from 1, such as go=250, not {part!r}.")
        if name not in list(Language):
            raise ValueError(f"A quota's language is one of {', '.join(Language)}, not {name!r}.")
        if quota.setdefault(name, int(number)) != int(number):
            raise ValueError(f"{Language(name).label} has two quotas. Give one.")
    return tuple((each.value, quota[each]) for each in Language if each in quota)


def over_cap(rows: Iterable[Row], limit: int, seed: int) -> Iterator[LeftOut]:
    for place, row in _places(rows, seed):
        if place > limit:
            sentence = f"It was not among the {limit:,} drawn from {upstream_repo(row.repo)}."
            yield LeftOut(row.id, row.repo, Hold.CAP, sentence)


def over_quota(rows: list[Row], plan: Plan) -> Iterator[LeftOut]:
    """Every repository gives its first row before any gives its second."""
    for quota in plan.quotas:
        places = _places((row for row in rows if row.language in quota.languages), plan.seed)
        sentence = f"It was not among the {quota.rows:,} drawn for {quota.label}."
        for _, row in sorted(places, key=lambda each: each[0])[quota.rows :]:
            yield LeftOut(row.id, row.repo, Hold.QUOTA, sentence)


def shortfalls(rows: list[Row], plan: Plan) -> Iterator[str]:
    for quota in plan.quotas:
        if (count := sum(row.language in quota.languages for row in rows)) < quota.rows:
            yield f"The quota for {quota.label} is not filled: {count:,} of {quota.rows:,}."


def _places(rows: Iterable[Row], seed: int) -> Iterator[tuple[int, Row]]:
    """In the order of their lots, each with its place among its repository's rows, from 1."""
    taken: Counter[str] = Counter()
    for row in sorted(rows, key=lambda row: hashlib.sha256(f"{seed}:{row.fingerprint}".encode()).digest()):
        repo = upstream_repo(row.repo)
        taken[repo] += 1
        yield taken[repo], row
