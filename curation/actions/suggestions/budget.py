"""Tokens are set aside before a request is sent, so that workers who ask at once cannot overspend."""

from dataclasses import dataclass

from curation.models import Job, JobKind, ModelRequest, Policy
from curation.models.suggestions import ModelRequestQuerySet


class OverBudget(Exception):
    pass


@dataclass(frozen=True)
class Budget:
    total: int
    spent: int
    # For the requests that are under way. Most of it comes back.
    set_aside: int

    @classmethod
    def current(cls) -> "Budget":
        set_aside = awaited_requests().tokens()
        return cls(
            Policy.current().token_budget, max(ModelRequest.objects.tokens() - set_aside, 0), set_aside
        )

    @property
    def left(self) -> int:
        return max(self.total - self.spent, 0)

    def has_room_for(self, tokens: int) -> bool:
        """False if that depends on the requests under way. Raises OverBudget if it is certain not to."""
        if tokens > self.left:
            raise OverBudget(
                f"The request may take up to {tokens:,} tokens, and {self.left:,} of the budget are left. "
                "Raise the budget, then take it up again."
            )
        return tokens <= self.left - self.set_aside


def awaited_requests() -> ModelRequestQuerySet:
    """One whose worker died is not among them. It may have been paid for, so it counts as spent in full."""
    running = Job.objects.running().filter(kind=JobKind.SUGGEST)
    return ModelRequest.objects.filter(awaited_by__in=running.values("pk"))
