from typing import Any, TypeVar

import msgspec
from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q, Sum
from django.urls import reverse

from curation.models.fields import PackedField
from curation.models.revisions import Revision
from curation.models.rows import Row
from curation.predicting.replies import Reply
from curation.suggesting.helper import LONGEST_NAME
from curation.suggesting.questions import Messages

T = TypeVar("T")


class SuggestionKind(models.TextChoices):
    """`curation.actions.suggestions.registry` says how each one is asked for, checked and stored."""

    LEAKS = "leaks", "A second opinion on leaks"
    REWRITE = "rewrite", "A rewrite of the issue"
    ISSUE = "issue", "A new issue"
    RECIPE = "recipe", "A recipe"

    @property
    def phrase(self) -> str:
        return self.label.lower()


class SuggestionQuerySet(models.QuerySet["Suggestion"]):
    def under_way(self) -> "SuggestionQuerySet":
        return self.filter(status__in=Suggestion.UNDER_WAY)

    def stopped(self) -> "SuggestionQuerySet":
        return self.filter(status__in=Suggestion.STOPPED)

    def for_present_text(self) -> "SuggestionQuerySet":
        """Those made for the issue text that their row has, in whichever revision."""
        present = Revision.objects.filter(row=OuterRef("row"), number=OuterRef("row__revision_number"))
        return self.filter(Exists(present.filter(issue_text=OuterRef("revision__issue_text"))))

    def done(self, kind: SuggestionKind) -> "SuggestionQuerySet":
        return self.filter(kind=kind, status=Suggestion.Status.DONE)


class Suggestion(models.Model):
    """One piece of a model's help with one row. It decides nothing."""

    class Status(models.TextChoices):
        # Its job is queued or running.
        ASKING = "asking"
        # What the model proposed is being tried by a verifying worker.
        VERIFYING = "verifying"
        DONE = "done"
        OVER_BUDGET = "over_budget", "Over budget"
        FAILED = "failed"
        CANCELLED = "cancelled"
        # The row had ceased to suit when its job began.
        PASSED_OVER = "passed_over", "Passed over"
        # It stopped, and a later one of its kind took its place.
        ASKED_AGAIN = "asked_again", "Asked again"

    UNDER_WAY = (Status.ASKING, Status.VERIFYING)
    # These can be taken up again.
    STOPPED = (Status.OVER_BUDGET, Status.FAILED, Status.CANCELLED)

    kind = models.CharField(max_length=16, choices=SuggestionKind)
    row = models.ForeignKey(Row, models.CASCADE, related_name="suggestions")
    # The row's current one when its job last began.
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="suggestions")
    model_name = models.CharField(max_length=LONGEST_NAME)
    status = models.CharField(max_length=16, choices=Status, default=Status.ASKING)
    # How it ended, or what it waits for.
    sentence = models.TextField(blank=True)
    # What passed its kind's checks. Read it with `result_as`.
    result: PackedField[Any] = PackedField(null=True)
    # None for the command line, and for what is asked automatically.
    requested_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = SuggestionQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["status", "kind"])]
        constraints = [
            models.UniqueConstraint(
                fields=["row", "kind"],
                condition=Q(status__in=["asking", "verifying"]),
                name="one_open_suggestion_of_a_kind",
            )
        ]

    def __str__(self) -> str:
        return f"{SuggestionKind(self.kind).label} for {self.row_id}"

    def get_absolute_url(self) -> str:
        return reverse("suggestion", args=[self.pk])

    def result_as(self, shape: type[T]) -> T:
        return msgspec.convert(self.result, shape)


class ModelRequestQuerySet(models.QuerySet["ModelRequest"]):
    def tokens(self) -> int:
        return int(self.aggregate(total=Sum("tokens"))["total"] or 0)


class ModelRequest(models.Model):
    """One question of a suggestion. Together they are its log, the cache of replies and the bill."""

    # None once its row has been withdrawn, since the tokens stay spent.
    suggestion = models.ForeignKey(Suggestion, models.SET_NULL, null=True, related_name="requests")
    # The job that waits for the reply, as a bare number because jobs refer to suggestions.
    awaited_by = models.PositiveBigIntegerField(null=True)
    # Of the model's name and the messages.
    digest = models.CharField(max_length=64, db_index=True)
    # Until the reply comes, the most that it can cost.
    tokens = models.PositiveBigIntegerField(default=0)
    # The server did not say what it cost.
    estimated = models.BooleanField(default=False)
    # An earlier request's reply was used, and nothing was sent.
    cached = models.BooleanField(default=False)
    # Why there is no reply, or why it could not be used. Such a request is never a cache's source.
    failure = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    messages: PackedField[Messages] = PackedField(of=Messages)
    reply: PackedField[Reply | None] = PackedField(of=Reply, null=True)

    objects = ModelRequestQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        # Holds all that the budget is checked by.
        indexes = [models.Index(fields=["awaited_by", "tokens"])]

    def __str__(self) -> str:
        return f"Request {self.pk}"
