from django.urls import path

from curation.views.recipes import editor, recipe_list, suggested

urlpatterns = [
    path("recipes/", recipe_list.recipes, name="recipes"),
    path("recipes/history/", recipe_list.history, name="recipe_history"),
    path("recipes/recipes.toml", recipe_list.download, name="download_recipes"),
    path("recipes/new/", editor.edit, name="new_recipe"),
    path("recipes/<int:recipe_id>/", editor.edit, name="recipe"),
    path("recipes/<int:recipe_id>/delete/", recipe_list.delete, name="delete_recipe"),
    path("rows/<slug:row_id>/recipe/", editor.of_row, name="row_recipe"),
    path("rows/<slug:row_id>/recipe/suggest/", suggested.of_group, name="suggest_recipe"),
]
