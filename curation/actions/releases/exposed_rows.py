"""The approved rows whose fixes can be read in one another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.core.cache import cache
from django.db.models import F

from curation.exposure.graph import Exposures
from curation.exposure.search import RowCode, find_exposures
from curation.models import Measurement, Revision, Row, State
from curation.models.releases import Hold, LeftOut
from curation.sources.same_fix import digest
from curation.sources.selection import upstream_repo

ROWS_AT_ONCE = 50
_CACHE_KEY = "exposures"


def exposed_rows(rows: Sequence[Row]) -> list[LeftOut]:
    """Those whose fix another of `rows` shows."""
    ids = {row.id for row in rows}
    return _listed(rows, [each.exposed(ids) for each in _by_repository(rows)])


def rows_to_part(rows: Sequence[Row]) -> list[LeftOut]:
    """Those to leave out, so that no fix of the rest is shown."""
    ids = {row.id for row in rows}
    return _listed(rows, [each.to_leave_out(ids) for each in _by_repository(rows)])


def _listed(rows: Sequence[Row], found: list[dict[str, str]]) -> list[LeftOut]:
    sentences = {row_id: sentence for each in found for row_id, sentence in each.items()}
    return [LeftOut(row.id, row.repo, Hold.EXPOSED, sentences[row.id]) for row in rows if row.id in sentences]


def _by_repository(rows: Sequence[Row]) -> list[Exposures]:
    """Of all a repository's approved rows, so that one search serves every choice of filters."""
    wanted = {upstream_repo(row.repo) for row in rows}
    versions: dict[str, dict[str, str]] = defaultdict(dict)
    approved = Row.objects.filter(state=State.APPROVED)
    for row_id, repo, *version in approved.values_list(
        "pk", "repo", "revision_number", "measurement__measured_at"
    ):
        versions[upstream_repo(repo)][row_id] = str(version)
    # In one entry, as there may be more repositories than the cache has places.
    known: dict[str, tuple[str, Exposures]] = cache.get(_CACHE_KEY, {})
    asked = {repo: digest(versions[repo]) for repo in wanted if len(versions[repo]) > 1}
    if changed := [repo for repo in asked if repo not in known or known[repo][0] != asked[repo]]:
        known |= {repo: (asked[repo], find_exposures(_stored_code(list(versions[repo])))) for repo in changed}
        cache.set(_CACHE_KEY, known, timeout=None)
    return [known[repo][1] for repo in asked]


def _stored_code(ids: Sequence[str]) -> Iterator[RowCode]:
    for start in range(0, len(ids), ROWS_AT_ONCE):
        some = ids[start : start + ROWS_AT_ONCE]
        current = Revision.objects.filter(row__in=some, number=F("row__revision_number"))
        revisions = {each.row_id: each for each in current.only("row", "context", "redacted_tests")}
        measured = Measurement.objects.in_bulk(some)
        yield from (_code(measured[each], revisions[each]) for each in some if each in measured)


def _code(measured: Measurement, revision: Revision) -> RowCode:
    context, verification = revision.shown_context(measured), revision.published(measured.verification)
    texts = context.texts if context else {}
    shown = [*texts.items(), *((file.path, file.content) for file in verification.test_files)]
    return RowCode(measured.row_id, verification.gold_patch, texts | measured.originals, shown)
