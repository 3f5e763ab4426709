import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone

from curation.models.fields import PackedField


class SentForm(models.Model):
    """One sending of a form and its result. The form's id and values are here only as keyed digests."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    id_digest = models.CharField(max_length=64)
    values_digest = models.CharField(max_length=64)
    # The web server that took it, by which one that died is told from one that is slow.
    host = models.CharField(max_length=255)
    pid = models.PositiveIntegerField()
    process_started = models.FloatField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    finished_at = models.DateTimeField(null=True)
    # Where the reply led. Empty if it was a page of its own.
    location = models.TextField(blank=True)
    # The level and text of each.
    messages: PackedField[list[tuple[int, str]]] = PackedField(of=list[tuple[int, str]], default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "id_digest", "values_digest"], name="form_counts_once")
        ]

    def __str__(self) -> str:
        return f"Form sent at {self.created_at}"
