"""Small JavaScript repositories, and rows made from them."""

import json
from dataclasses import replace
from uuid import uuid4

from grading.core.config import Config
from grading.core.log import Log
from grading.core.task import Language, Task
from grading.languages.javascript.ecosystem import JavaScript
from grading.languages.javascript.recipe import Recipe
from grading.runs.states import apply_patches
from grading.verification.verifier import verify
from grading.workspace.git.tree import open_tree
from tests.support.repos import Repo

# The same size, so that output built from one could pass for the other's.
BUGGY = "exports.add = (a, b) => a - b;\n"
FIXED = BUGGY.replace("a - b", "a + b")
A_TEST = "it('works', () => {});\n"


def manifest(scripts=None, dev=None, **fields):
    return json.dumps({"name": "calc", "scripts": scripts or {}, "devDependencies": dev or {}, **fields})


class Project:
    def __init__(self, folder, files, *, tests, source="src/add.js", date="2025-06-02T12:00:00Z", **fields):
        self.config, self.log = Config(folder / "home", git_base=str(folder), widen_seconds=0), Log()
        # Mirrors are kept by name, and a home may be shared.
        self.repo = repo = Repo(folder, f"acme/calc-{uuid4().hex[:8]}")
        commit = repo.commit({source: BUGGY, **files}, date)
        patches = repo.diff({source: FIXED}), repo.diff(tests)
        self.task = replace(Task(Language.JAVASCRIPT, repo.name, commit, *patches), **fields)

    @property
    def patched(self):
        base = open_tree(self.task.repo, self.task.base_commit, self.config, self.log)
        return apply_patches(self.task, base).patched

    @property
    def recipe(self):
        return Recipe.read(JavaScript().propose(self.patched).recipe)

    def verified(self):
        result = verify(self.task, self.config, self.log)
        log = "\n".join(f"$ {entry.command}\n{entry.output[-2500:]}" for entry in self.log.entries)
        assert result.loss is None, log
        return result
