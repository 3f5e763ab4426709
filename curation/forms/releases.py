from copy import deepcopy
from dataclasses import fields
from typing import Any

from django import forms
from django.http import QueryDict

from curation.actions.releases.creation import check_name
from curation.errors import Refused
from curation.exports.publication import LONGEST_CANARY, LONGEST_TEXT, Publication, read_canary, read_text
from curation.forms.fields import ParsedField
from curation.forms.files import UploadField
from curation.forms.filters import RowFilter
from curation.models.releases import Plan, Release
from curation.sources.selection import MOST_ROWS, repo_patterns


class PlanForm(forms.Form):
    language = deepcopy(RowFilter.base_fields["language"])
    source = deepcopy(RowFilter.base_fields["source"])
    leak = deepcopy(RowFilter.base_fields["leak"])
    batch = deepcopy(RowFilter.base_fields["batch"])
    batch.help_text = "A batch's number, from the Imports page."
    repo = ParsedField(
        repo_patterns,
        label="Repositories",
        required=False,
        max_length=2000,
        help_text="Such as pallets/flask, tokio-rs/*",
    )
    read_only = forms.BooleanField(label="Only rows that a person read", required=False)
    permissive_only = forms.BooleanField(label="Only permissive licences", required=False)
    without_exposed = forms.BooleanField(label="No row whose fix another shows", required=False)
    without_trained = forms.BooleanField(label="No row from fine-tuning chats", required=False)
    min_strength = forms.IntegerField(
        label="Least test strength, in percent",
        required=False,
        min_value=1,
        max_value=100,
        help_text="The share of planted bugs caught. Rows that were not measured stay out too.",
    )
    limit_per_repo = forms.IntegerField(
        label="Most from one repository", required=False, min_value=1, max_value=MOST_ROWS
    )
    seed = forms.IntegerField(
        label="Seed of that draw",
        required=False,
        min_value=0,
        max_value=MOST_ROWS,
        widget=forms.NumberInput({"placeholder": Plan.seed}),
    )

    def plan(self) -> Plan:
        given: dict[str, Any] = self.cleaned_data | {"language": tuple(self.cleaned_data["language"])}
        return Plan(**{each.name: given[each.name] for each in fields(Plan) if given[each.name] is not None})


class ReleaseForm(PlanForm):
    name = forms.CharField(required=False, help_text="Such as v1.0. The card and the manifest state it.")
    against = UploadField(
        label="Evaluation set",
        required=False,
        help_text="Rows that share a repository, id, issue or patch with this file are left out as well.",
    )
    publish_gold = forms.BooleanField(label="Publish gold, so that anyone can grade", required=False)
    description = ParsedField(
        read_text,
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text=f"Plain text for the head of the card, up to {LONGEST_TEXT:,} characters.",
    )
    citation = ParsedField(
        read_text,
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text=f"Such as a BibTeX entry, up to {LONGEST_TEXT:,} characters.",
    )
    canary = ParsedField(
        read_canary,
        label="Canary string",
        required=False,
        help_text=f"A unique line of up to {LONGEST_CANARY} characters, for training sets to filter by.",
    )

    def publication(self) -> Publication:
        return Publication(**{each.name: self.cleaned_data[each.name] for each in fields(Publication)})

    @property
    def has_publication(self) -> bool:
        return any(each.name in self.changed_data for each in fields(Publication))

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        try:
            check_name(name)
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return name


def choices_of(release: Release) -> QueryDict:
    """The form as it was sent for this release. Of its evaluation set, only the name is left."""
    chosen = {name: value for name, value in vars(release.plan).items() if value != getattr(Plan, name)}
    chosen |= {"repo": ", ".join(release.plan.repo), "name": release.name, "against_chosen": release.against}
    chosen |= {name: value for name, value in vars(release.publication).items() if value}
    given = QueryDict(mutable=True)
    for name, value in chosen.items():
        if value != "":
            given.setlist(name, list(value) if isinstance(value, tuple) else [str(value)])
    return given
