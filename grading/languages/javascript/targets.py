"""Which test files a row runs."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from grading.languages.common.fixtures import readers, stem
from grading.languages.common.paths import join_path
from grading.languages.common.suite import suite_files
from grading.languages.interface import PatchedTask, SuiteFile
from grading.languages.javascript.calls import calls_for
from grading.languages.javascript.manifests import packages_above, project_of
from grading.languages.javascript.recipe import Recipe
from grading.languages.javascript.testfiles import (
    all_test_files,
    holds_tests,
    imports_in,
    may_run_tests,
    resolve,
)
from grading.languages.listed_tests import Suite
from grading.workspace.git.tree import Tree

# A list may name a whole big suite. Past this many further files, those far from the fix are left out.
MOST_FILES = 25
# Of Jest and its like, AVA, tap and Playwright.
_SNAPSHOTS = {
    r"__snapshots__/([^/]+)\.snap$": r"\1",
    r"(?:snapshots/)?([^/]+\.[cm]?[jt]sx?)\.snap$": r"\1",
    r"tap-snapshots/(.+)\.test\.cjs$": r"\1",
    r"(\.[cm]?[jt]sx?)-snapshots/.+": r"\1",
}
_EXPORTS = re.compile(r"^([ \t]*module\.exports\b|export )", re.MULTILINE)
_OWN_FOLDER = re.compile(r"\b__dirname\b|\bimport\.meta\.(?:dirname|url|glob)\b")
_FILE_IN_NAME = re.compile(r"[^\s:>|]+\.(?:[cm]?[jt]sx?|coffee)\b")


def targets(patched: PatchedTask) -> tuple[str, ...]:
    if patched.targets:
        return patched.targets
    tree, task = patched.fixed, patched.task
    own = {path for path in map(_owner_of_snapshot, patched.test_paths) if holds_tests(tree, path)}
    finder = _Finder(patched, own)
    chosen = own.union(finder.nearest(finder.files_of(task.fail_to_pass) - own))
    # A file that exports its tests is run by another.
    exporting = [path for path in own if _EXPORTS.search(tree.text(path) or "")]
    chosen.update(finder.nearest(_importers(tree, finder.files, exporting)))
    chosen = chosen or set(finder.nearest(set(_sample_runners(tree, patched.test_paths))))
    if not chosen:
        chosen = set(finder.nearest(readers(tree, finder.files, patched.test_paths) or finder.hinted()))
        # These only add to the choice, on which releases rely.
        if scripted := list(_named_by_scripts(tree, finder.files)):
            chosen.update(
                readers(tree, [*finder.files, *scripted], patched.test_paths).intersection(scripted)
            )
    # What starts such a file may define no test itself.
    exporting = [path for path in chosen if _EXPORTS.search(tree.text(path) or "")]
    starters = set(filter(may_run_tests, tree.paths() if exporting else ())).difference(finder.files)
    chosen.update(finder.nearest(_importers(tree, sorted(starters), exporting)))
    # One project is installed, so the tests of another could not run.
    projects = {project_of(tree, path).folder for path in chosen}
    further = finder.nearest(finder.files_of(task.pass_to_pass) - chosen)
    chosen.update(path for path in further if project_of(tree, path).folder in projects)
    return tuple(sorted(chosen))


def suite(patched: PatchedTask) -> list[SuiteFile]:
    tree = patched.fixed
    paths = {*all_test_files(tree), *filter(may_run_tests, tree.paths())}
    return [
        SuiteFile(path, path, next((package.folder for package in packages_above(tree, path)), ""))
        for path in sorted(paths)
    ]


def whole_suite(patched: PatchedTask, recipe: Recipe, runners: Collection[str]) -> list[str]:
    """Those of the installed project, for the row's own runners: another might need a browser."""
    tree, takes_any = patched.fixed, recipe.test_command or recipe.run_command
    return [
        path
        for path in suite_files(patched)
        if holds_tests(tree, path)
        and project_of(tree, path).folder == recipe.project
        and (takes_any or any(call.runner.name in runners for call in calls_for(tree, path)[:1]))
    ]


def _sample_runners(tree: Tree, changed: Iterable[str]) -> Iterator[str]:
    """A name that each sample's folder repeats says nothing. A test file above them lists its own folder."""
    for path in map(PurePosixPath, changed):
        above = list(map(str, path.parents[1:3]))
        sample = re.compile(rf"{re.escape(above[0])}/[^/]+/{re.escape(path.name)}") if above else None
        if sample and sum(1 for _ in filter(sample.fullmatch, tree.paths())) > 1:
            files = (file for file in tree.paths() if posixpath.dirname(file) in above)
            yield from (
                file for file in filter(may_run_tests, files) if _OWN_FOLDER.search(tree.text(file) or "")
            )


def _named_by_scripts(tree: Tree, known: Collection[str]) -> Iterator[str]:
    """Files that a script hands to a runner, though they leave it to a helper to define the tests."""
    for path in sorted(set(filter(may_run_tests, tree.paths())).difference(known)):
        scripts = (line for package in packages_above(tree, path) for line in package.scripts.values())
        if any(posixpath.basename(path) in line for line in scripts) and any(
            join_path(call.folder, word) == path for call in calls_for(tree, path) for word in call.patterns
        ):
            yield path


def _owner_of_snapshot(path: str) -> str:
    for snapshot, owner in _SNAPSHOTS.items():
        path = re.sub(snapshot, owner, path)
    return path


class _Finder:
    def __init__(self, patched: PatchedTask, own: set[str]) -> None:
        self._patched, self._own = patched, own
        self.files = sorted(own.union(all_test_files(patched.fixed)))
        self._suite = Suite(patched.fixed, patched.task.language)
        self._by_ending: defaultdict[str, list[str]] = defaultdict(list)
        for path in self.files:
            for ending in _endings(path):
                self._by_ending[ending].append(path)

    def files_of(self, names: Iterable[str]) -> set[str]:
        found: set[str] = set()
        for name in names:
            files = self._named_in(name) or self._suite.holding([name])
            found.update(self._own.intersection(files) or files)
        return found

    def hinted(self) -> set[str]:
        return {path for hint in self._patched.task.command_hints for path in self._named_in(hint)}

    def nearest(self, paths: Iterable[str]) -> list[str]:
        anchors = [*self._patched.fix_paths, *self._patched.test_paths]
        stems = {stem(path) for path in anchors} - {"index"}

        def distance(path: str) -> tuple[bool, int, str]:
            shared = (posixpath.commonpath([path, anchor]) for anchor in anchors)
            return stem(path) not in stems, -max(map(len, shared), default=0), path

        return sorted(paths, key=distance)[:MOST_FILES]

    def _named_in(self, text: str) -> list[str]:
        """Upstream's paths may start in its image's root, or in one package of several."""
        return [
            path
            for written in _FILE_IN_NAME.findall(text)
            for path in next(
                (self._by_ending[end] for end in _endings(written) if end in self._by_ending), ()
            )
        ]


def _importers(tree: Tree, files: Sequence[str], wanted: Sequence[str]) -> Iterator[str]:
    for path in files if wanted else ():
        modules = (module for module in imports_in(tree.text(path) or "") if module.startswith("."))
        if any(resolve(tree, join_path(posixpath.dirname(path), module)) in wanted for module in modules):
            yield path


def _endings(path: str) -> Iterator[str]:
    parts = path.split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))
