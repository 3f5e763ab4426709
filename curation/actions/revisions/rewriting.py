"""Whose words an edited issue holds: its source's, its editor's or a model's."""

import re

from curation.models import Revision, Suggestion, SuggestionKind
from curation.models.suggestions import SuggestionQuerySet
from curation.screening.issue import REDACTION
from curation.sources.candidate import TextKind
from curation.suggesting.issues import SuggestedIssue

_WORD = re.compile(r"\w+")
# Three words in a row may be anyone's. This many such phrases, or half of them, come from the suggestion.
_BORROWED_PHRASES = 5


def suggested_texts() -> SuggestionQuerySet:
    """The suggestions whose result is an issue's text."""
    kinds = SuggestionKind.REWRITE, SuggestionKind.ISSUE
    return Suggestion.objects.filter(kind__in=kinds, status=Suggestion.Status.DONE)


def credit_edit(revision: Revision, old: str) -> None:
    """It goes by the words, so a suggestion is credited however it came into the editor."""
    new = revision.issue_text
    for suggestion in suggested_texts().filter(row=revision.row).reverse():
        if _borrows(old, new, suggested := suggestion.result_as(SuggestedIssue).text):
            credit_model(revision, suggestion)
            old = suggested
            break
    revision.text_kind = kind_after_edit(TextKind(revision.text_kind), old, new)


def credit_model(revision: Revision, suggestion: Suggestion) -> None:
    """A model's text is never a user's report."""
    is_new = suggestion.kind == SuggestionKind.ISSUE or revision.text_kind == TextKind.GENERATED
    revision.text_kind = TextKind.GENERATED if is_new else TextKind.REWRITTEN
    revision.issue_model = suggestion.model_name


def kind_after_edit(kind: TextKind, old: str, new: str) -> TextKind:
    """A text that was only cut or redacted holds no word of its editor's."""
    if kind not in (TextKind.COMMIT_MESSAGE, TextKind.GENERATED):
        return kind
    left = (word[0] for word in _WORD.finditer(old))
    only_cut = all(word in left for word in _WORD.findall(new.replace(REDACTION, " ")))
    return kind if only_cut else TextKind.REWRITTEN


def _borrows(old: str, new: str, suggested: str) -> bool:
    if new.split() == suggested.split():
        return True
    known = set(_WORD.findall(old))
    models_own = {phrase for phrase in _phrases(suggested) if not known.issuperset(phrase)}
    kept = len(models_own & _phrases(new))
    return kept > 0 and kept >= min(_BORROWED_PHRASES, len(models_own) / 2)


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = _WORD.findall(text)
    return set(zip(words, words[1:], words[2:], strict=False))
