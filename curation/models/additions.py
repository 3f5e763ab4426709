from django.conf import settings
from django.db import models
from django.db.models import Q

from curation.models.rows import Row


class Addition(models.Model):
    """A file to add to a row's context, as earlier versions queued it for a worker. None is made today."""

    row = models.ForeignKey(Row, models.CASCADE, related_name="additions")
    path = models.TextField()
    requested_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    # The row's revision when this was asked, and then when it ended. An error shows until the next one.
    revision_number = models.PositiveIntegerField()
    finished = models.BooleanField(default=False)
    error = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["row"], condition=Q(finished=False), name="one_open_addition_per_row"
            )
        ]

    def __str__(self) -> str:
        return f"Addition of {self.path} to {self.row_id}"
