"""The list of recipes, and their file."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_safe

from curation.actions.verification.recipes import delete_recipe, load_recipes, recipes_file
from curation.forms.recipes import LoadForm
from curation.models import Event, Recipe
from curation.sources.checks import storable
from curation.views.access import actor, admin_only
from curation.views.pages import attachment, changes_of, page_of, show


@admin_only
@require_http_methods(["GET", "HEAD", "POST"])
def recipes(request: HttpRequest) -> HttpResponse:
    form = LoadForm(request.POST, request.FILES) if request.method == "POST" else LoadForm()
    if form.is_valid():
        messages.success(request, load_recipes(actor(request), form.cleaned_data["file"]))
        return redirect("recipes")
    query = storable(request.GET.get("q", "").strip())
    found = Recipe.objects.filter(repo__icontains=query).select_related("author")
    context = {"form": form, "query": query, "page": page_of(request, found)}
    return show(request, "recipes/list.html", context, status=400 if form.errors else 200)


@admin_only
@require_safe
def history(request: HttpRequest) -> HttpResponse:
    page = changes_of(request, Event.Kind.RECIPES)
    events = [(event, *event.text.partition("\n")[::2]) for event in page]
    return show(request, "recipes/history.html", {"page": page, "events": events})


@admin_only
@require_safe
def download(request: HttpRequest) -> HttpResponse:
    headers = attachment("recipes.toml")
    return HttpResponse(recipes_file(), content_type="application/toml; charset=utf-8", headers=headers)


@admin_only
@require_http_methods(["GET", "HEAD", "POST"])
def delete(request: HttpRequest, recipe_id: int) -> HttpResponse:
    if request.method != "POST":
        return show(request, "recipes/delete.html", {"recipe": get_object_or_404(Recipe, pk=recipe_id)})
    delete_recipe(actor(request), recipe_id)
    messages.success(request, "Deleted the recipe. Its text stays in the history.")
    return redirect("recipes")
