"""JavaScript and TypeScript projects."""

from collections.abc import Sequence

from grading.core.recipes import settings_of
from grading.core.results import Environment
from grading.languages.interface import Ecosystem, PatchedTask, Testbed, WorkArea
from grading.languages.javascript import names, targets
from grading.languages.javascript.installer import Installer
from grading.languages.javascript.proposal import first_recipe, other_runners
from grading.languages.javascript.recipe import Recipe
from grading.languages.javascript.remedies import remedies
from grading.languages.javascript.testbed import NodeTestbed
from grading.languages.javascript.tools import Tools
from grading.languages.javascript.unsupported import unsupported_runner
from grading.workspace.git.tree import Tree


class JavaScript(Ecosystem):
    recipe_type = Recipe
    example = settings_of(Recipe(node=("20", "18"), as_of="2024-07-22", build=("npm run build",)))
    first_recipe = staticmethod(first_recipe)
    remedies = staticmethod(remedies)
    suite = staticmethod(targets.suite)
    targets = staticmethod(targets.targets)
    other_runners = staticmethod(other_runners)
    unsupported_runner = staticmethod(unsupported_runner)
    test_name = staticmethod(names.reported_name)
    spellings = staticmethod(names.spellings)
    groups = staticmethod(names.groups)

    def wider_targets(self, patched: PatchedTask, environment: Environment) -> dict[str, str]:
        recipe, runners = Recipe.read(environment.recipe), environment.runner.split(", ")
        return {path: path for path in targets.whole_suite(patched, recipe, runners)}

    def build(self, environment: Environment, trees: Sequence[Tree], area: WorkArea) -> Testbed:
        recipe = Recipe.read(environment.recipe)
        tools = Tools.find(recipe, area, trees[-1])
        return NodeTestbed(recipe, tools, Installer(recipe, tools, trees, environment.lock), trees[-1])
