from copy import deepcopy
from dataclasses import fields
from typing import Any

from django import forms
from django.http import QueryDict

from curation.actions.named_rows import listed_ids
from curation.actions.releases.creation import check_name
from curation.actions.releases.draws import read_quota
from curation.errors import Refused
from curation.exports.publication import LONGEST_CANARY, LONGEST_TEXT, Publication, read_canary, read_text
from curation.forms.fields import ParsedField
from curation.forms.files import UploadField
from curation.forms.filters import RowFilter
from curation.models.releases import Plan, Release
from curation.models.reviews import RATINGS
from curation.sources.id_lists import read_ids
from curation.sources.selection import MOST_ROWS, repo_patterns


def _ids(text: str) -> tuple[str, ...]:
    try:
        return listed_ids(read_ids(text)) if text else ()
    except Refused as refusal:
        raise ValueError(str(refusal)) from None


class PlanForm(forms.Form):
    ids = ParsedField(
        _ids,
        label="Only these rows",
        required=False,
        widget=forms.Textarea({"rows": 3, "spellcheck": "false"}),
        help_text="Ids or upstream ids, one on each line.",
    )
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
    min_rating = forms.IntegerField(
        label="Least rating",
        required=False,
        min_value=1,
        max_value=RATINGS[-1],
        help_text=f"From 1 to {RATINGS[-1]}, for clarity and fairness. Rows that nobody rated stay out too.",
    )
    limit_per_repo = forms.IntegerField(
        label="Most from one repository", required=False, min_value=1, max_value=MOST_ROWS
    )
    quota = ParsedField(
        read_quota,
        label="Quota for each language",
        required=False,
        max_length=200,
        help_text="Such as python=550, go=250. JavaScript's covers TypeScript, unless that has its own.",
    )
    seed = forms.IntegerField(
        label="Seed of the draws",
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
    chosen["ids"] = "\n".join(release.plan.ids)
    chosen["quota"] = ", ".join(f"{language}={rows}" for language, rows in release.plan.quota)
    chosen |= {name: value for name, value in vars(release.publication).items() if value}
    given = QueryDict(mutable=True)
    for name, value in chosen.items():
        if value != "":
            given.setlist(name, list(value) if isinstance(value, tuple) else [str(value)])
    return given
