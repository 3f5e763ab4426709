"""The next recipe to try, from what went wrong with the last."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from grading.languages.common.paths import is_inside
from grading.languages.common.recipe import extended
from grading.languages.interface import PatchedTask, Setback
from grading.languages.java import ant_files, gradle_files
from grading.languages.java.checks import CHORE
from grading.languages.java.jdks import LONG_TERM, feature_versions
from grading.languages.java.maven_remedies import for_maven, with_failsafe
from grading.languages.java.proposal import first_recipes, jdk_span, looks_for_an_address
from grading.languages.java.recipe import Recipe
from grading.workspace.git.tree import Tree

_NEEDS_JDK = re.compile(
    r"(?:invalid (?:target|source) release:|release version|requires (?:at least )?(?:JVM|Java|JDK)"
    r"(?: runtime)?(?: version)?|compatible with Java) (\d[\d.]*)"
)
_CLASS_VERSION = re.compile(r"(?:\(class file version|wrong version|major\.minor version) (\d\d)\.0")
_JDK_TOO_OLD = re.compile(r"invalid flag: --|Unrecognized (VM )?option:? '?--|module-info\.java.*expected")
_JDK_TOO_NEW = re.compile(
    r"option \S+ is no longer supported|release version [5-7] not supported|InaccessibleObjectException"
    r"|Unsupported class file major version|does not (export|\"opens)|tools\.jar|com\.sun:tools"
    r"|javax[./](xml[./](bind|ws)|annotation|activation)|NoSuchFieldError.*javac|Security Manager"
    r"|not supported by the current version of Byte Buddy|Could not determine java version"
)
_TOOLCHAIN = re.compile(
    r"languageVersion=(\d+)"
    r"|(?:toolchain definitions|(?:[Nn]o|any configured) toolchain)[\s\S]{0,200}?version='?[\[(]?([\d.]+)"
)
_NO_TAG = re.compile(
    r"(?i)No names found|No (annotated )?tags? (can describe|found)|cannot describe anything"
)
# No other version of a tool can mend these.
_UNREACHABLE = re.compile(
    r"Could not (transfer|find) artifact|Could not (GET|HEAD) |was not found in any of|UnknownHostException"
    r"|Could not find [\w.-]+:[\w.-]+:|unresolved dependency|in offline mode|valid Docker environment"
    r"|Cannot run program|SDK location not found|No plugin found for prefix"
)
# A JDK shows in what the compiler says, or in what a JVM throws. The tools' own wrappers say nothing.
_MAY_BE_THE_JDK = re.compile(
    r"COMPILATION ERROR|Compilation fail|Compile failed|\berror: |forked VM|\b(JDK|JVM|Java) (version|\d)"
    r"|\bjavax?\.[\w.]+(Error|Exception)\b|API incompatibility"
)
_MAY_LACK_AN_ADDRESS = re.compile(
    r"(?i:network ?interface|loopback|local (ip|address))|InetAddress|\bget\w*Ip\b"
)
_GRADLE_MISFIT = re.compile(
    r"Could not (find method|[gs]et unknown property)|No signature of method|Script compilation error"
    r"|Plugin with id '\w+' not found|(requires|[Mm]inimum supported) (at least )?Gradle|plugin\.api-version"
)
_GRADLE_MAJORS = range(5, 10)


def remedies(patched: PatchedTask, setbacks: Sequence[Setback], tried: Sequence[Recipe]) -> Iterator[Recipe]:
    # If a remedy led nowhere, go back to the others for the setback before it.
    for recipe, setback in reversed(list(zip(tried, setbacks, strict=True))):
        yield from _for_setback(patched, recipe, setback)
        if not setback.severe:
            return
    tools = {recipe.tool for recipe in tried}
    yield from (recipe for recipe in first_recipes(patched) if recipe.tool not in tools)


def _for_setback(patched: PatchedTask, recipe: Recipe, setback: Setback) -> Iterator[Recipe]:
    tree, evidence = patched.fixed, setback.evidence
    asked = {str(jdk) for jdk in feature_versions(map("".join, _TOOLCHAIN.findall(evidence))) if jdk >= 6}
    yield replace(recipe, other_jdks=extended(recipe.other_jdks, sorted(asked)))
    yield from (replace(recipe, jdk=str(jdk)) for jdk in _called_for(recipe.jdk_feature, evidence))
    if (
        setback.installed
        and _MAY_LACK_AN_ADDRESS.search(evidence)
        and looks_for_an_address(tree, tree.paths())
    ):
        yield replace(recipe, own_address=True)
    if setback.installed and recipe.tool == "maven" and not _UNREACHABLE.search(evidence):
        yield from with_failsafe(patched, recipe)
    if recipe.phase == "verify":
        yield replace(recipe, phase="test")
    if not setback.severe:
        return
    if _NO_TAG.search(evidence):
        yield replace(recipe, git_tag=_tag(tree))
    if recipe.tool == "ant":
        yield from _for_ant(patched, recipe, setback)
    else:
        yield from (for_maven if recipe.tool == "maven" else _for_gradle)(tree, recipe, evidence)
    if not setback.installed and recipe.tool != "ant" and _blames_a_listed_module(patched, recipe, evidence):
        # A module that only a list names must not cost the row its own tests.
        yield replace(recipe, test_roots=_own_roots(patched, recipe))
    if not _UNREACHABLE.search(evidence) and (setback.installed or _MAY_BE_THE_JDK.search(evidence)):
        possible = [jdk for jdk in jdk_span(tree, recipe).long_term() if LONG_TERM[jdk] <= tree.date.year]
        nearest = sorted(possible, key=lambda jdk: abs(jdk - recipe.jdk_feature))
        yield from (replace(recipe, jdk=str(jdk)) for jdk in nearest[:2])


def _called_for(current: int, evidence: str) -> list[int]:
    needed = feature_versions(_NEEDS_JDK.findall(evidence))
    needed += [int(number) - 44 for number in _CLASS_VERSION.findall(evidence)]
    needed += [current + 1] if _JDK_TOO_OLD.search(evidence) else []
    if (lowest := max(needed, default=0)) > current:
        return [next((jdk for jdk in LONG_TERM if jdk >= lowest), lowest)]
    return [jdk for jdk in LONG_TERM if jdk < current][-1:] if _JDK_TOO_NEW.search(evidence) else []


def _for_ant(patched: PatchedTask, recipe: Recipe, setback: Setback) -> Iterator[Recipe]:
    """Another target may have the tests on its class path, or do without a step that failed."""
    if not _UNREACHABLE.search(setback.evidence):
        targets = ant_files.test_targets(patched.fixed, recipe.project, patched.task.command_hints)
        yield from (replace(recipe, ant_target=target) for target in targets[:3])


def _tag(tree: Tree) -> str:
    tag = tree.nearest_tag() or ""
    return tag if tag and not any(Recipe(git_tag=tag).problems()) else "0.0.1"


def _for_gradle(tree: Tree, recipe: Recipe, evidence: str) -> Iterator[Recipe]:
    failed = re.findall(r"Execution failed for task '(:[\w:.-]+)'", evidence)
    checks = [
        task
        for task in failed
        if CHORE.search(name := task.rpartition(":")[2]) and not name.startswith("compile")
    ]
    yield replace(recipe, options=extended(recipe.options, [f"--exclude-task={task}" for task in checks]))
    if _GRADLE_MISFIT.search(evidence):
        # The wrapper's own version could not be had, or there is none: step away from the commit's.
        stated = gradle_files.wrapper_version(tree, recipe.project) or gradle_files.major_of(tree.date)
        major = int(stated.partition(".")[0])
        for other in (other for other in (major + 1, major - 1) if other in _GRADLE_MAJORS):
            moved = replace(recipe, tool_version=str(other))
            possible = jdk_span(tree, moved)
            yield replace(
                moved, jdk=str(max(possible.lowest, _at_most(recipe.jdk_feature, possible.highest)))
            )


def _at_most(jdk: int, highest: int) -> int:
    return jdk if jdk <= highest else max(known for known in LONG_TERM if known <= highest)


def _blames_a_listed_module(patched: PatchedTask, recipe: Recipe, evidence: str) -> bool:
    """If the compiler rejected a module of the row's own tests, building fewer others changes nothing."""
    modules = [root.rpartition("src/")[0] for root in _own_roots(patched, recipe)]
    return not any(
        re.search(rf"/repository/{re.escape(module)}src/\S+:\[?\d+(,\d+\]|: error)", evidence)
        for module in modules
    )


def _own_roots(patched: PatchedTask, recipe: Recipe) -> tuple[str, ...]:
    own = [root for root in recipe.test_roots if any(is_inside(path, root) for path in patched.test_paths)]
    return tuple(own) or recipe.test_roots[:1]
