"""Where bugs can go: a repository's source files, and the tests to try on each."""

import re
from collections import Counter
from functools import cached_property
from itertools import islice
from pathlib import PurePosixPath
from posixpath import basename, commonpath, dirname

from curation.discovery.leads import SearchFailed
from curation.slicing.codebase import Codebase
from curation.slicing.source import CodeFile
from grading.core.task import Language
from grading.languages.file_roles import is_test_path
from grading.languages.listed_tests import Suite, is_named_after
from grading.languages.registry import PROFILES
from grading.workspace.git.tree import Tree

# Test files in each group. A group is run only for the functions that those before it do not reach.
GROUP_SIZES = (6, 18, 54)
_NOT_THE_PRODUCT = re.compile(
    r"(^|/)(\.[^/]+|_?vendor(ed)?|node_modules|third_party|_*(fixtures|mocks)_*)/"
    # Inside `src` these are packages of the product, such as Java's `com/example`.
    r"|^(?!(.*/)?src/)(.*/)?(_?examples?|samples?|demos?|docs?|bench(es|marks?)?|perf(ormance)?|fuzz|scripts)/"
)


class BugSites:
    def __init__(self, tree: Tree, language: Language) -> None:
        self.tree, self.language = tree, language
        profile = PROFILES[language]
        self.paths = [
            path
            for path in tree.paths()
            if path.endswith(profile.suffixes)
            and not profile.scaffolding.fullmatch(basename(path))
            and not (is_test_path(path) or _NOT_THE_PRODUCT.search(path) or tree.is_link(path))
        ]
        self.codebase = Codebase(tree, ())

    @cached_property
    def suite(self) -> Suite:
        return Suite(self.tree, self.language)

    def test_groups(self, source: CodeFile) -> list[tuple[str, ...]]:
        """First those named after the file, then those beside it, then those that use its rarer names."""
        names = source.definitions.keys()
        project = self._project(source.path)
        tests = [test for test in self._tests if self._project(test.path) == project]
        users = Counter(name for test in self._tests for name in names & test.words)

        def closeness(test: CodeFile) -> tuple[bool, bool, bool, float, int]:
            named = is_named_after(test.path, [source.path])
            beside = dirname(test.path) == dirname(source.path)
            use = sum(1 / users[name] for name in sorted(names & test.words))
            return test is source, named, beside, use, len(commonpath([test.path, source.path]))

        ranked = (test.path for test in sorted(tests or self._tests, key=closeness, reverse=True))
        return [group for size in GROUP_SIZES if (group := tuple(sorted(islice(ranked, size))))]

    @cached_property
    def _tests(self) -> list[CodeFile]:
        return list(filter(None, map(self.codebase.handwritten, self.suite.paths)))

    @cached_property
    def _projects(self) -> set[PurePosixPath]:
        """Folders whose tests are built together."""
        paths, manifests = map(PurePosixPath, self.tree.paths()), PROFILES[self.language].manifests
        return {path.parent for path in paths if manifests.fullmatch(path.name)}

    def _project(self, path: str) -> PurePosixPath | None:
        return next((folder for folder in PurePosixPath(path).parents if folder in self._projects), None)


def sites_of(tree: Tree, language: Language | None) -> BugSites:
    """Unless told, the language with the most source files, of those that have tests."""
    sites_by_language = [BugSites(tree, each) for each in ([language] if language else Language)]
    written = sorted(
        (sites for sites in sites_by_language if sites.paths), key=lambda sites: -len(sites.paths)
    )
    if tested := next((sites for sites in written if sites.suite.paths), None):
        return tested
    where = f"{tree.repo} at {tree.commit[:10]}"
    if written:
        raise SearchFailed(f"{where} has no {written[0].language.label} tests, so no bug could be noticed.")
    labels = ", ".join(sites.language.label for sites in sites_by_language)
    raise SearchFailed(f"{where} has no source file in {labels}; check the name, commit and language.")
