from typing import Any

from django import forms

from curation.forms.fields import ParsedField
from curation.forms.files import UploadField, UploadInput
from curation.models.rows import language_choices
from curation.recipes.changes import BadRecipe, checked, read_toml
from curation.recipes.file import MOST_BYTES, RecipeEntry, read_recipes
from curation.sources.checks import check_repo
from grading.core.task import Language


def _day(label: str) -> forms.DateField:
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    return forms.DateField(label=label, required=False, input_formats=["%Y-%m-%d"], widget=widget)


class RecipeForm(forms.Form):
    repo = ParsedField(check_repo, label="Repository", widget=forms.TextInput({"placeholder": "owner/name"}))
    language = forms.ChoiceField(choices=language_choices)
    first_day = _day("Commits from")
    last_day = _day("Until")
    changes = forms.CharField(
        label="Changes, as TOML",
        required=False,
        strip=False,
        max_length=100_000,
        widget=forms.Textarea({"rows": 12, "spellcheck": "false", "autocapitalize": "off"}),
        help_text="A field replaces what the rules propose; one under [add] extends it. "
        "Whatever you leave out is still worked out for each row.",
    )
    seen = forms.CharField(required=False, widget=forms.HiddenInput({"data-typed": True}))

    def clean(self) -> None:
        data = self.cleaned_data
        if data.get("first_day") and data.get("last_day") and data["first_day"] > data["last_day"]:
            self.add_error("last_day", "This is before the first day.")
        if "language" in data and "changes" in data:
            try:
                data["changes"] = checked(Language(data["language"]), read_toml(data["changes"]))
            except BadRecipe as error:
                self.add_error("changes", str(error))

    def entry(self) -> RecipeEntry:
        data = self.cleaned_data
        language = Language(data["language"])
        return RecipeEntry(
            data["repo"], language, data["first_day"], data["last_day"], changes=data["changes"]
        )


class LoadForm(forms.Form):
    file = UploadField(label="Recipes file", widget=UploadInput({"accept": ".toml"}))

    def clean_file(self) -> Any:
        try:
            return read_recipes(self.cleaned_data["file"].read(MOST_BYTES + 1))
        except BadRecipe as error:
            raise forms.ValidationError(f"Nothing was loaded. {error}") from error
