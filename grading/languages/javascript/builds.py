"""Whether tests import built output, and the commands that make it."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from grading.languages.common.paths import join_path
from grading.languages.common.recipe import extended
from grading.languages.javascript.managers import PROGRAMS, Manager, tool_for
from grading.languages.javascript.manifests import Package, members, package_at, packages_above
from grading.languages.javascript.recipe import Recipe
from grading.languages.javascript.scripts import in_folder
from grading.languages.javascript.steps import BUILDS, Step, Steps
from grading.languages.javascript.testfiles import imports_in, in_test_area, resolve
from grading.languages.javascript.workspaces import with_dependencies
from grading.workspace.git.tree import Tree

_OUTPUT = re.compile(r"(^|/)(dist|build|out|umd|bundles?)(/|$)")
_BUILD_SCRIPTS = ("build", "compile", "bundle", "dist", "prepare", "prepack", "prepublishOnly", "prepublish")
_CLEANS = re.compile(r"((shx )?(rm|rimraf|del|del-cli|premove) [^\n;&|]*\n?)+")
_GENERATOR = re.compile(r"(build:)?(generate|codegen|gen)")
_PROGRAM = re.compile(rf"(?<![\w./@:-])({'|'.join(PROGRAMS)})x?(?= |$)", re.MULTILINE)
_CONFIGURATION = re.compile(r"(^|/)((jest|vite|babel|tsconfig|webpack|karma|\.babelrc)[^/]*|package\.json)$")
_MAPS = re.compile(r'[aA]lias|moduleNameMapper|[rR]esolver|"paths"|[tT]sconfigPaths|preconstruct')
# Each step with the folder that it runs in.
_Plan = list[tuple[str, Step]]


def imports_built_output(tree: Tree, files: Iterable[str]) -> bool:
    """Follows imports through the tests' own helpers."""
    waiting, seen = list(files), set(files)
    while waiting:
        for path in _imported_paths(tree, waiting.pop()):
            found = resolve(tree, path)
            if _is_output(path, found):
                return True
            if found and found not in seen and in_test_area(found):
                seen.add(found)
                waiting.append(found)
    return False


def _is_output(path: str, found: str | None) -> bool:
    """Not every missing file is: tests quote imports too. A real one shows up by failing."""
    if found:
        return bool(_OUTPUT.search(found)) and not re.search(r"(^|/)src/|\.tsx?$", found)
    return bool(_OUTPUT.search(path) or re.search(r"(^|/)(lib|esm?|cjs)(/|$)", path))


def _imported_paths(tree: Tree, file: str) -> Iterator[str]:
    """A package's folder stands for its entry point."""
    packages = packages_above(tree, file)
    for module in imports_in(tree.text(file) or ""):
        path = join_path(posixpath.dirname(file), module.partition("?")[0])
        if package := next((p for p in packages if module.startswith(".") and p.folder == path), None):
            yield package.path(package.text("main") or "index")
        elif module.startswith(".") and "node_modules" not in module and "fixture" not in module:
            yield path
        elif package := next((p for p in packages if p.text("name") == module and "exports" in p.data), None):
            # Runners often map this name to the source, so a missing entry point proves nothing.
            yield from filter(tree.blob_id, [package.path(package.text("main"))])


