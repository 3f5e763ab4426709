"""The changes to a recipe that Maven's own errors call for."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from grading.languages.common.paths import is_inside
from grading.languages.common.recipe import extended
from grading.languages.interface import PatchedTask
from grading.languages.java import poms
from grading.languages.java.checks import CHORE, short_name, skip_options_after_failure
from grading.languages.java.maven_runners import failsafe_options
from grading.languages.java.recipe import Recipe
from grading.languages.java.report import build_failure
from grading.languages.java.targets import is_test_source
from grading.workspace.git.tree import Tree

_FAILED_STEP = re.compile(r"Failed to execute goal [\w.-]+:([\w.-]+):[^:\s]+:?([\w-]*)(?: \(([^)\n]+)\))?")
_MISSING_PLUGIN = re.compile(r"Plugin [\w.-]+:([\w.-]+):\S+ or one of its dependencies could not be resolved")
_MISSING_ARTIFACT = re.compile(r"(?:artifact|find|resolved:) [\w.-]+:([\w.-]+):")
_ESSENTIAL = ("compiler", "surefire", "failsafe", "resources")
# It failed, or the build misses something that it left out.
_OUR_EXTENSION = re.compile(
    r"patchbench\.maven|PatchBench's extension|test-classes|:tests:|jacoco|main class [@$]\{"
)
# The snapshot itself may still be there, with what the release lacks.
_RELEASE_FALLS_SHORT = re.compile(r"stands in for \S+-SNAPSHOT\n[\s\S]*COMPILATION ERROR")
_NEEDS_JARS = re.compile(
    r"has not been packaged yet|MDEP-(98|187)|Failed to parse plugin descriptor"
    r"|(artifact|Failure to find|resolved:) [\w.-]+:[\w.-]+:(jar|test-jar|zip|war):[\w.:-]*SNAPSHOT"
)


def for_maven(tree: Tree, recipe: Recipe, evidence: str) -> Iterator[Recipe]:
    steps = [*_FAILED_STEP.findall(evidence), *((name, "", "") for name in _MISSING_PLUGIN.findall(evidence))]
    options = list(skip_options_after_failure(plugin for plugin, _, _ in steps))
    if "warnings found and -Werror" in evidence:
        options.append("-Dmaven.compiler.failOnWarning=false")
    if "Could not find the selected project in the reactor" in evidence:
        options += _profile_options(tree, recipe)
    yield replace(recipe, options=extended(recipe.options, options))
    chores = [
        f"{name}@{execution}" if execution else name
        for plugin, goal, execution in steps
        if (name := short_name(plugin)) not in _ESSENTIAL and CHORE.search(f"{name} {goal} {execution}")
    ]
    yield replace(recipe, left_out_plugins=extended(recipe.left_out_plugins, chores))
    # If the tests need what one of these makes, the next try will say so.
    absent = [name for name in map(short_name, _MISSING_PLUGIN.findall(evidence)) if name not in _ESSENTIAL]
    yield replace(recipe, left_out_plugins=extended(recipe.left_out_plugins, absent))
    if any(short_name(plugin) == "toolchains" for plugin, _, _ in steps):
        # It wants one vendor's JDK, or to download its own. The recipe's JDK then builds everything.
        yield replace(recipe, left_out_plugins=extended(recipe.left_out_plugins, ["toolchains"]))
    if re.search(r"requires Maven version|NoSuchMethodError.*org\.(apache\.maven|eclipse\.aether)", evidence):
        yield replace(recipe, tool_version="3.9")
    modules = _missing_modules(tree, recipe, evidence)
    if modules or _NEEDS_JARS.search(evidence):
        phase = "package" if recipe.phase == "test" else recipe.phase
        yield replace(recipe, phase=phase, options=extended(recipe.options, modules))
    if _OUR_EXTENSION.search(build_failure(evidence)) or _RELEASE_FALLS_SHORT.search(evidence):
        yield replace(recipe, plain_maven=True)


def _missing_modules(tree: Tree, recipe: Recipe, evidence: str) -> list[str]:
    """Maven does not see that it must build a module which only a plug-in's settings name."""
    missing = set(_MISSING_ARTIFACT.findall(build_failure(evidence)))
    built = poms.reactor(tree, recipe.project).values() if missing else ()
    names = (pom.xml.findtext("artifactId", "").strip() for pom in built)
    return [f"--projects=:{name}" for name in names if name in missing]


def with_failsafe(patched: PatchedTask, recipe: Recipe) -> Iterator[Recipe]:
    for path in filter(is_test_source, patched.test_paths):
        if (options := failsafe_options(patched.fixed, path)) is not None:
            yield replace(recipe, phase="verify", options=extended(recipe.options, options))


def _profile_options(tree: Tree, recipe: Recipe) -> Iterator[str]:
    for root in recipe.test_roots:
        for pom in poms.reactor(tree, recipe.project, all_profiles=True).values():
            for profile in pom.profiles():
                if any(is_inside(root, module) for module in {*pom.modules(profile)} - {*pom.modules()}):
                    yield f"-P{profile}"
                    break
