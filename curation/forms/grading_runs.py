from importlib.util import find_spec
from typing import Any

from django import forms
from django.utils.text import capfirst

from curation.forms.files import UploadField
from curation.models import GradingRun, Release
from curation.models.grading_runs import LONGEST_NAME, MOST_SAMPLES, UNSTATED
from curation.predicting.agent.library import NAME
from curation.predicting.parameters import read_model_name, read_parameter
from curation.predicting.prompter import BM25, SLICE, PromptOptions
from curation.predicting.settings import AgentLimits, Settings
from grading.evaluation.cutoff import read_cutoff

MOST_ATTEMPTS = 1_000_000


def _choice(yes: str, no: str) -> forms.Select:
    return forms.Select(choices=[("", UNSTATED), ("False", no), ("True", yes)])


class RunForm(forms.ModelForm):  # type: ignore[type-arg]
    release = forms.ModelChoiceField(Release.objects.ready(), empty_label=None)
    training_cutoff = forms.CharField(
        label="Training cut-off", required=False, help_text="Such as 2025-03 or 2025-03-31."
    )

    class Meta:
        model = GradingRun
        fields = ["release", "model_name", "training_cutoff"]

    def clean_training_cutoff(self) -> str:
        given = self.cleaned_data["training_cutoff"]
        try:
            return read_cutoff(given) if given else ""
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class PredictionsForm(RunForm):
    file = UploadField(
        label="Predictions", help_text="In SWE-bench's or Multi-SWE-bench's format, by our ids or upstream's."
    )
    model_name = forms.CharField(
        label="Model",
        required=False,
        max_length=LONGEST_NAME,
        help_text="Left empty, it is read from the file. If that holds several, name one.",
    )
    agent = forms.CharField(
        required=False, max_length=LONGEST_NAME, help_text="The scaffold and its version."
    )
    attempts = forms.IntegerField(
        required=False, min_value=1, max_value=MOST_ATTEMPTS, help_text="How many tries went into one answer."
    )
    network = forms.NullBooleanField(
        required=False, widget=_choice("Allowed", "Off"), help_text="Could it reach the internet?"
    )
    visible_tests = forms.NullBooleanField(
        label="Tests",
        required=False,
        widget=_choice("Visible", "Hidden"),
        help_text="Could it read the tests that grade it?",
    )

    class Meta(RunForm.Meta):
        fields = [*RunForm.Meta.fields, "agent", "attempts", "network", "visible_tests"]


class ReportForm(PredictionsForm):
    report_file = UploadField(label="Report", help_text="The file that “patchbench grade --report” wrote.")
    file = UploadField(
        label="Predictions", required=False, help_text="The file that it graded, to read each answer here."
    )
    model_name = forms.CharField(
        label="Model", required=False, max_length=LONGEST_NAME, help_text="Left empty, it is the report's."
    )


class ModelRunForm(RunForm):
    model_name = forms.CharField(label="Model", max_length=LONGEST_NAME, help_text="As the server knows it.")
    samples = forms.IntegerField(
        initial=1,
        min_value=1,
        max_value=MOST_SAMPLES,
        help_text="Answers for each row, each asked for apart.",
    )
    context = forms.ChoiceField(
        choices=[(SLICE, "The release's slice"), (BM25, "Whole files, found by BM25")],
        help_text="The code that the prompt shows.",
    )
    hide_tests = forms.BooleanField(label="Leave the tests out of the prompt", required=False)
    parameters = forms.CharField(
        label="Request parameters",
        required=False,
        max_length=10_000,
        widget=forms.Textarea({"rows": 3, "spellcheck": "false"}),
        help_text="One on each line, such as temperature=0 or max_tokens=4096. The results show them.",
    )

    # Not `agent`, which is the run's own field and holds the version too.
    scaffold = forms.ChoiceField(
        label="Agent",
        required=False,
        choices=[("", "None: one request for each answer"), (NAME, NAME)],
        help_text="An agent finds the code by itself, and can read and run the tests.",
    )

    def __init__(self, **given: Any) -> None:
        super().__init__(**given)
        if not find_spec("minisweagent"):
            self.fields["scaffold"].disabled = True
            self.fields["scaffold"].help_text = f"To run {NAME}, install PatchBench with its “agent” extra."

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("scaffold") and (given.get("hide_tests") or given.get("context") == BM25):
            self.add_error(
                "scaffold", "An agent has the whole checkout, so neither BM25 nor hidden tests apply."
            )

    def clean_model_name(self) -> str:
        try:
            return read_model_name(self.cleaned_data["model_name"])
        except ValueError as error:
            raise forms.ValidationError(f"{capfirst(str(error))}.") from None

    def clean_parameters(self) -> dict[str, object]:
        lines = filter(None, map(str.strip, self.cleaned_data["parameters"].splitlines()))
        try:
            return dict(map(read_parameter, lines))
        except ValueError as error:
            raise forms.ValidationError(f"This cannot be sent: {error}.") from None

    def settings(self) -> Settings:
        given = self.cleaned_data
        limits = AgentLimits() if given["scaffold"] else None
        options = PromptOptions(given["hide_tests"], given["context"])
        return Settings(given["model_name"], options, given["samples"], given["parameters"], limits)
