"""A row's first recipe, from its build files and CI configuration."""

import posixpath
import re
from collections.abc import Iterable

from msgspec.structs import replace

from grading.languages.common.paths import is_inside
from grading.languages.interface import PatchedTask
from grading.languages.java import ant_files, gradle_files, poms
from grading.languages.java.checks import skip_options
from grading.languages.java.jdks import Span, choose_jdk, feature_versions, span
from grading.languages.java.maven_runners import failsafe_options
from grading.languages.java.recipe import Recipe
from grading.languages.java.targets import SOURCE, source_root, targets
from grading.workspace.git.tree import Tree

# Maven comes first unless the row's commands name another tool.
_NAMED = {"gradle": re.compile("gradle"), "ant": re.compile(r"(?m)(^|[(;&] ?)ant ")}
_SKIPS_TESTS = ("skipTests", "maven.test.skip", "maven.test.skip.exec", "skipITs")


def first_recipe(patched: PatchedTask) -> Recipe | None:
    return next(iter(first_recipes(patched)), None)


def first_recipes(patched: PatchedTask) -> list[Recipe]:
    """One for each build tool that the tests' folder has files for, the likelier first."""
    tree, task = patched.fixed, patched.task
    own_first = sorted(targets(patched), key=lambda path: path not in patched.test_paths)
    roots = list(dict.fromkeys(source_root(tree, path) for path in own_first))
    if not roots:
        return []
    hints = [*task.env_setup_cmds, *task.command_hints]
    own = [path for path in own_first if path in patched.test_paths]
    recipes = list(filter(None, (_maven(tree, roots, own), _gradle(tree, roots), _ant(tree, roots, hints))))
    commands = "\n".join(hints)
    recipes.sort(key=lambda recipe: not (recipe.tool in _NAMED and _NAMED[recipe.tool].search(commands)))
    return [
        replace(
            recipe,
            jdk=str(choose_jdk(jdk_span(tree, recipe), tree, hints)),
            commands=task.env_setup_cmds,
            own_address=looks_for_an_address(tree, [*own_first, *_helpers(tree, recipe)]),
        )
        for recipe in recipes
    ]


def looks_for_an_address(tree: Tree, paths: Iterable[str]) -> bool:
    return any("getNetworkInterfaces" in (tree.text(path) or "") for path in paths if SOURCE.search(path))


def _helpers(tree: Tree, recipe: Recipe) -> list[str]:
    inside = (path for path in tree.paths() if any(is_inside(path, root) for root in recipe.test_roots))
    return [path for path in inside if not re.search(r"(Tests?|IT)\.\w+$", path)]


def jdk_span(tree: Tree, recipe: Recipe) -> Span:
    if recipe.tool == "maven":
        lineages = _lineages(tree, recipe.test_roots)
        levels = [level for lineage in lineages for level in poms.language_levels(lineage)]
        required = [jdk for lineage in lineages for jdk in poms.required_jdks(lineage)]
        return span(feature_versions(levels), feature_versions(required))
    if recipe.tool == "ant":
        return span(feature_versions(ant_files.language_levels(tree, recipe.project)), ())
    text = gradle_files.scripts(tree, recipe.test_roots)
    gradle = recipe.tool_version or gradle_files.wrapper_version(tree, recipe.project)
    possible = span(feature_versions(gradle_files.LANGUAGE_LEVEL.findall(text)), (), gradle)
    if daemon := gradle_files.daemon_jdk(tree, recipe.project):
        return Span(daemon, daemon)
    # Running Gradle on the toolchain's own version saves fetching a second JDK.
    toolchains = set(feature_versions(gradle_files.TOOLCHAIN.findall(text))) & set(possible.long_term())
    return Span(max(toolchains), max(toolchains)) if toolchains else possible


def _maven(tree: Tree, roots: list[str], own: list[str]) -> Recipe | None:
    module = poms.module_of(tree, roots[0])
    if module is None:
        return None
    project = poms.project_of(tree, module)
    built = poms.reactor(tree, project)
    roots = [roots[0], *(root for root in roots[1:] if poms.module_of(tree, root) in built)]
    wrapper = tree.text(posixpath.join(project, ".mvn/wrapper/maven-wrapper.properties")) or ""
    version = re.search(r"apache-maven-(?:(3\.(?:9|\d\d))|4)\.", wrapper)
    in_use = [pom for lineage in _lineages(tree, roots) for pom in lineage]
    switched_off = [
        name for name in _SKIPS_TESTS if poms.value_of(name, poms.lineage(tree, module)) == "true"
    ]
    # A profile can bring much else, so Failsafe in one waits until Surefire has failed.
    needs_failsafe = any(failsafe_options(tree, path) == () for path in own)
    return Recipe(
        tool="maven",
        # Maven 3.8 builds what earlier wrappers did, and 3.9 comes nearest to 4.
        tool_version=(version[1] or "3.9") if version else "",
        project=project,
        test_roots=tuple(roots),
        phase="verify" if needs_failsafe else "test",
        options=(*skip_options(poms.plugins(in_use)), *(f"-D{name}=false" for name in switched_off)),
    )


def _gradle(tree: Tree, roots: list[str]) -> Recipe | None:
    project = gradle_files.project_of(tree, roots[0])
    if project is None:
        return None
    return Recipe("gradle", project=project, test_roots=tuple(r for r in roots if is_inside(r, project)))


def _ant(tree: Tree, roots: list[str], hints: list[str]) -> Recipe | None:
    project = ant_files.project_of(tree, roots[0])
    if project is None:
        return None
    inside = tuple(root for root in roots if is_inside(root, project))
    return Recipe(
        "ant", project=project, test_roots=inside, ant_target=ant_files.test_targets(tree, project, hints)[0]
    )


def _lineages(tree: Tree, roots: list[str] | tuple[str, ...]) -> list[list[poms.Pom]]:
    modules = {poms.module_of(tree, root) for root in roots}
    return [poms.lineage(tree, module) for module in modules if module is not None]
