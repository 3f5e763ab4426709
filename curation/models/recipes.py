from django.conf import settings
from django.db import models
from django.urls import reverse

from curation.models.fields import PackedField
from curation.models.jobs import Job
from curation.models.rows import language_choices
from curation.recipes.file import LONGEST_MODEL
from grading.core.recipes import Attempt, SavedRecipe, Settings
from grading.languages.registry import family_of


class RecipeQuerySet(models.QuerySet["Recipe"]):
    def of(self, repo: str, language: str) -> "RecipeQuerySet":
        """The most recently changed come first."""
        return self.filter(repo__iexact=repo, language__in=family_of(language)).order_by("-updated_at")


class Recipe(models.Model):
    """Changes to what the rules propose, for one repository's commits of a period."""

    repo = models.CharField(max_length=200)
    language = models.CharField(max_length=16, choices=language_choices)
    first_day = models.DateField(null=True)
    last_day = models.DateField(null=True)
    changes: PackedField[Settings] = PackedField(of=Settings, default=dict)
    # It worked for a row. Otherwise an admin wrote it.
    learned = models.BooleanField(default=False)
    # The model that suggested it, if one did. Such a recipe is learned too.
    model = models.CharField(max_length=LONGEST_MODEL, blank=True, default="")
    # None for workers and the command line.
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    updated_at = models.DateTimeField(auto_now=True)

    objects = RecipeQuerySet.as_manager()

    class Meta:
        ordering = ["repo", "language", "learned", "first_day", "id"]

    def __str__(self) -> str:
        return f"{self.repo} ({self.get_language_display()}, {self.period})"

    def get_absolute_url(self) -> str:
        return reverse("recipe", args=[self.pk])

    @property
    def period(self) -> str:
        first, last = self.first_day, self.last_day
        if first and last:
            return f"commits of {first}" if first == last else f"commits from {first} to {last}"
        return f"commits from {first}" if first else f"commits until {last}" if last else "all commits"

    @property
    def stamp(self) -> str:
        """Tells an editor that the recipe has changed since it was opened."""
        return self.updated_at.isoformat() if self.pk else ""

    @property
    def saved(self) -> SavedRecipe:
        return SavedRecipe(self.changes, self.first_day, self.last_day, self.learned, self.pk, self.model)


class TriedRecipe(models.Model):
    """The recipe behind a job's outcome or, if the job did not get that far, the last that it tried."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="tried")
    # The attempt's own, where a query can reach it.
    day = models.DateField()
    attempt: PackedField[Attempt] = PackedField(of=Attempt)

    def __str__(self) -> str:
        return f"Recipe of job {self.job_id}"
