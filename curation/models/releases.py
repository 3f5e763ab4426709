from dataclasses import dataclass, field

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.template.defaultfilters import pluralize
from django.urls import reverse

from curation.exports.publication import Publication
from curation.models.fields import PackedField
from curation.models.reviews import RATINGS
from grading.core.task import Language
from grading.languages.registry import family_of
from grading.release.row import ReleasedRow


@dataclass(frozen=True)
class LanguageQuota:
    languages: tuple[Language, ...]
    rows: int

    @property
    def label(self) -> str:
        return " and ".join(each.label for each in self.languages)


@dataclass(frozen=True)
class Plan:
    """Which approved rows a release asks for. An empty filter lets all through."""

    language: tuple[str, ...] = ()
    source: str = ""
    leak: str = ""
    # As owner/name, with * for any text.
    repo: tuple[str, ...] = ()
    batch: int | None = None
    read_only: bool = False
    permissive_only: bool = False
    limit_per_repo: int | None = None
    seed: int = 42
    # As a percentage of planted bugs caught.
    min_strength: int | None = None
    without_exposed: bool = False
    without_trained: bool = False
    # Our own ids, as `listed_ids` gives them.
    ids: tuple[str, ...] = ()
    # For clarity and fairness alike.
    min_rating: int | None = None
    # Languages and their numbers of rows, as `read_quota` gives them.
    quota: tuple[tuple[str, int], ...] = ()

    @property
    def quotas(self) -> list[LanguageQuota]:
        """As with the goals, JavaScript's covers TypeScript, unless that has its own."""
        given = {Language(name): rows for name, rows in self.quota}
        quotas = []
        for language, rows in given.items():
            first, *others = family_of(language)
            covered = [each for each in others if language == first and each not in given]
            quotas.append(LanguageQuota((language, *covered), rows))
        return quotas

    def __str__(self) -> str:
        quotas = ", ".join(f"{each.rows:,} in {each.label}" for each in self.quotas)
        parts = (
            self.ids and f"a list of {len(self.ids):,} id{pluralize(self.ids)}",
            ", ".join(Language(each).label for each in self.language),
            self.source,
            self.leak and f"screened as {self.leak}",
            ", ".join(self.repo),
            self.batch and f"from import {self.batch}",
            self.read_only and "read by a person",
            self.permissive_only and "permissive licences only",
            self.min_strength and f"tests that catch at least {self.min_strength}% of planted bugs",
            self.min_rating and f"rated, and never below {self.min_rating} of {RATINGS[-1]}",
            self.without_trained and "none that went into fine-tuning chats",
            self.without_exposed and "none whose fix another row shows",
            self.limit_per_repo and f"at most {self.limit_per_repo:,} a repository, with seed {self.seed}",
            quotas and f"at most {quotas}, spread over repositories with seed {self.seed}",
        )
        return "; ".join(str(part) for part in parts if part)


class Hold(models.TextChoices):
    """What keeps an approved row, or one that was listed by id, out of a release."""

    UNAPPROVED = "unapproved", "Listed, but not approved"
    FILTERED = "filtered", "Listed, but filtered out"
    STALE = "stale", "Stale verification"
    DISPUTED = "disputed", "Open disagreement"
    LEAK = "leak", "Unanswered leak"
    OPINION = "opinion", "Awaits a second opinion"
    LICENCE = "licence", "Licence not allowed"
    UNMEASURED = "unmeasured", "Test strength not known"
    WEAK = "weak", "Tests too weak"
    UNRATED = "unrated", "Not rated"
    LOW_RATING = "low_rating", "Rated too low"
    OVERLAP = "overlap", "Overlaps the evaluation set"
    TRAINED = "trained", "In fine-tuning chats"
    EXPOSED = "exposed", "One row shows another's fix"
    CAP = "cap", "Over its repository's cap"
    QUOTA = "quota", "Over its language's quota"


@dataclass(frozen=True)
class LeftOut:
    id: str
    repo: str
    hold: Hold
    sentence: str


@dataclass(frozen=True)
class LicenceWarning:
    """About rows that go in all the same."""

    repo: str
    sentence: str
    rows: int

    def __str__(self) -> str:
        return f"{self.repo} goes in with a warning. {self.sentence}"


@dataclass(frozen=True)
class StoredFile:
    size: int
    sha256: str


@dataclass(frozen=True)
class Contents:
    # By path within the release's folder.
    files: dict[str, StoredFile] = field(default_factory=dict)
    left_out: tuple[LeftOut, ...] = ()
    warnings: tuple[LicenceWarning, ...] = ()
    # What the overlap check had to compare, in words. Empty if there was no check.
    overlap: str = ""
    # Why each row of an earlier release was not among those asked for, by id. The rest are in `left_out`.
    absent: dict[str, str] = field(default_factory=dict)
    # The rows that went in though they are exposed or were trained on.
    cautions: tuple[LeftOut, ...] = ()
    # A sentence for each quota that was not filled.
    shortfalls: tuple[str, ...] = ()


class ReleaseQuerySet(models.QuerySet["Release"]):
    def ready(self) -> "ReleaseQuerySet":
        return self.filter(finished_at__isnull=False, error="")


class Release(models.Model):
    """Approved rows as they were at one moment. The database holds the files themselves, as Pieces."""

    # May be empty, so that exporting the same rows twice can give the same bytes.
    name = models.CharField(max_length=64, blank=True, default="")
    plan: PackedField[Plan] = PackedField(of=Plan, default=Plan)
    publication: PackedField[Publication] = PackedField(of=Publication, default=Publication)
    # The name of the evaluation set that rows must not overlap, if any.
    against = models.CharField(max_length=255, blank=True, default="")
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)
    row_count = models.PositiveIntegerField(default=0)
    contents: PackedField[Contents] = PackedField(of=Contents, default=Contents)
    error = models.TextField(blank=True)

    objects = ReleaseQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["name"], condition=Q(error="") & ~Q(name=""), name="one_release_per_name"
            )
        ]

    def __str__(self) -> str:
        return self.name or f"Release {self.id}"

    def get_absolute_url(self) -> str:
        return reverse("release", args=[self.pk])

    @property
    def ready(self) -> bool:
        return self.finished_at is not None and not self.error


class FrozenRowManager(models.Manager["FrozenRow"]):
    def get_queryset(self) -> models.QuerySet["FrozenRow"]:
        return super().get_queryset().defer("released")


class FrozenRow(models.Model):
    """A row of a release. It does not point at the Row, which may change or go."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="rows")
    row_id = models.CharField(max_length=64, db_index=True)
    upstream_id = models.CharField(max_length=200)
    language = models.CharField(max_length=16)
    source = models.CharField(max_length=16)
    repo = models.CharField(max_length=200)
    # Fetched only when it is read.
    released: PackedField[ReleasedRow] = PackedField(of=ReleasedRow)

    objects = FrozenRowManager()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["release", "row_id"], name="one_row_per_release")]

    def __str__(self) -> str:
        return self.row_id
