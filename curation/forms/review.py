import hashlib
import time
from typing import Any

from django import forms

from curation.actions.review.unsent_notes import BLANK_NOTE, PARTS, Ratings, Write
from curation.models import Cause, Choice
from curation.models.reviews import RATINGS
from curation.models.rows import language_choices
from curation.sources.checks import storable

# The largest whole number that a script holds exactly.
_MOST = 2**53 - 1


class TypedField(forms.CharField):
    def __init__(self, label: str) -> None:
        super().__init__(label=label, required=False, strip=False)

    def to_python(self, value: Any) -> str:
        # A browser counts a line break as one character, and sends two.
        return storable(super().to_python(value) or "").replace("\r\n", "\n")


def _rating(label: str, question: str) -> forms.TypedChoiceField:
    choices = [(score, str(score)) for score in RATINGS]
    return forms.TypedChoiceField(
        label=label, help_text=question, choices=choices, coerce=int, empty_value=None, required=False
    )


class DraftForm(forms.Form):
    """A write to a person's draft. A page without scripts names no writer, and sends its whole note."""

    reason = TypedField("Note")
    clarity = _rating("Issue clarity", "How clear is the issue? 3 is best.")
    fairness = _rating("Test fairness", "How fair are the tests? 3 is best.")
    edit_text = TypedField("Issue text")
    # Empty if there is no edit.
    edit_revision = forms.IntegerField(required=False, min_value=0, max_value=_MOST)
    edit_leaked = forms.BooleanField(required=False)
    changed = forms.MultipleChoiceField(choices=[(part, part) for part in PARTS], required=False)
    version = forms.IntegerField(required=False, min_value=0, max_value=_MOST)
    writer = forms.SlugField(required=False, max_length=32)
    number = forms.IntegerField(required=False, min_value=0, max_value=_MOST)

    @property
    def ratings(self) -> Ratings:
        return Ratings(self.cleaned_data["clarity"], self.cleaned_data["fairness"])

    @property
    def write(self) -> Write:
        given = self.cleaned_data
        typed = given | {"note": given["reason"], "edit": self._edit}
        parts = {part: typed[part] for part in (given["changed"] if given["writer"] else BLANK_NOTE)}
        version = given["version"] or 0
        # Named after its contents, a form that is sent again is recognised.
        writer = given["writer"] or hashlib.sha256(repr((version, parts)).encode()).hexdigest()[:16]
        return Write(parts, version, writer, given["number"] or 1)

    @property
    def _edit(self) -> dict[str, object] | None:
        edit = {name: self.cleaned_data[f"edit_{name}"] for name in ("text", "revision", "leaked")}
        return None if edit["revision"] is None else edit


class DecisionForm(DraftForm):
    """A button sends one field, so a cause alone means a rejection."""

    choice = forms.ChoiceField(choices=Choice.choices, required=False)
    cause = forms.ChoiceField(choices=Cause.choices, required=False)
    skip = forms.BooleanField(required=False)
    overrule = forms.BooleanField(required=False)
    # The row that the page has fetched ahead.
    upcoming = forms.SlugField(required=False)
    # What the page showed, so that a stale tab decides and overturns nothing.
    revision = forms.IntegerField()
    turns = forms.IntegerField(required=False)
    # When the page was made, and how long it then lay prefetched and unseen.
    served_at = forms.FloatField(required=False, min_value=0)
    unseen_seconds = forms.FloatField(required=False, min_value=0)

    def clean(self) -> None:
        if not any(self.cleaned_data.get(name) for name in ("choice", "cause", "skip")) and not self.errors:
            raise forms.ValidationError("Choose to accept, reject or skip the row.")

    @property
    def chosen(self) -> Choice:
        return Choice(self.cleaned_data["choice"] or Choice.REJECT)

    @property
    def seconds(self) -> float | None:
        served_at: float | None = self.cleaned_data["served_at"]
        unseen: float = self.cleaned_data["unseen_seconds"] or 0
        return None if served_at is None else max(0, time.time() - served_at - unseen)


class LanguagesForm(forms.Form):
    languages = forms.MultipleChoiceField(choices=language_choices, required=False)


class UndoForm(forms.Form):
    decision = forms.IntegerField(min_value=1, max_value=2**63 - 1)
