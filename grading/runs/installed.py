"""One install and build, serving each recipe that differs from its own only in how the tests are run."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, Protocol, runtime_checkable

from grading.core.log import Phase
from grading.core.results import Environment
from grading.languages.command.testbed import CommandTestbed
from grading.languages.common.recipe import BaseRecipe
from grading.languages.forwarding import ForwardingTestbed
from grading.languages.interface import Ecosystem, Testbed, WorkArea
from grading.runs.generation import GeneratingTestbed, generating_shell
from grading.workspace.git.tree import Tree
from grading.workspace.sandbox.shell import Shell

# No language's testbed reads these.
_OUTER_FIELDS = ("run_command", "run_reports", "run_files", "generate")


@runtime_checkable
class Adaptable(Protocol):
    @property
    def run_fields(self) -> Collection[str]:
        """The recipe's fields that nothing installed or built depends on."""

    def follow(self, recipe: Any) -> None:
        """Go by this recipe from now on. It differs from the last only in how the tests are run."""


class Installed:
    def __init__(
        self,
        testbed: Testbed,
        ecosystem: Ecosystem,
        recipe: BaseRecipe,
        trees: Sequence[Tree],
        area: WorkArea,
    ) -> None:
        self._testbed, self._ecosystem, self._trees, self._area = testbed, ecosystem, trees, area
        self.first = self._current = recipe

    def serves(self, recipe: BaseRecipe) -> bool:
        free = {*_OUTER_FIELDS, *(self._testbed.run_fields if isinstance(self._testbed, Adaptable) else ())}
        return all(
            key in free or getattr(recipe, key) == getattr(self.first, key)
            for key in recipe.__struct_fields__
        )

    def testbed_for(self, recipe: BaseRecipe) -> Testbed:
        """Those for several recipes may be used in turn."""
        testbed: Testbed = _View(self, recipe)
        if recipe.generate:
            testbed = GeneratingTestbed(testbed, recipe.generate, self._trees[-1])
        if recipe.run_command:
            testbed = CommandTestbed(testbed, self._ecosystem, recipe, self._trees[-1], self._area)
        return testbed

    def following(self, recipe: BaseRecipe) -> Testbed:
        if recipe is not self._current and isinstance(self._testbed, Adaptable):
            self._testbed.follow(recipe)
        self._current = recipe
        return self._testbed


class _View(ForwardingTestbed):
    def __init__(self, installed: Installed, recipe: BaseRecipe) -> None:
        self._installed, self._recipe = installed, recipe

    @property
    def _inner(self) -> Testbed:
        return self._installed.following(self._recipe)

    @property
    def environment(self) -> Environment:
        environment = self._inner.environment
        if self._recipe is self._installed.first:
            return environment
        return replace(environment, recipe=self._recipe.environment().recipe)

    def unbuilt_shell_in(self, tree: Tree, phase: Phase) -> Shell:
        return generating_shell(self._inner, tree, phase)
