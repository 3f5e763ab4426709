EXPECTED = {
    "recipes": ("get", 403, 200),
    "recipe_history": ("get", 403, 200),
    "download_recipes": ("get", 403, 200),
    "new_recipe": ("get", 403, 200),
    "recipe": ("get", 403, 200),
    "delete_recipe": ("post", 403, 302),
    "row_recipe": ("get", 403, 302),
    "suggest_recipe": ("get", 403, 302),
}
