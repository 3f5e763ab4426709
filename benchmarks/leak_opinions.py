"""Asks the helping model about each row, as a suggesting job would, but with no budget and no cache."""

import sys
from collections import Counter
from dataclasses import dataclass, field

from curation.predicting.client import ModelClient
from curation.predicting.endpoint import RETRIES, TIMEOUT, Endpoint
from curation.predicting.replies import RequestFailed, ServerUnusable
from curation.sources.candidate import Candidate
from curation.suggesting.helper import Helper
from curation.suggesting.leaks import checked_opinion, leaks_question
from curation.suggesting.questions import BadReply
from curation.suggesting.sending import send


@dataclass
class Opinions:
    model: str
    # By upstream id. A row that got no usable reply has none, as it would in PatchBench.
    quotes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)

    def __str__(self) -> str:
        return (
            f"{self.model} answered for {len(self.quotes)} rows and failed on {self.counts['failed']}. "
            f"Quotes kept: {self.counts['kept']}. Discarded: {self.counts['discarded']}."
        )


def ask_about(rows: list[Candidate]) -> Opinions:
    """Raises BadSetting and ServerUnusable."""
    opinions = Opinions(Helper.from_environment().name)
    with ModelClient(Endpoint.from_environment(), timeout=TIMEOUT, retries=RETRIES) as client:
        for row in rows:
            question = leaks_question(row.issue_text, row.task.gold_patch)
            try:
                opinion = checked_opinion(
                    question.read(send(client, opinions.model, question)), row.issue_text
                )
            except ServerUnusable:
                raise
            except (RequestFailed, BadReply) as failure:
                print(f"{row.upstream_id}: {failure}", file=sys.stderr)
                opinions.counts["failed"] += 1
            else:
                opinions.quotes[row.upstream_id] = opinion.quotes
                opinions.counts.update(kept=len(opinion.quotes), discarded=opinion.discarded)
    return opinions
