import time
from contextlib import suppress

from django import forms

from curation.forms.files import UploadField
from curation.models import GradingRun, Release
from curation.models.grading_runs import LONGEST_NAME, UNSTATED

MOST_ATTEMPTS = 1_000_000


def _choice(yes: str, no: str) -> forms.Select:
    return forms.Select(choices=[("", UNSTATED), ("False", no), ("True", yes)])


class RunForm(forms.ModelForm):  # type: ignore[type-arg]
    release = forms.ModelChoiceField(Release.objects.ready(), empty_label=None)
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
        required=False, min_value=1, max_value=MOST_ATTEMPTS, help_text="How many tries it had at each row."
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
    training_cutoff = forms.CharField(
        label="Training cut-off", required=False, help_text="Such as 2025-03 or 2025-03-31."
    )

    class Meta:
        model = GradingRun
        fields = ["release", "model_name", "agent", "attempts", "network", "visible_tests", "training_cutoff"]

    def clean_training_cutoff(self) -> str:
        if not (given := self.cleaned_data["training_cutoff"]):
            return ""
        for pattern in ("%Y-%m", "%Y-%m-%d"):
            with suppress(ValueError):
                return time.strftime(pattern, time.strptime(given, pattern))
        raise forms.ValidationError("Give a month or a day, such as 2025-03 or 2025-03-31.")
