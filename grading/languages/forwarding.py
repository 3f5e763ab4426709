"""The base of a testbed that wraps another and changes only part of what it does."""

from collections.abc import Iterable, Sequence

from grading.core.log import Phase
from grading.core.results import Environment, Run
from grading.languages.interface import PLAIN, RunOptions, Testbed
from grading.workspace.git.tree import Tree
from grading.workspace.sandbox.shell import Shell


class ForwardingTestbed:
    def __init__(self, inner: Testbed) -> None:
        self._wrapped = inner

    @property
    def _inner(self) -> Testbed:
        return self._wrapped

    @property
    def environment(self) -> Environment:
        return self._inner.environment

    def setup_commands(self) -> tuple[str, ...]:
        lines = self._inner.setup_commands()
        # A row that came from a release has them already.
        return (*lines, *(line for line in self._added_setup() if line not in lines))

    def test_commands(self, targets: Sequence[str]) -> tuple[str, ...]:
        return self._inner.test_commands(targets)

    def shell_in(self, tree: Tree, phase: Phase, options: RunOptions = PLAIN) -> Shell:
        return self._inner.shell_in(tree, phase, options)

    def run(self, tree: Tree, targets: Sequence[str], phase: Phase, options: RunOptions = PLAIN) -> Run:
        return self._inner.run(tree, targets, phase, options)

    def _added_setup(self) -> Iterable[str]:
        return ()
