"""What admins do with recipes."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from curation.actions.history import record
from curation.actions.verification.controls import requeue
from curation.errors import Refused
from curation.models import Event, Recipe, Row, SetupFault, State, TriedRecipe
from curation.recipes.file import RecipeEntry, write_recipes
from curation.sources.checks import storable
from grading.core.recipes import as_toml
from grading.core.task import Language
from grading.languages.registry import family_of


def entry_of(recipe: Recipe) -> RecipeEntry:
    language = Language(recipe.language)
    return RecipeEntry(
        recipe.repo, language, recipe.first_day, recipe.last_day, recipe.learned, recipe.changes, recipe.model
    )


def recipes_file() -> str:
    return storable(write_recipes(map(entry_of, Recipe.objects.all())))


@transaction.atomic
def save_recipe(actor: User, entry: RecipeEntry, recipe_id: int | None = None, seen: str = "") -> Recipe:
    """`seen` is the stamp of the recipe that the admin started from. A learned one becomes the admin's."""
    recipe = Recipe.objects.filter(pk=recipe_id or 0).first() or Recipe()
    if recipe.pk and not recipe.learned and recipe.stamp != seen:
        raise Refused(
            "Somebody changed this recipe after you opened it; Recipes lists the change. "
            "Save again to replace theirs."
        )
    if (rival := _same_scope(entry)) and rival != recipe:
        raise Refused(f"There is already a recipe for {rival}. Edit that one, or give other days.")
    _store(actor, recipe, entry, "Saved")
    return recipe


def save_suggested(actor: User | None, entry: RecipeEntry) -> Recipe:
    """It can replace only the same model's recipe for the same days. Call it within a transaction."""
    recipe = _same_scope(entry) or Recipe()
    _store(actor, recipe, entry, "Saved")
    return recipe


@transaction.atomic
def load_recipes(actor: User | None, entries: Sequence[RecipeEntry]) -> str:
    """Each replaces the recipe for the same commits, if any. Returns what was done, in words."""
    counts: Counter[str] = Counter()
    for entry in entries:
        recipe = _same_scope(entry) or Recipe()
        outcome = "replaced" if recipe.pk else "new"
        counts[outcome if _store(actor, recipe, entry, "Loaded") else "unchanged"] += 1
    summary = ", ".join(f"{number:,} {outcome}" for outcome, number in counts.items())
    return f"Loaded recipes: {summary}." if entries else "The file holds no recipe."


@transaction.atomic
def delete_recipe(actor: User, recipe_id: int) -> None:
    if recipe := Recipe.objects.filter(pk=recipe_id).first():
        _record(actor, "Deleted", recipe)
        recipe.delete()


def rows_under(repo: str, language: str, first_day: date | None, last_day: date | None) -> QuerySet[Row]:
    """With the `day` of each commit. A row that never came as far as a recipe has none, and is included."""
    days = TriedRecipe.objects.filter(job__row=OuterRef("pk")).values("day")[:1]
    rows = Row.objects.filter(repo__iexact=repo, language__in=family_of(language)).annotate(
        day=Coalesce(Subquery(days), "setup_fault__day")
    )
    return rows.filter(Q(day__isnull=True) | Q(day__range=(first_day or date.min, last_day or date.max)))


@transaction.atomic
def retry_group(actor: User, recipe: Recipe) -> int:
    rows = rows_under(recipe.repo, recipe.language, recipe.first_day, recipe.last_day)
    ids = list(rows.filter(state=State.BLOCKED).values_list("pk", flat=True))
    requeue(actor, ids, f"Queued a new job, after saving the recipe for {recipe}.", as_group=True)
    return len(ids)


def _same_scope(entry: RecipeEntry) -> Recipe | None:
    recipes = Recipe.objects.of(entry.repo, entry.language).filter(model=entry.model)
    return recipes.filter(first_day=entry.first_day, last_day=entry.last_day, learned=entry.learned).first()


def _store(actor: User | None, recipe: Recipe, entry: RecipeEntry, verb: str) -> bool:
    if recipe.pk and entry_of(recipe) == entry:
        return False
    for name, value in vars(entry).items():
        setattr(recipe, name, value)
    recipe.author = actor
    recipe.save()
    _record(actor, verb, recipe)
    _release_held(actor, recipe)
    return True


def _release_held(actor: User | None, recipe: Recipe) -> None:
    held = SetupFault.objects.of(recipe.repo, recipe.language).filter(standing=SetupFault.Standing.HELD)
    ids = [row_id for row_id, day in held.values_list("pk", "day") if recipe.saved.covers(day)]
    requeue(actor, ids, f"Released, after saving the recipe for {recipe}.", as_group=True)


def _record(actor: User | None, verb: str, recipe: Recipe) -> None:
    # Recorded whole, so that an overwritten recipe can be had again.
    kind = "learned recipe" if recipe.learned else "recipe"
    kind = f"recipe that the model {recipe.model} suggested" if recipe.model else kind
    record(None, actor, Event.Kind.RECIPES, f"{verb} the {kind} for {recipe}.\n{as_toml(recipe.changes)}")
