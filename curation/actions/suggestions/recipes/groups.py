"""A group is a repository's rows that are blocked for one reason. One of them is asked about for all."""

from datetime import date

from django.db.models import Exists, OuterRef, Q, QuerySet

from curation.actions.verification.recipes import rows_under
from curation.models import Recipe, Row, SetupFault, State, Suggestion, SuggestionKind, TriedRecipe
from curation.recipes.setup_files import MENDABLE


def group_of(row: Row) -> QuerySet[Row]:
    """With the `day` of each commit, where it is known. An admin's recipe keeps its rows out."""
    rows = rows_under(row.repo, row.language, None, None).filter(state=State.BLOCKED, reason=row.reason)
    for recipe in Recipe.objects.of(row.repo, row.language).filter(learned=False):
        period = (recipe.first_day or date.min, recipe.last_day or date.max)
        rows = rows.filter(Q(day__isnull=True) | ~Q(day__range=period))
    return rows


def example_of(row: Row) -> Row | None:
    """The row of its group that is being asked about, or else the first that has tried a recipe."""
    asked = Suggestion.objects.under_way().filter(kind=SuggestionKind.RECIPE, row=OuterRef("pk"))
    rows = group_of(row).exclude(setup_fault__standing=SetupFault.Standing.HELD)
    rows = rows.filter(Exists(TriedRecipe.objects.filter(job__row=OuterRef("pk"))))
    return rows.annotate(asked=Exists(asked)).order_by("-asked", "position").first()


def obstacle(row: Row) -> str:
    if row.state != State.BLOCKED:
        return "not blocked"
    if row.reason not in MENDABLE:
        return "blocked by nothing that a model's recipe could mend"
    if (example := example_of(row)) is None:
        return "under an admin's recipe, or blocked before any recipe was tried"
    return "" if example == row else f"in the group that {example} stands for"
