"""The next recipe to try after a known kind of failure."""

import re
import sys
from collections.abc import Iterator, Sequence
from datetime import timedelta

from msgspec.structs import replace
from packaging.utils import canonicalize_name

from grading.languages.common.causes import without_colour
from grading.languages.common.conda_names import missing_packages
from grading.languages.common.recipe import extended
from grading.languages.interface import PatchedTask, Setback
from grading.languages.python import requirements
from grading.languages.python.manifests import Manifests
from grading.languages.python.recipe import Recipe, project_of
from grading.languages.python.runners import Runner
from grading.languages.python.signs import (
    ABSENT_MODULE,
    DISTRIBUTIONS,
    ERROR_LINE,
    MISSING_MODULE,
    NEEDS_OPTIMISING,
    NO_LIBRARIES,
    NOT_STARTED,
    PLUGIN_SIGNS,
    STRICT_COMPILER,
    UNBUILDABLE,
)
from grading.languages.python.versions import minor_of, settled


def remedies(patched: PatchedTask, setbacks: Sequence[Setback], tried: Sequence[Recipe]) -> Iterator[Recipe]:
    # Where conda-forge could not help, go back to the failure that it was meant to mend.
    last = next((setback for setback in reversed(setbacks) if setback.evidence != NO_LIBRARIES), None)
    if tried[-1].commands or not last:
        return
    recipe = Recipe.read(last.environment.recipe)
    yield replace(recipe, conda_packages=extended(recipe.conda_packages, missing_packages(last.evidence)))
    yield _other_flags(recipe, last.evidence)
    ideas = _after_tests if last.installed else _after_install
    yield from ideas(recipe, last, project_of(patched), tried[0])


def _after_install(recipe: Recipe, setback: Setback, project: Manifests, first: Recipe) -> Iterator[Recipe]:
    if unbuildable := UNBUILDABLE.search(setback.evidence):
        # A lock can be older than the interpreter, and name releases that have no wheel for it.
        yield replace(recipe, lock_file="")
        yield replace(recipe, left_out=extended(recipe.left_out, [canonicalize_name(unbuildable[1])]))
    elif "No solution found" in setback.evidence:
        yield replace(recipe, requirements=extended((), map(requirements.name_of, recipe.requirements)))
        yield _later(recipe, first)
        if recipe.install:
            yield replace(recipe, requirements=(), extras=())
    elif recipe.install:
        missing = _missing(setback.evidence, recipe, project)
        yield replace(recipe, build_requirements=extended(recipe.build_requirements, missing))
        if _versions_matter(setback.evidence, project):
            yield _other_python(recipe, first)
        needs = extended(recipe.requirements, requirements.for_running(project))
        yield replace(
            recipe,
            install=False,
            build_env={},
            pythons=first.pythons,
            build_requirements=(),
            requirements=needs,
        )


def _after_tests(recipe: Recipe, setback: Setback, project: Manifests, first: Recipe) -> Iterator[Recipe]:
    missing = _missing(setback.evidence, recipe, project)
    missing += [plugin for plugin, sign in PLUGIN_SIGNS.items() if re.search(sign, setback.evidence)]
    more = replace(recipe, requirements=extended(recipe.requirements, missing))
    if missing and recipe.requirements != first.requirements:
        # Missing modules show one at a time, so after the second take all that the project offers.
        more = replace(more, extras=extended(more.extras, ["all", "full", "complete", "dev"]))
    yield more
    if setback.severe:
        if not setback.evidence and recipe.runner_options[:1] == ("-k",):
            # The collector does not name its cases after their files.
            yield replace(recipe, runner_options=recipe.runner_options[2:])
        if re.search(r"^E +\S*DeprecationWarning", setback.evidence, re.MULTILINE):
            yield replace(
                recipe, runner_options=extended(recipe.runner_options, ["-Wignore::DeprecationWarning"])
            )
        if setback.evidence == "" or NOT_STARTED.search(setback.evidence):
            yield _other_runner(recipe)
        if _versions_matter(setback.evidence, project):
            yield replace(recipe, lock_file="")
        if recipe.install and _versions_matter(setback.evidence, project):
            yield _other_python(recipe, first)
            yield _later(recipe, first)
        has_hooks = any(f"/{path}".endswith("/conftest.py") for path in project.paths)
        if has_hooks and "while importing test module" in setback.evidence:
            # A project with a runner of its own may leave its pytest hooks broken for years.
            yield replace(recipe, pythons=first.pythons, as_of=first.as_of, runner_options=("--noconftest",))
        if recipe.runner is not Runner.PYTEST:
            yield _other_runner(replace(recipe, pythons=first.pythons, as_of=first.as_of))


def _versions_matter(evidence: str, project: Manifests) -> bool:
    """False where every error is a missing module that no other version would bring."""
    absent = [ABSENT_MODULE.search(line) for line in set(ERROR_LINE.findall(without_colour(evidence)))]
    # Python gains and loses modules, and packages move theirs about.
    return not absent or any(
        not found or found[1] in sys.stdlib_module_names or (found[2] and not _is_own(found[1], project))
        for found in absent
    )


def _other_flags(recipe: Recipe, evidence: str) -> Recipe:
    flags = recipe.build_env.get("CPPFLAGS", "").split()
    if NEEDS_OPTIMISING.search(evidence):
        flags = [flag for flag in flags if flag != "-O0"]
    flags += [flag for flag, sign in STRICT_COMPILER.items() if re.search(sign, evidence)]
    changed = {"CPPFLAGS": " ".join(dict.fromkeys(flags))} if flags and recipe.install else {}
    return replace(recipe, build_env=recipe.build_env | changed)


def _missing(evidence: str, recipe: Recipe, project: Manifests) -> list[str]:
    """Only names that are well known or that the project mentions: a guess could be anybody's package."""
    found = []
    for module in sorted(set(MISSING_MODULE.findall(evidence)) - set(recipe.modules)):
        guesses = map(canonicalize_name, (module, f"python-{module}", f"py{module}"))
        if module in DISTRIBUTIONS:
            found.append(DISTRIBUTIONS[module])
        elif not (module.startswith("_") or module.endswith("_") or _is_own(module, project)):
            found += [guess for guess in guesses if guess in project.mentioned][:1]
    return found


def _is_own(module: str, project: Manifests) -> bool:
    return any(
        f"/{path}".endswith(f"/{module}/__init__.py") and path.count("/") < 3 for path in project.paths
    )


def _other_runner(recipe: Recipe) -> Recipe:
    if recipe.runner is not Runner.PYTEST:
        return replace(recipe, runner=Runner.PYTEST, runner_options=())
    if recipe.script or "DJANGO_SETTINGS_MODULE" in recipe.env:
        return replace(recipe, runner=Runner.DJANGO, runner_options=())
    return recipe


def _other_python(recipe: Recipe, first: Recipe) -> Recipe:
    others = first.pythons[1:]
    if "numpy" in map(requirements.name_of, recipe.build_requirements):
        # The day's NumPy has no wheel for a later Python, and takes many minutes to compile.
        others = tuple(each for each in others if settled(minor_of(each)) <= recipe.as_of)
    return replace(recipe, pythons=others or first.pythons)


def _later(recipe: Recipe, first: Recipe) -> Recipe:
    """A commit may need a release that came out just after it."""
    return replace(recipe, as_of=first.as_of + timedelta(days=180))
