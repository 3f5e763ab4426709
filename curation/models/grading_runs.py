import json
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse

from curation.models.fields import PackedField
from curation.models.releases import Release
from grading.evaluation.outcomes import Grade
from grading.evaluation.report import Conditions

LONGEST_NAME = 200
MOST_SAMPLES = 100
UNSTATED = "Not stated"
_LIMITS = ("bm25_characters", "step_limit", "time_limit", "command_timeout")


@dataclass(frozen=True)
class Prompting:
    """How the model was asked, as each line that `predict` writes records it."""

    prompt_version: int
    settings: dict[str, Any]

    def __str__(self) -> str:
        """It names all that other conditions do not, since runs count as alike if these words are."""
        limits = {name: self.settings[name] for name in _LIMITS if name in self.settings}
        given = [*limits.items(), *sorted(self.settings.get("parameters", {}).items())]
        parts = [f"{name}={json.dumps(value)}" for name, value in given]
        return ", ".join([f"Version {self.prompt_version}", self.settings.get("context", "agent"), *parts])


@dataclass(frozen=True)
class UploadedReport:
    """What a report that was graded elsewhere says of itself."""

    file_name: str
    harness_version: str
    test_timeout: int | None = None
    tokens: dict[str, int] | None = None


@dataclass(frozen=True)
class Exchange:
    """What passed between the model and whoever asked it, as far as that is known."""

    # Both are lists of {role, content}.
    prompt: list[dict[str, str]] = field(default_factory=list)
    trajectory: list[dict[str, str]] = field(default_factory=list)
    # For our own runs: the line that `predict` would have written, less the answer and the trajectory.
    line: dict[str, Any] = field(default_factory=dict)


def one_sample() -> list[int]:
    return [0]


class GradingRun(models.Model):
    """One model's predictions for one release, and the conditions under which it made them."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="grading_runs")
    model_name = models.CharField(max_length=LONGEST_NAME)
    # Of the predictions. Empty if our workers ask the model, or a report came without them.
    file_name = models.TextField()
    sample_numbers: PackedField[list[int]] = PackedField(of=list[int], default=one_sample)
    # Our workers ask the model, so nothing about it is taken on anyone's word but the training cut-off.
    asked_here = models.BooleanField(default=False)
    # What the server said, if it would have refused every further request too.
    why_stopped = models.TextField(blank=True, default="")
    prompting: PackedField[Prompting | None] = PackedField(of=Prompting, null=True)
    # None if our workers grade it.
    report: PackedField[UploadedReport | None] = PackedField(of=UploadedReport, null=True)
    # The file's ids that name no row of the release.
    unknown_ids: PackedField[list[str]] = PackedField(of=list[str], default=list)

    # Empty or None where the uploader did not say.
    agent = models.CharField(max_length=LONGEST_NAME, blank=True)
    attempts = models.PositiveIntegerField(null=True, blank=True)
    network = models.BooleanField(null=True, blank=True)
    visible_tests = models.BooleanField(null=True, blank=True)
    training_cutoff = models.CharField(max_length=10, blank=True)
    # By id, if it states a cut-off. They are copied here because a frozen row is slow to unpack.
    row_dates: PackedField[dict[str, str]] = PackedField(of=dict[str, str], default=dict)

    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.model_name} (run {self.id})"

    def get_absolute_url(self) -> str:
        return reverse("grading_run", args=[self.pk])

    @property
    def conditions(self) -> Conditions:
        return Conditions(
            self.agent or None, self.attempts, self.network, self.visible_tests, self.training_cutoff or None
        )

    @property
    def has_answers(self) -> bool:
        return self.asked_here or bool(self.file_name)

    def described(self) -> dict[str, str]:
        """Everything but the model that bears on a rate, in words."""
        return {
            "Release": str(self.release),
            "Agent": self.agent or ("None" if self.prompting else UNSTATED),
            "Attempts": str(self.attempts or UNSTATED),
            "Network": {True: "Allowed", False: "Off", None: UNSTATED}[self.network],
            "Tests": {True: "Visible", False: "Hidden", None: UNSTATED}[self.visible_tests],
            "Training cut-off": self.training_cutoff or UNSTATED,
            "Prompt": str(self.prompting or UNSTATED),
        }


class Prediction(models.Model):
    """A model's answer for one row of a release."""

    run = models.ForeignKey(GradingRun, models.CASCADE, related_name="predictions")
    # As the release has it. No foreign key, because a release outlives its rows.
    row_id = models.CharField(max_length=64)
    # As the file has it: ours or upstream's.
    given_id = models.TextField()
    sample = models.PositiveBigIntegerField(default=0)
    answer: PackedField[str] = PackedField(of=str, default="")
    # The model has yet to answer, so `answer` is not an empty answer and must not be graded.
    unanswered = models.BooleanField(default=False)
    exchange: PackedField[Exchange] = PackedField(of=Exchange, default=Exchange)
    prompt_tokens = models.PositiveBigIntegerField(null=True)
    completion_tokens = models.PositiveBigIntegerField(null=True)
    # Both are empty until it has been graded.
    outcome = models.CharField(max_length=16, blank=True)
    grade: PackedField[Grade | None] = PackedField(of=Grade, null=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["run", "row_id", "sample"], name="one_prediction_per_sample")
        ]

    def __str__(self) -> str:
        return f"Prediction for {self.row_id}"

    def get_absolute_url(self) -> str:
        return reverse("prediction", args=[self.pk])
