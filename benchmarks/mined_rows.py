"""Prints each repository's newest fixes as a rows file, for the other scripts. Stores and runs nothing."""

import argparse
import json
import sys
from collections.abc import Iterator
from itertools import islice

from curation.discovery.leads import Found
from curation.discovery.mining.offline import commit_leads
from curation.discovery.options import Mining
from curation.sources.candidate import Candidate
from grading.core.config import Config
from grading.core.errors import RowError
from grading.core.log import Log


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.mined_rows", description=__doc__)
    parser.add_argument("repos", nargs="+", metavar="REPO", help="owner/name")
    parser.add_argument("--limit", type=int, default=1, help="rows from each repository (default: 1)")
    arguments = parser.parse_args()
    config = Config.from_environment()
    for repo in arguments.repos:
        try:
            rows = list(islice(mined_rows(repo, config), arguments.limit))
        except RowError as error:
            sys.exit(f"{repo}: {error.sentence}")
        print(f"{repo}: {len(rows)} of {arguments.limit}", file=sys.stderr)
        sys.stdout.writelines(f"{json.dumps(row)}\n" for row in rows)


def mined_rows(repo: str, config: Config) -> Iterator[dict[str, str]]:
    """The rows of `mine --offline`, newest first, so that a measurement does not depend on the ranking."""
    leads = commit_leads(Mining(repo, offline=True), config, Log(), settled=(), ranked=False)
    return (_as_row(lead.candidate) for lead in leads if isinstance(lead, Found))


def _as_row(candidate: Candidate) -> dict[str, str]:
    task = candidate.task
    return {
        "instance_id": candidate.upstream_id,
        "origin": candidate.origin,
        "repo": task.repo,
        "base_commit": task.base_commit,
        "problem_statement": candidate.issue_text,
        "text_kind": candidate.text_kind,
        "patch": task.gold_patch,
        "test_patch": task.test_patch,
    }


if __name__ == "__main__":
    main()
