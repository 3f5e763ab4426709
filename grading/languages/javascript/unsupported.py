"""Knowing the test files of runners that we cannot run, so that a blocked row can name its runner."""

import re

from grading.languages.interface import PatchedTask
from grading.languages.javascript.testfiles import EXTENSIONS, holds_tests, imports_in
from grading.workspace.git.tree import Tree

_BY_IMPORT = {
    "cypress": "Cypress",
    "uvu": "uvu",
    "@hapi/lab": "lab",
    "lab": "lab",
    "@japa/runner": "Japa",
    "testcafe": "TestCafe",
    "vows": "Vows",
}
# Its test files need import nothing.
_OF_CYPRESS = re.compile(r"(^|/)cypress/|\.cy\.\w+$")


def unsupported_runner(patched: PatchedTask) -> str:
    """Empty if any of the row's own test files is for another runner, since that file's error says more."""
    tree = patched.fixed
    runners = {
        path: _runner_of(tree, path) for path in sorted(patched.test_paths) if path.endswith(EXTENSIONS)
    }
    if any(holds_tests(tree, path) for path, runner in runners.items() if not runner):
        return ""
    return next(filter(None, runners.values()), "")


def _runner_of(tree: Tree, path: str) -> str:
    if _OF_CYPRESS.search(path):
        return "Cypress"
    # Another runner's tests may borrow a part, such as `uvu/assert`.
    return next((_BY_IMPORT[name] for name in imports_in(tree.text(path) or "") if name in _BY_IMPORT), "")
