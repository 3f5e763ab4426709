"""What asking would send, for admins to see first."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from statistics import mean
from typing import Any

from curation.actions.suggestions.registry import USES
from curation.models import Row, SuggestionKind
from curation.suggesting.questions import Question

# Making the messages of thousands of rows would take too long for a page.
MEASURED_ROWS = 20


@dataclass(frozen=True)
class Estimate:
    first: Question[Any]
    # For one request about each row: what is sent, and the most that is replied.
    sent: int
    replied: int

    @property
    def tokens(self) -> int:
        return self.sent + self.replied


def estimate(kind: SuggestionKind, row_ids: Sequence[str]) -> Estimate:
    """From an even spread of the rows, of which there must be some."""
    some = row_ids[:: ceil(len(row_ids) / MEASURED_ROWS)]
    questions = [USES[kind].question(Row.objects.get(pk=each)) for each in some]
    sent, replied = (
        mean(each.prompt_tokens for each in questions),
        mean(each.reply_tokens for each in questions),
    )
    return Estimate(questions[0], round(sent * len(row_ids)), round(replied * len(row_ids)))
