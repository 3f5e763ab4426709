"""Writing a recipe, and trying it on one row or on all the blocked rows that it covers."""

from difflib import get_close_matches
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_safe

from curation.actions.verification.controls import RETRYABLE, insist_on, retry_row
from curation.actions.verification.recipes import retry_group, rows_under, save_recipe
from curation.errors import Refused
from curation.forms.recipes import RecipeForm
from curation.models import Recipe, Row, SetupFault, State, TriedRecipe
from curation.sources.checks import storable
from curation.views.access import actor, admin_only, find_row, visible_rows
from curation.views.pages import show
from grading.core.recipes import as_toml, choose
from grading.core.task import Language
from grading.languages.registry import ecosystem_for

OFFERED_ROWS = 50


@admin_only
@require_safe
def of_row(request: HttpRequest, row_id: str) -> HttpResponse:
    """Leads to the admin's recipe that covers the row, or else to a new one."""
    row = find_row(request, row_id)
    recipes, tried = Recipe.objects.of(row.repo, row.language).filter(learned=False), _last_tried(row)
    offers = [recipe.saved for recipe in recipes]
    saved = choose(offers, tried.day) if tried else next(iter(offers), None)
    response = redirect("recipe", saved.id) if saved else redirect("new_recipe")
    response["Location"] += f"?row={row.pk}"
    return response


@admin_only
@require_http_methods(["GET", "HEAD", "POST"])
def edit(request: HttpRequest, recipe_id: int | None = None) -> HttpResponse:
    row = visible_rows(request).filter(pk=storable(request.GET.get("row", ""))).first()
    if request.method != "POST":
        recipe = _new_recipe(row) if recipe_id is None else get_object_or_404(Recipe, pk=recipe_id)
        initial = vars(recipe) | {"changes": as_toml(recipe.changes), "seen": recipe.stamp}
        return _show(request, RecipeForm(initial=initial), recipe, row)
    # What was typed outlives a recipe that was deleted meanwhile.
    recipe = Recipe.objects.filter(pk=recipe_id or 0).first() or _new_recipe(row)
    form = RecipeForm(request.POST.copy())
    if form.is_valid():
        try:
            return _save(request, form, recipe)
        except Refused as refusal:
            form.add_error(None, str(refusal))
            form.data = {**request.POST.dict(), "seen": recipe.stamp}
    return _show(request, form, recipe, row)


@transaction.atomic
def _save(request: HttpRequest, form: RecipeForm, opened: Recipe) -> HttpResponse:
    entry = form.entry()
    rows = rows_under(entry.repo, entry.language, entry.first_day, entry.last_day)
    # Saving queues these.
    held = set(rows.filter(setup_fault__standing=SetupFault.Standing.HELD).values_list("pk", flat=True))
    recipe = save_recipe(actor(request), entry, opened.pk, form.cleaned_data["seen"])
    held &= set(rows.filter(state=State.PENDING).values_list("pk", flat=True))
    if request.POST.get("then") == "try":
        row = _try_on(request, recipe, storable(request.POST.get("row", "")), held)
        messages.success(request, f"Saved the recipe, and queued a new job for {row}.")
        return redirect("job_log", row.pk, row.jobs.latest("pk").pk)
    if request.POST.get("then") == "retry":
        if not (count := len(held) + retry_group(actor(request), recipe)):
            cause = _unknown_repository(request, recipe) or f"No blocked row is among those of {recipe}."
            raise Refused(f"{cause} To keep the recipe without retrying, choose Save.")
        messages.success(request, f"Saved the recipe, and queued {count:,} row{'' if count == 1 else 's'}.")
    else:
        released = f" Released {len(held):,} held row{'s' * (len(held) != 1)}." if held else ""
        messages.success(request, f"Saved. Jobs that start from now on will use it.{released}")
        if doubt := _unknown_repository(request, recipe):
            messages.warning(request, doubt)
    return redirect(recipe)


def _unknown_repository(request: HttpRequest, recipe: Recipe) -> str:
    """A sentence, if no row is from the recipe's repository."""
    rows = visible_rows(request)
    if rows.filter(repo__iexact=recipe.repo).exists():
        return ""
    near = get_close_matches(recipe.repo, list(rows.order_by().values_list("repo", flat=True).distinct()), 1)
    return f"No row is from {recipe.repo}." + (f" Did you mean {near[0]}?" if near else "")


def _try_on(request: HttpRequest, recipe: Recipe, row_id: str, released: set[str]) -> Row:
    rows = rows_under(recipe.repo, recipe.language, recipe.first_day, recipe.last_day)
    if (row := rows.filter(pk=row_id).first()) is None:
        doubt = _unknown_repository(request, recipe)
        raise Refused(doubt or f"The row to try is not among those of {recipe}.")
    if tried := _last_tried(row):
        offers = Recipe.objects.of(row.repo, row.language).in_bulk()
        winner = choose((each.saved for each in offers.values()), tried.day)
        if winner and winner.id != recipe.pk:
            raise Refused(f"{row} would use the recipe for {offers[winner.id]}. Choose another row.")
    if row.pk in released:
        insist_on(row)
        return row
    return retry_row(actor(request), row.pk)


def _new_recipe(row: Row | None) -> Recipe:
    if row is None:
        return Recipe(language=Language.PYTHON)
    tried = _last_tried(row)
    return Recipe(repo=row.repo, language=row.language, changes=tried.attempt.changes if tried else {})


def _last_tried(row: Row) -> TriedRecipe | None:
    return TriedRecipe.objects.filter(job__row=row).order_by("job_id").last()


def _show(request: HttpRequest, form: RecipeForm, recipe: Recipe, row: Row | None) -> HttpResponse:
    rows = rows_under(recipe.repo, recipe.language, recipe.first_day, recipe.last_day)
    offered = list(rows.filter(state__in=RETRYABLE).order_by("state", "position")[:OFFERED_ROWS])
    if row and row.state in RETRYABLE and row not in offered:
        offered.insert(0, row)
    row = row or next(iter(offered), None) or rows.exclude(state=State.PENDING).last()
    languages = [Language(recipe.language)] if recipe.repo else list(Language)
    context: dict[str, Any] = {
        "form": form,
        "recipe": recipe,
        "row": row,
        "tried": row and _last_tried(row),
        "offered": offered,
        "chosen": request.POST.get("row") or (row and row.pk),
        "blocked": rows.filter(state=State.BLOCKED).count(),
        "examples": {each.label: ecosystem_for(each).example for each in languages},
    }
    return show(request, "recipes/edit.html", context, status=400 if form.errors else 200)
