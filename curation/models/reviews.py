from django.conf import settings
from django.db import models
from django.db.models import Q

from curation.models.revisions import Revision
from curation.models.rows import Row

RATINGS = range(4)


class Choice(models.TextChoices):
    ACCEPT = "accept"
    REJECT = "reject"


class Cause(models.TextChoices):
    """Why a person rejected a row."""

    LEAK = "leak", "The issue gives the fix away"
    UNCLEAR = "unclear", "The issue is unclear"
    UNFAIR = "unfair", "The tests are unfair"
    NOT_A_BUG = "not_a_bug", "Not a bug fix"
    CONTEXT = "context", "The context is not enough"
    OTHER = "other", "Another reason"


def _rating() -> "models.PositiveSmallIntegerField[int | None, int | None]":
    """From 0, the worst, to 3."""
    return models.PositiveSmallIntegerField(null=True, blank=True, choices=[(n, str(n)) for n in RATINGS])


class DecisionQuerySet(models.QuerySet["Decision"]):
    def standing(self) -> "DecisionQuerySet":
        return self.filter(undone=False)

    def reviews(self) -> "DecisionQuerySet":
        """Independent readings, as opposed to admins' rulings."""
        return self.standing().filter(final=False)

    def by_readers(self) -> "DecisionQuerySet":
        """Made with the row open, as opposed to in bulk or from the command line."""
        return self.standing().filter(Q(final=False) | Q(seconds__isnull=False))


class Decision(models.Model):
    row = models.ForeignKey(Row, models.CASCADE, related_name="decisions")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="decisions")
    # None for the command line, where whoever can open the database acts as an admin.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="decisions")
    choice = models.CharField(max_length=8, choices=Choice)
    cause = models.CharField(max_length=16, choices=Cause, blank=True)
    reason = models.TextField(blank=True)
    clarity = _rating()
    fairness = _rating()
    # From opening the row to deciding. None where nobody opened it, as in a bulk action.
    seconds = models.FloatField(null=True)
    # An admin's ruling, which overrides whatever came before.
    final = models.BooleanField(default=False)
    undone = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = DecisionQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["revision", "user"],
                condition=Q(final=False, undone=False),
                name="one_review_per_person_and_revision",
            )
        ]

    def __str__(self) -> str:
        return f"{self.choice} {self.row_id}"

    @property
    def grounds(self) -> str:
        """The cause and the note, as one text."""
        named = self.cause and not (self.cause == Cause.OTHER and self.reason)
        return f"{self.get_cause_display()}. {self.reason}".strip() if named else self.reason

    @property
    def rated(self) -> str:
        given = {"clarity": self.clarity, "fairness": self.fairness}
        scores = [f"{name} {score} of {RATINGS[-1]}" for name, score in given.items() if score is not None]
        return f"({', '.join(scores)})" if scores else ""


class UnsentNoteQuerySet(models.QuerySet["UnsentNote"]):
    def holding_work(self) -> "UnsentNoteQuerySet":
        return self.exclude(note="", clarity=None, fairness=None, edit__isnull=True)


class UnsentNote(models.Model):
    """One person's draft on one row. It is emptied and never deleted, so that a late write is recognised."""

    row = models.ForeignKey(Row, models.CASCADE, related_name="unsent_notes")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    note = models.TextField(blank=True)
    clarity = _rating()
    fairness = _rating()
    # An unsaved edit of the issue: its `text`, the `revision` that it began from, and `leaked`.
    edit = models.JSONField(null=True)
    version = models.PositiveBigIntegerField(default=1)
    # For each of the four parts above, the version that last changed it and that change's writer.
    changes = models.JSONField(default=dict)
    # For each writer, the number of its latest write.
    writes = models.JSONField(default=dict)
    skipped_at = models.DateTimeField(null=True)

    objects = UnsentNoteQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "row"], name="one_note_per_person_and_row")]

    def __str__(self) -> str:
        return f"Unsent note on {self.row_id}"


class Reviewer(models.Model):
    """A person's own choices."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    # Empty for every language.
    languages = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Reviewer {self.user_id}"
