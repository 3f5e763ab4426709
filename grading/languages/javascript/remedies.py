"""The next recipe to try after a known kind of failure."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from grading.languages.common.causes import Lack, lack_in, missing_programs
from grading.languages.common.recipe import extended
from grading.languages.interface import PatchedTask, Setback
from grading.languages.javascript.builder import BUILD_FAILED, MAY_FAIL
from grading.languages.javascript.builds import Builds, commits_built_output, with_programs
from grading.languages.javascript.calls import calls_for
from grading.languages.javascript.install_remedies import after_install
from grading.languages.javascript.managers import Manager
from grading.languages.javascript.manifests import Package, members, package_at
from grading.languages.javascript.node_remedies import other_nodes
from grading.languages.javascript.outsiders import outsiders_of
from grading.languages.javascript.recipe import Recipe
from grading.languages.javascript.runners import RUNNERS
from grading.languages.javascript.targets import targets
from grading.languages.javascript.variables import with_node_option
from grading.languages.javascript.workspaces import skipped_members

_MISSING = re.compile(
    r"""(?:Cannot find (?:module|package)|Failed to (?:resolve (?:entry for package|import)|load url)"""
    r"""|Could not (?:resolve|locate module)|Can't resolve"""
    r"""|ENOENT: no such file or directory, \w+) ["']?([^"'\s]+)"""
)
_UNCOMPILED = re.compile(
    r"Unknown file extension|ERR_UNKNOWN_FILE_EXTENSION|SyntaxError|imported from \S+\.ts\b"
)
_NO_ADDON = re.compile(r"locate the bindings file|No native build was found|Cannot find module '\S+\.node'")
_NODE_OPTIONS = {
    "ERR_OSSL_EVP_UNSUPPORTED|envelope routines::unsupported": "--openssl-legacy-provider",
    "without --experimental-vm-modules": "--experimental-vm-modules",
    f"(?s){re.escape(BUILD_FAILED)}.*heap out of memory": "--max-old-space-size=6144",
}
# A guessed name could be anybody's package, so only these and the project's own peers are added.
_WELL_KNOWN = {"chai", "sinon", "should", "jsdom", "jest-environment-jsdom", "ts-node", "tsx", "typescript"}
_WELL_KNOWN |= {runner.name for runner in RUNNERS if runner.is_a_package}


def remedies(patched: PatchedTask, setbacks: Sequence[Setback], tried: Sequence[Recipe]) -> Iterator[Recipe]:
    recipe, last = tried[-1], setbacks[-1]
    if last.installed:
        files = targets(patched)
        yield from _for_named_causes(patched, files, recipe, last.evidence)
        yield from _other_builds(patched, files, last, tried)
        yield from _more_packages(patched, recipe, last.evidence)
    elif not recipe.commands:
        yield from after_install(patched.fixed, recipe, last.evidence)
    yield from other_nodes(setbacks, tried)


def _for_named_causes(
    patched: PatchedTask, files: Sequence[str], recipe: Recipe, errors: str
) -> Iterator[Recipe]:
    """Each is the recipe itself, and so passed over, where it has nothing to add."""
    programs = [name.removesuffix("x") for name in missing_programs(errors)]
    yield with_programs(recipe, programs, patched.fixed)
    for sign, option in _NODE_OPTIONS.items():
        if re.search(sign, errors):
            yield replace(recipe, env=with_node_option(recipe.env, option))
    refused = re.search(r"(--[\w-]+)\S* is not allowed in NODE_OPTIONS", errors)
    if refused and (options := recipe.env.get("NODE_OPTIONS")):
        rest = (word for word in options.split() if not word.startswith(refused[1]))
        yield replace(recipe, env={**recipe.env, "NODE_OPTIONS": " ".join(rest)})
    # Yarn 2 and later run no script unless the committed lock file matches the manifests.
    if "seem to be present in your lockfile" in errors:
        yield replace(recipe, build=tuple(line.replace("yarn run ", "npm run ") for line in recipe.build))
    if _NO_ADDON.search(errors):
        yield replace(recipe, fewer_addons=False)
    if _UNCOMPILED.search(errors) and (loading := _with_typescript_loader(patched, files, recipe)):
        yield loading


