"""What a language would try next, after some setbacks."""


def next_recipe(ecosystem, patched, setbacks):
    return next(ecosystem.next_recipes(patched, setbacks), None)


def next_proposal(ecosystem, patched, setbacks):
    recipe = next_recipe(ecosystem, patched, setbacks)
    return recipe and recipe.environment()
