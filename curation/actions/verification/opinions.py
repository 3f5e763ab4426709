"""A model's opinion belongs to the row: its quotes count in every revision that still has them."""

from curation.models import Row, SuggestionKind
from curation.screening.findings import Screening
from curation.screening.opinions import with_quotes
from curation.suggesting.leaks import Opinion


def with_opinions(row: Row, issue_text: str, screening: Screening) -> Screening:
    for each in row.suggestions.done(SuggestionKind.LEAKS):
        screening = with_quotes(screening, issue_text, each.model_name, each.result_as(Opinion).quotes)
    return screening