class Builds:
    """The ways to build what some test files need, each as the recipe with that `build`."""

    def __init__(self, tree: Tree, recipe: Recipe, files: Sequence[str]) -> None:
        self._tree, self._recipe, self._manager = tree, recipe, Manager(recipe.manager)
        self._files = files
        self._root = package_at(tree, recipe.project)
        self._members = members(tree, self._root)
        homes = {p.folder: p for file in files for p in packages_above(tree, file)[:1]}
        # A manifest among the tests may only say which kind of module they are.
        self._homes = [p for p in homes.values() if p.scripts or p in self._members] or [self._root]

    def first(self) -> Recipe:
        """Only what the tests are seen to need."""
        if imports_built_output(self._tree, self._files):
            return self._with(self._of_packages(self._homes) or self._of_home(self._root))
        imported = {module for file in self._files for module in imports_in(self._tree.text(file) or "")}
        named = (p for p in self._members[1:] if p.text("name") in imported and p not in self._homes)
        lacking = [package for package in named if not _has_entry(self._tree, package)]
        return self._with(self._of_siblings(lacking) if lacking and not self._maps_names() else [])

    def of_project(self) -> Iterator[Recipe]:
        """All that the project does between its install and its tests, if anything."""
        preludes = [placed for home in self._homes for placed in self._placed(home, None)]
        if plan := self._after_install() + (preludes or self._placed(self._root, None)):
            yield self._with(plan)

    def ladder(self, lacking: Sequence[Package], *, only_those: bool) -> Iterator[Recipe]:
        """Cheapest first. `lacking` are members whose output was missed."""
        set_up, own = self._after_install(), self._of_packages([*lacking, *self._homes])
        generated = [
            placed
            for package in (self._root, *self._homes)
            for name in filter(_GENERATOR.fullmatch, package.scripts)
            for placed in self._placed(package, name)
        ]
        whole = [placed for home in self._homes for placed in self._of_sibling(home)]
        plans = (
            [] if any(re.search("build|compile|tsc", step.text) for _, step in set_up) else set_up,
            self._of_siblings(lacking) if only_those else [],
            own or self._of_home(self._root),
            self._of_home(self._root) if self._root not in self._homes else [],
            set_up + generated + own + whole,
        )
        return (self._with(plan) for plan in plans if plan)

    def _maps_names(self) -> bool:
        """Whether some configuration may lead a member's name to its source."""
        folders = {self._root.folder, *(home.folder for home in self._homes)}
        paths = (path for path in self._tree.paths() if posixpath.dirname(path) in folders)
        return any(_MAPS.search(self._tree.text(path) or "") for path in paths if _CONFIGURATION.search(path))

    def _of_siblings(self, lacking: Sequence[Package]) -> _Plan:
        needed = with_dependencies([*lacking, *self._homes], self._members)
        return [placed for p in needed if p not in self._homes for placed in self._of_sibling(p)]

    def _of_packages(self, wanted: Sequence[Package]) -> _Plan:
        return [
            placed
            for package in with_dependencies(wanted, self._members)
            for placed in (self._of_home if package in self._homes else self._of_sibling)(package)
        ]

    def _of_home(self, package: Package) -> _Plan:
        """What its test script builds before the runner starts, or else its build."""
        prelude = self._placed(package, None)
        # Whatever only cleans is no build, and would remove what one has made.
        making = [(folder, step) for folder, step in prelude if not _CLEANS.fullmatch(step.text)]
        builds = any(BUILDS.search(f"{step.line} {step.text}") for _, step in making)
        return prelude if builds else self._of_sibling(package) + making

    def _of_sibling(self, package: Package) -> _Plan:
        if plan := next(filter(None, (self._placed(package, name) for name in _BUILD_SCRIPTS)), None):
            return plan
        is_nx = "nx" in self._root.dependencies and package != self._root
        if is_nx and self._tree.blob_id(package.path("project.json")):
            return [(package.folder, Step("npx nx build", ""))]
        return []

    def _after_install(self) -> _Plan:
        """The project's own install scripts, which the install leaves out since they read the source."""
        plan: _Plan = []
        for package in (self._root, *self._homes):
            if self._tree.blob_id(package.path("binding.gyp")) and "install" not in package.scripts:
                plan.append((package.folder, Step("npx -c 'node-gyp rebuild'", "")))
            for name in ("install", "postinstall", "prepare"):
                plan += self._placed(package, name)
        return plan

    def _placed(self, package: Package, script: str | None) -> _Plan:
        """None stands for what comes before the tests."""
        steps = Steps(package, self._manager)
        return [(package.folder, step) for step in (steps.of(script) if script else steps.before_tests())]

    def _with(self, plan: _Plan) -> Recipe:
        lines = dict.fromkeys(in_folder(folder, step.line) for folder, step in plan)
        programs = [name for _, step in plan for name in _PROGRAM.findall(step.text)]
        return with_programs(replace(self._recipe, build=tuple(lines)), programs, self._tree)


def _has_entry(tree: Tree, package: Package) -> bool:
    """Any code that it offers, under whichever condition."""
    stated = json.dumps([package.data.get(key) for key in ("main", "module", "exports")])
    entries = [
        path
        for path in re.findall(r'"([^"]*[./][^"]+)"(?!:)', stated)
        if not path.endswith((".d.ts", ".json"))
    ]
    return any(resolve(tree, package.path(path)) for path in entries or ["index"])


def with_programs(recipe: Recipe, programs: Iterable[str], tree: Tree) -> Recipe:
    """With those that a registry has, unless the recipe brings them already."""
    present = {spec.partition("@")[0] for spec in (recipe.manager, *recipe.tools)}
    project = package_at(tree, recipe.project)
    wanted = [tool_for(name, tree, project) for name in programs if name in PROGRAMS.keys() - present]
    return replace(recipe, tools=extended(recipe.tools, wanted))


def commits_built_output(tree: Tree) -> bool:
    code = (path for path in tree.paths() if not path.endswith(".d.ts"))
    return any(_OUTPUT.search(posixpath.dirname(path)) and "dist" in path for path in code)
