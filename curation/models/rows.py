from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.urls import reverse

from curation.licences.datasets import dataset_licence
from curation.licences.expressions import UNKNOWN
from curation.licences.terms import Terms, is_original
from curation.models.batches import Batch
from curation.models.fields import PackedField
from curation.models.licences import Licence
from curation.screening.findings import Verdict
from curation.slicing.context import Context
from curation.sources.candidate import Source
from curation.sources.same_fix import MARK_LENGTH
from grading.core.dates import DatedBy, RowDate
from grading.core.errors import Reason
from grading.core.results import Verification
from grading.core.task import Language, Task

if TYPE_CHECKING:
    from curation.models.revisions import Revision


def language_choices() -> list[tuple[str, str]]:
    return [(language.value, language.label) for language in Language]


def reason_choices() -> list[tuple[str, str]]:
    return [(reason.value, reason.label) for reason in Reason]


class State(models.TextChoices):
    PENDING = "pending"
    BLOCKED = "blocked"
    DROPPED = "dropped"
    REVIEW = "review"
    APPROVED = "approved"
    REJECTED = "rejected"


class Route(models.TextChoices):
    """Why a verified row did or did not go to a person."""

    LEAK = "leak", "The screen found a leak"
    SUSPECT = "suspect", "The screen suspects a leak"
    MODEL = "model", "A model suspects a leak"
    TEXT = "text", "The issue text is not a user's report"
    UNCONFIRMED = "unconfirmed", "None of upstream's fail_to_pass tests was confirmed"
    RECIPE = "recipe", "It was verified under a recipe that a model suggested"
    FIRST = "first", "Among the first clean rows of its language"
    SAMPLE = "sample", "Drawn for the spot check"
    UNREAD = "unread", "Clean, and not drawn for the spot check"
    RECALLED = "recalled", "An admin sent the unread rows of its language to review"
    CHANGED = "changed", "Verifying it again gave another result"


OPEN_TO_REVIEW = models.Q(state=State.REVIEW.value) | models.Q(awaits_second=True)


