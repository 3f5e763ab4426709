"""Goes through a repository's closed pull requests, a page at a time."""

from collections.abc import Generator, Iterator
from contextlib import closing
from datetime import UTC, date, datetime

from curation.discovery.leads import Lead, SearchFailed, Seen, Settled
from curation.discovery.mining import fixes, ranking
from curation.discovery.mining.github.access import Access
from curation.discovery.mining.github.client import Api, Missing
from curation.discovery.mining.github.pull_candidates import NOT_MERGED, Sifter, key_of, skipped
from curation.discovery.mining.github.rate_limits import Clock
from curation.discovery.mining.github.shapes import Pull
from curation.discovery.options import Mining
from curation.sources.checks import check_repo
from curation.sources.record import InvalidRow
from grading.core.config import Config
from grading.core.log import Log, Phase
from grading.workspace.cache.holds import using_cache


def pull_request_leads(
    options: Mining, config: Config, log: Log, settled: Settled, clock: Clock | None = None
) -> Generator[Lead, None, None]:
    api = Api(Access.from_environment(), log, clock or Clock())
    with closing(api), using_cache(config, options.repo):
        sifter = Sifter(options.repo, api, config, log)
        for page in _pages(api, options, log):
            sifter.learn(page)
            # Only within a page, since looking further ahead would cost requests.
            for pull in sorted(page, key=_rank, reverse=True):
                if pull.merged_at and _is_before(pull.merged_at, options.since):
                    # Even if it is settled: a row from before that day must not count towards the limit.
                    yield skipped(pull, fixes.TOO_OLD, lasting=False)
                elif key_of(pull) in settled:
                    yield Seen(key_of(pull))
                elif pull.merged_at:
                    yield sifter.sift(pull)
                else:
                    # It may be reopened.
                    yield skipped(pull, NOT_MERGED, lasting=False)


def _rank(pull: Pull) -> int:
    text = f"{pull.title}\n{pull.body or ''}"
    return ranking.by_words(pull.title, text, (label.name for label in pull.labels))


def _pages(api: Api, options: Mining, log: Log) -> Iterator[list[Pull]]:
    # A merge is an update, so that order lets --since stop early. The other stays put between searches.
    order = "updated" if options.since else "created"
    met: set[int] = set()
    try:
        path = f"repos/{check_repo(options.repo)}/pulls"
        for page in api.pages(path, list[Pull], state="closed", sort=order, direction="desc"):
            # One that is closed meanwhile pushes another onto the next page again.
            fresh = [pull for pull in page if pull.number not in met]
            met.update(pull.number for pull in page)
            log.note(Phase.SETUP, "List pull requests", f"{len(met):,} closed pull requests listed.")
            yield [pull for pull in fresh if not _is_before(pull.updated_at, options.since)]
            if page and _is_before(page[-1].updated_at, options.since):
                return
    except InvalidRow as error:
        raise SearchFailed(str(error)) from None
    except Missing as error:
        raise SearchFailed(
            f"{error} Check the name {options.repo} and PATCHBENCH_GITHUB_API. "
            "A private repository needs a GITHUB_TOKEN that may read it."
        ) from None


def _is_before(moment: datetime, day: date | None) -> bool:
    return day is not None and moment.astimezone(UTC).date() < day
