"""A copy of a row's buggy code, so that a server with no repository can search it and show it."""

from django.db import models

from curation.models.fields import PackedField
from curation.models.rows import Row
from curation.slicing.catalogue import CodeIndex
from curation.slicing.spans import Span


class CatalogueFile(models.Model):
    """Shared by all the catalogues that have this text under this path."""

    digest = models.CharField(primary_key=True, max_length=64)
    text: PackedField[str] = PackedField(of=str)
    characters = models.PositiveIntegerField()
    total_lines = models.PositiveIntegerField()
    definitions: PackedField[tuple[Span, ...]] = PackedField(of=tuple[Span, ...])

    def __str__(self) -> str:
        return f"File {self.digest}"


class Catalogue(models.Model):
    """A worker makes it on first need. It can be deleted at any time, and is then made again."""

    row = models.OneToOneField(Row, models.CASCADE, related_name="catalogue")
    # That of the measurement which it was made for, since a new one may have other tests.
    measured_at = models.DateTimeField()
    files = models.ManyToManyField(CatalogueFile, related_name="catalogues")
    # Both are empty until the worker has ended.
    contents: PackedField[CodeIndex | None] = PackedField(of=CodeIndex, null=True)
    error = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Catalogue of {self.row_id}"
