"""Real rows from a repository's own fixes. See docs/curating/mining.md."""

from collections.abc import Iterator

from curation.discovery.leads import Lead, Settled
from curation.discovery.mining import offline
from curation.discovery.mining.github import pull_candidates, pull_list
from curation.discovery.options import Mining
from grading.core.config import Config
from grading.core.log import Log


def mine(options: Mining, config: Config, log: Log, settled: Settled) -> Iterator[Lead]:
    """The likeliest of the recent fixes first. Raises `SearchFailed` or `Blocked`."""
    search = offline.commit_leads if options.offline else pull_list.pull_request_leads
    return search(options, config, log, settled)


def steps(options: Mining) -> tuple[str, ...]:
    """The labels of the funnel, in order."""
    return offline.STEPS if options.offline else pull_candidates.STEPS