class Row(models.Model):
    """What lists need. The bulky parts are in Submission, Measurement and Revision."""

    id = models.CharField(primary_key=True, max_length=64)
    # The order of import, over all languages.
    position = models.PositiveBigIntegerField(unique=True)
    batch = models.ForeignKey(Batch, models.PROTECT, related_name="rows")
    upstream_id = models.CharField(max_length=200, db_index=True)
    fingerprint = models.CharField(max_length=64, unique=True)
    # For a search's row: the fingerprint of the imported row that it stands for, once one has come.
    imported_as = models.CharField(max_length=64, blank=True, default="")
    language = models.CharField(max_length=16, choices=language_choices)
    source = models.CharField(max_length=16, choices=[(source.value, source.value) for source in Source])
    origin = models.CharField(max_length=100)
    repo = models.CharField(max_length=200)
    title = models.CharField(max_length=200, blank=True)
    # None until the row has been measured or audited.
    licence = models.ForeignKey(Licence, models.PROTECT, null=True, related_name="rows")
    # It came in Multi-SWE-bench's format, whatever its origin is called.
    community_terms = models.BooleanField(default=False)
    # Read and set these two as `date`.
    dated_at = models.DateTimeField(null=True)
    dated_by = models.CharField(max_length=16, blank=True, default="")

    state = models.CharField(max_length=16, choices=State, default=State.PENDING)
    reason = models.CharField(max_length=32, choices=reason_choices, blank=True)
    # What a person can do about a blocked or dropped row, or why it was accepted or rejected.
    sentence = models.TextField(blank=True)
    route = models.CharField(max_length=16, choices=Route, blank=True)
    approved_by_rule = models.BooleanField(default=False)
    # A first review decides the row at once. These two say what is still open after it.
    awaits_second = models.BooleanField(default=False)
    disputed = models.BooleanField(default=False)
    claimed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    claimed_until = models.DateTimeField(null=True)

    revision_number = models.PositiveIntegerField(default=1)
    leak = models.CharField(max_length=16, choices=[(each.value, each.value) for each in Verdict], blank=True)
    leak_score = models.FloatField(default=0)
    fail_to_pass_count = models.PositiveIntegerField(default=0)
    pass_to_pass_count = models.PositiveIntegerField(default=0)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["position"]
        indexes = [
            # Holds all that the dashboard and the list's tabs count, so that they read no row.
            models.Index(
                fields=["state", "language", "source", "reason", "awaits_second", "disputed", "leak"],
                name="row_tally",
            ),
            # Orders each state's rows, and holds the words that a search reads.
            models.Index(
                fields=["state", "position", "awaits_second", "id", "upstream_id", "repo", "title"],
                name="row_search",
            ),
            # Holds all that a worker chooses its next row by.
            models.Index(
                fields=["state", "position", "language", "batch", "repo", "upstream_id", "id"],
                name="row_queue",
            ),
            # Holds all that a reviewer's next row is chosen by.
            models.Index(
                fields=[
                    *("position", "state", "awaits_second", "language", "leak", "leak_score", "route"),
                    *("claimed_by", "claimed_until", "revision_number", "id"),
                ],
                condition=OPEN_TO_REVIEW,
                name="row_review",
            ),
        ]

    def __str__(self) -> str:
        return self.id

    def get_absolute_url(self) -> str:
        return reverse("row", args=[self.id])

    @property
    def date(self) -> RowDate | None:
        """When the fix was made, as nearly as is known."""
        return RowDate(self.dated_at, DatedBy(self.dated_by)) if self.dated_at else None

    @date.setter
    def date(self, date: RowDate | None) -> None:
        self.dated_at, self.dated_by = (date.at, date.by) if date else (None, "")

    @property
    def terms(self) -> Terms:
        licence = self.licence
        return Terms(
            repository=licence.expression if licence else UNKNOWN,
            dataset=dataset_licence(self.origin, community_terms=self.community_terms),
            files=licence.files if licence else (),
            settled=bool(licence and licence.settled),
            audited=licence is not None,
            original=is_original(self.repo, self.upstream_id),
        )

    def current_revision(self) -> "Revision":
        return self.revisions.get(number=self.revision_number)


class Counter(models.Model):
    """Only counts up, so that an id never returns to use."""

    name = models.CharField(primary_key=True, max_length=64)
    last = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return self.name


class Mark(models.Model):
    """One of the signs by which a row's fix is known again."""

    row = models.ForeignKey(Row, models.CASCADE, related_name="marks")
    value = models.CharField(max_length=MARK_LENGTH, db_index=True)

    def __str__(self) -> str:
        return self.value


class Submission(models.Model):
    """The bug, fix and tests as they were imported."""

    row = models.OneToOneField(Row, models.CASCADE, primary_key=True, related_name="submission")
    task: PackedField[Task] = PackedField(of=Task)
    # The tests that an admin has accepted as never passing here.
    excused: PackedField[tuple[str, ...]] = PackedField(of=tuple[str, ...], default=tuple)
    # While an approved row is verified again: a digest of the result that was approved.
    approved_result = models.CharField(max_length=64, blank=True, default="")

    def __str__(self) -> str:
        return f"Submission of {self.row_id}"


class Measurement(models.Model):
    """What the row's last finished job found. A row that fell out may have no context."""

    row = models.OneToOneField(Row, models.CASCADE, primary_key=True, related_name="measurement")
    verification: PackedField[Verification] = PackedField(of=Verification)
    context: PackedField[Context | None] = PackedField(of=Context, null=True)
    # The buggy text of the files that the patches touch, so that pages and the screen need no repository.
    originals: PackedField[dict[str, str]] = PackedField(of=dict[str, str], default=dict)
    # For a row whose set-up failed: the start of the files that say how to set it up.
    setup_files: PackedField[dict[str, str]] = PackedField(of=dict[str, str], default=dict)
    contract_version = models.PositiveSmallIntegerField(default=1)
    # A digest of the recipe that an admin had written for this commit when the job began, if any.
    written_recipe = models.CharField(max_length=64, blank=True, default="")
    measured_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"Measurement of {self.row_id}"
