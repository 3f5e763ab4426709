"""How each kind of suggestion is asked for, checked and stored."""

from curation.actions.suggestions.issues import ISSUE, REWRITE
from curation.actions.suggestions.leaks import LEAKS
from curation.actions.suggestions.recipes.proposing import RECIPE
from curation.actions.suggestions.work import Use
from curation.models import SuggestionKind

USES: dict[SuggestionKind, Use] = {
    SuggestionKind.LEAKS: LEAKS,
    SuggestionKind.REWRITE: REWRITE,
    SuggestionKind.ISSUE: ISSUE,
    SuggestionKind.RECIPE: RECIPE,
}
