"""Remembering what worked, so that the next row of that repository and period starts from it."""

from curation.models import Measurement, Recipe, Row
from grading.core.recipes import Attempt, SavedRecipe, choose


def saved_recipes_for(row: Row) -> list[SavedRecipe]:
    saved = [recipe.saved for recipe in Recipe.objects.of(row.repo, row.language)]
    # Under a model's recipe the row would lose its approval, so it gets none until it needs one.
    if any(each.model for each in saved) and _verified_unaided(row):
        return [each for each in saved if not each.model]
    return saved


def _verified_unaided(row: Row) -> bool:
    last = Measurement.objects.filter(row=row).values_list("verification", flat=True).first()
    return last is not None and not (last.loss or last.recipe_model)


def learn(row: Row, attempt: Attempt) -> None:
    """Call it in the transaction that stores the verified row."""
    # What was learned from a model's recipe would reach other rows without the model's name.
    if row.submission.task.has_own_setup or (attempt.saved and attempt.saved.is_firm):
        return
    day = attempt.day
    recipes = Recipe.objects.of(row.repo, row.language).filter(learned=True, model="")
    near = [recipe for recipe in recipes if recipe.saved.covers(day)]
    offered = choose((recipe.saved for recipe in near), day)
    if offered and offered.changes == attempt.changes:
        alike = next(recipe for recipe in near if recipe.pk == offered.id)
        alike.first_day = alike.first_day and min(alike.first_day, day)
        alike.last_day = alike.last_day and max(alike.last_day, day)
        alike.save()
    # That the rules alone sufficed is worth keeping only where it corrects a memory.
    elif attempt.changes or offered:
        scope = {"repo": row.repo, "language": row.language, "first_day": day, "last_day": day}
        Recipe.objects.filter(learned=True, model="", **scope).delete()
        Recipe.objects.create(changes=attempt.changes, learned=True, **scope)
