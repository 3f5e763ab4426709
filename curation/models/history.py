from django.conf import settings
from django.db import models

from curation.models.rows import Row


class Event(models.Model):
    """One line of history. Events are only ever added."""

    class Kind(models.TextChoices):
        IMPORTED = "imported"
        BLOCKED = "blocked"
        DROPPED = "dropped"
        VERIFIED = "verified"
        MEASURED = "measured"
        ROUTED = "routed"
        RETRIED = "retried"
        ACCEPTED = "accepted"
        REJECTED = "rejected"
        UNDONE = "undone"
        DISPUTED = "disputed"
        REVEALED = "revealed"
        EDITED = "edited"
        SUGGESTED = "suggested"
        CANCELLED = "cancelled"
        EXPORTED = "exported"
        GRADED = "graded"
        SETTINGS = "settings"
        STEERED = "steered"
        PEOPLE = "people"
        RECIPES = "recipes"
        LICENCES = "licences"

    # None for a change that concerns no single row.
    row = models.ForeignKey(Row, models.CASCADE, null=True, related_name="events")
    # None for workers and the command line.
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    kind = models.CharField(max_length=16)
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text
