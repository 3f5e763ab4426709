from django.conf import settings
from django.db import models
from django.db.models.functions import Coalesce

from curation.discovery.funnel import Funnel
from curation.discovery.options import Injection, Mining
from curation.models.fields import PackedField
from curation.sources.candidate import BadRow, Repeat
from curation.sources.selection import Selection


class BatchQuerySet(models.QuerySet["Batch"]):
    def searches(self) -> "BatchQuerySet":
        return self.filter(funnel__isnull=False)

    def listed(self) -> "BatchQuerySet":
        """With the number of `pending` rows, and without the long lists."""
        # Counted apart, or the rows would be grouped by every column of their batch.
        counted = self.model.objects.filter(pk=models.OuterRef("pk"), rows__state="pending").order_by()
        pending = Coalesce(models.Subquery(counted.values("pk").annotate(n=models.Count("*")).values("n")), 0)
        batches = self.defer("bad_rows", "repeated_rows").order_by("-id")
        return batches.annotate(pending=pending)  # type: ignore[no-redef]


class Batch(models.Model):
    """One file's import, or one search of a repository for new rows."""

    name = models.CharField(max_length=255)
    # These two override what would be inferred for each row.
    origin = models.CharField(max_length=100, blank=True)
    language = models.CharField(max_length=16, blank=True, default="")
    # As given, or else as detected. Empty for a file that is not text.
    encoding = models.CharField(max_length=32, blank=True, default="")
    selection: PackedField[Selection] = PackedField(of=Selection, default=Selection)
    dry_run = models.BooleanField(default=False)
    # Set for the demo alone: its repositories are our own code, kept in the home folder.
    demo = models.BooleanField(default=False)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    # The rows in an uploaded file, good or bad. None until they have been counted.
    total = models.PositiveIntegerField(null=True)
    added = models.PositiveIntegerField(default=0)
    repeats = models.PositiveIntegerField(default=0)
    refused = models.PositiveIntegerField(default=0)
    # By the selection's filters and limits.
    left_out = models.PositiveIntegerField(default=0)
    limit_reached = models.BooleanField(default=False)
    repeated_rows: PackedField[tuple[Repeat, ...]] = PackedField(of=tuple[Repeat, ...], default=tuple)
    bad_rows: PackedField[tuple[BadRow, ...]] = PackedField(of=tuple[BadRow, ...], default=tuple)
    # Why reading or searching stopped before the end.
    error = models.TextField(blank=True)

    # A search has one of these two, and a funnel.
    mining: PackedField[Mining | None] = PackedField(of=Mining, null=True)
    injection: PackedField[Injection | None] = PackedField(of=Injection, null=True)
    funnel: PackedField[Funnel | None] = PackedField(of=Funnel, null=True)

    paused = models.BooleanField(default=False)
    # The rows of the highest are verified first.
    priority = models.PositiveIntegerField(default=0)
    # How many rows withdrawing removed. None unless the batch was withdrawn.
    withdrawn = models.PositiveIntegerField(null=True)

    objects = BatchQuerySet.as_manager()
    # Set by `listed`.
    pending: int

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @property
    def search(self) -> Mining | Injection | None:
        return self.mining or self.injection

    @property
    def rows_read(self) -> int:
        return self.added + self.repeats + self.refused + self.left_out

    @property
    def steering(self) -> str:
        if self.paused:
            return "paused"
        if self.withdrawn is not None:
            return "withdrawn"
        return "prioritised" if self.priority and self.pending else ""
