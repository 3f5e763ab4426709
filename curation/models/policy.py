from django.core.validators import MaxValueValidator
from django.db import models


def default_targets() -> dict[str, int]:
    """Approved rows wanted. JavaScript's number covers TypeScript too."""
    return {"python": 550, "rust": 300, "java": 300, "go": 250, "javascript": 400}


class Policy(models.Model):
    """The one record of what admins have set."""

    first_clean = models.PositiveIntegerField(default=50)
    sample_percent = models.PositiveSmallIntegerField(default=20, validators=[MaxValueValidator(100)])
    sample_seed = models.PositiveIntegerField(default=1)
    second_percent = models.PositiveSmallIntegerField(default=10, validators=[MaxValueValidator(100)])
    # The highest upper bound on the leak rate of unread rows that passes without a warning.
    leak_limit_percent = models.PositiveSmallIntegerField(default=5, validators=[MaxValueValidator(100)])
    targets = models.JSONField(default=default_targets)
    # Markdown. Empty for the guidelines that PatchBench ships.
    guidelines = models.TextField(blank=True)
    # All that the helping model may ever be sent and reply, including what is spent.
    token_budget = models.PositiveBigIntegerField(default=1_000_000)
    # The kinds of suggestion that are asked for as rows are verified.
    ask_automatically = models.JSONField(default=list, blank=True)

    def __str__(self) -> str:
        return f"the first {self.first_clean} clean rows of each language, then {self.sample_percent}%"

    @classmethod
    def current(cls) -> "Policy":
        return cls.objects.filter(pk=1).first() or cls(pk=1)
