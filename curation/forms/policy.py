from typing import Any

from django import forms
from django.forms import model_to_dict

from curation.actions.suggestions.registry import USES
from curation.guidelines import DEFAULT_GUIDELINES
from curation.models import Policy
from curation.suggesting.helper import why_off
from grading.languages.registry import family_labels

TARGET = "target_"
MOST_ROWS = 1_000_000
MOST_TOKENS = 10**12


def _number(label: str, highest: int, help_text: str = "") -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=0, max_value=highest, help_text=help_text)


class PolicyForm(forms.Form):
    first_clean = _number("First clean rows of each language", MOST_ROWS, "People read all of these.")
    sample_percent = _number(
        "Percentage of the later ones", 100, "The rest are approved unread. At 100, people see every row."
    )
    second_percent = _number(
        "Percentage reviewed twice", 100, "By another person, who cannot see the first decision."
    )
    leak_limit_percent = _number(
        "Leak limit, in percent", 100, "Quality warns when a language's unread rows may leak more often."
    )
    token_budget = _number(
        "Budget, in tokens", MOST_TOKENS, "For all time, so it includes what is spent. At 0, nothing is sent."
    )
    ask_automatically = forms.MultipleChoiceField(
        label="Ask automatically, as rows are verified",
        choices=lambda: [(kind, use.automatic_label) for kind, use in USES.items() if use.automatic_label],
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    guidelines = forms.CharField(
        label="Text of the guidelines",
        required=False,
        max_length=50_000,
        widget=forms.Textarea({"rows": 14}),
        help_text="Markdown, shown beside every row. Empty the box to get PatchBench's own back.",
    )

    def __init__(self, data: Any, policy: Policy) -> None:
        initial = model_to_dict(policy) | {"guidelines": policy.guidelines or DEFAULT_GUIDELINES}
        super().__init__(data, initial=initial)
        if why_off():
            del self.fields["token_budget"], self.fields["ask_automatically"]
        for language, label in family_labels().items():
            self.fields[TARGET + language] = _number(label, MOST_ROWS)
            self.fields[TARGET + language].initial = policy.targets.get(language, 0)
        for field in self.fields.values():
            # So that saving an old tab does not undo what another admin has changed since.
            field.show_hidden_initial = True

    def targets(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith(TARGET)]

    def automatic_as_shown(self) -> str:
        """Django adds this only to a field that is rendered whole."""
        return self["ask_automatically"].as_hidden(only_initial=True)

    def clean_guidelines(self) -> str:
        text: str = self.cleaned_data["guidelines"].replace("\r\n", "\n")
        return "" if text == DEFAULT_GUIDELINES.strip() else text

    def changes(self) -> dict[str, Any]:
        changed = {name: self.cleaned_data[name] for name in self.changed_data}
        targets = {
            name.removeprefix(TARGET): changed.pop(name) for name in list(changed) if name.startswith(TARGET)
        }
        return changed | {"targets": targets}