def _other_builds(
    patched: PatchedTask, files: Sequence[str], last: Setback, tried: Sequence[Recipe]
) -> Iterator[Recipe]:
    tree, recipe, errors = patched.fixed, tried[-1], last.evidence
    packages = members(tree, package_at(tree, recipe.project))
    missing = _MISSING.findall(errors)
    owners = [_member_of(name, packages) for name in missing]
    lacks_output = any(owners) or any(name.startswith((".", "/", "#")) for name in missing)
    failed = BUILD_FAILED in errors
    # A late step may fail after the output is written. Not so where stale output could then take its place.
    if failed and not commits_built_output(tree):
        yield replace(recipe, build=tuple(line + MAY_FAIL for line in _strict(recipe.build)))
    # A build that wants the network gives way to no larger one, and the row's own is not ours to change.
    if not (recipe.build and (recipe.commands or lack_in(errors) is Lack.HOST)):
        builds, known = Builds(tree, recipe, files), {_strict(each.build) for each in tried}
        if failed or (lacks_output and (last.severe or not recipe.build)):
            others = builds.ladder(list(filter(None, owners)), only_those=bool(owners) and all(owners))
            yield from (other for other in others if other.build not in known)
        elif last.severe and not (recipe.build or missing or lack_in(errors)):
            yield from builds.of_project()
    if failed:
        yield replace(recipe, build=())


def _strict(build: Sequence[str]) -> tuple[str, ...]:
    return tuple(line.removesuffix(MAY_FAIL) for line in build)


def _member_of(module: str, packages: Sequence[Package]) -> Package | None:
    """The member that an import names, or reaches through its link."""
    name = _package_of(module.rpartition("node_modules/")[2])
    return next((package for package in packages if package.text("name") == name and name), None)


def _more_packages(patched: PatchedTask, recipe: Recipe, errors: str) -> Iterator[Recipe]:
    if recipe.commands:
        return
    project = package_at(patched.fixed, recipe.project)
    packages = members(patched.fixed, project)
    missing = {_package_of(name) for name in (*_MISSING.findall(errors), *missing_programs(errors))}
    missing -= {package.text("name") for package in packages} | set(project.dependencies)
    # A package can be found without being asked for, when another member's install has put it within reach.
    if any(missing.intersection(p.dependencies) for p in skipped_members(packages, recipe.skipped_folders)):
        yield replace(recipe, skipped_folders=())
    if recipe.registry_only:
        absent = outsiders_of(patched.fixed, recipe.project, Manager(recipe.manager))
        if absent & {_package_of(name.rpartition("node_modules/")[2]) for name in _MISSING.findall(errors)}:
            yield replace(recipe, registry_only=False)
    known = dict.fromkeys(_WELL_KNOWN, "*")
    known |= {name: spec for package in packages for name, spec in package.table("peerDependencies").items()}
    if wanted := [f"{name}@{known[name]}" for name in sorted(missing.intersection(known))]:
        yield replace(recipe, packages=extended(recipe.packages, wanted))


def _with_typescript_loader(patched: PatchedTask, files: Sequence[str], recipe: Recipe) -> Recipe | None:
    """A project may compile its tests and run the output. We run the source, so it needs a loader."""
    sources = [path for path in files if path.endswith((".ts", ".tsx", ".mts", ".cts"))]
    runners = {call.runner.name for path in sources for call in calls_for(patched.fixed, path)[:1]}
    has_loader = re.search("tsx|ts-node", recipe.env.get("NODE_OPTIONS", ""))
    if recipe.commands or has_loader or runners.isdisjoint({"mocha", "node"}):
        return None
    modern = patched.fixed.date.year >= 2024
    loader, option = ("tsx", "--import=tsx") if modern else ("ts-node", "-r ts-node/register/transpile-only")
    return replace(
        recipe, packages=extended(recipe.packages, [loader]), env=with_node_option(recipe.env, option)
    )


def _package_of(module: str) -> str:
    return "/".join(module.split("/")[: 2 if module.startswith("@") else 1])
