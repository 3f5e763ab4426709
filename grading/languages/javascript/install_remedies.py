"""The next recipe to try after a failed install."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from urllib.parse import unquote

from msgspec.structs import replace

from grading.languages.common.recipe import extended
from grading.languages.javascript.managers import PNPM_WITH_DATES, Manager
from grading.languages.javascript.manifests import Package, members, package_at
from grading.languages.javascript.outsiders import OUTSIDE, outsiders_of
from grading.languages.javascript.recipe import Recipe
from grading.workspace.git.tree import Tree

_LATER = timedelta(days=180)
_UNREACHABLE = re.compile(
    r"ls-remote|git dep|ENOTFOUND|EAI_AGAIN|codeload|Could not resolve host|api\.github"
)
_REFUSED = re.compile(
    r"^.*(\b40[34]\b|No (matching version|version matching|candidates)|Couldn't find any versions"
    r"|Unsupported platform|Request URL).*$",
    re.MULTILINE,
)
_ARCHIVE = re.compile(r"/((?:@[\w.-]+/)?([\w.-]+))/-/\2-(\d+\.\d+\.\d+[\w.+-]*)\.tgz")


def after_install(tree: Tree, recipe: Recipe, output: str) -> Iterator[Recipe]:
    if "ERESOLVE" in output:
        yield replace(recipe, install_options=extended(recipe.install_options, ["--legacy-peer-deps"]))
    if re.search("EBADDEVENGINES|EBADPLATFORM", output):
        yield replace(recipe, install_options=extended(recipe.install_options, ["--force"]))
    if "with a date before" in output or "ENOVERSIONS" in output or "NO_MATURE" in output:
        later = date.fromisoformat(recipe.as_of) + _LATER if recipe.as_of else ""
        yield replace(recipe, as_of=str(later))
    packages = members(tree, package_at(tree, recipe.project))
    refused = unquote("\n".join(found[0] for found in _REFUSED.finditer(output)))
    if releases := [f"{name}@{version}" for name, _, version in _ARCHIVE.findall(refused)]:
        yield replace(recipe, unavailable=extended(recipe.unavailable, releases))
    is_cut_off = bool(_UNREACHABLE.search(output))
    if names := _direct_dependencies(packages, refused, is_cut_off=is_cut_off):
        yield replace(recipe, left_out=extended(recipe.left_out, names))
    if any(f"{folder}/" in output for folder in recipe.skipped_folders):
        yield replace(recipe, skipped_folders=())
    # The dependency that takes a package from elsewhere would do so without the lock file, too.
    wants_outsiders = recipe.use_lock and not recipe.registry_only
    if is_cut_off and wants_outsiders and outsiders_of(tree, recipe.project, Manager(recipe.manager)):
        yield replace(recipe, registry_only=True)
    # No manager can read a manifest that is not JSON.
    elif packages[0].data:
        yield _unlocked(recipe, packages)


def _unlocked(recipe: Recipe, packages: Sequence[Package]) -> Recipe:
    """With a manager that keeps to the commit's date. Scripts may still call the project's own."""
    old = Manager(recipe.manager)
    specs = (spec for package in packages for spec in package.dependencies.values())
    is_plain = not any(spec.startswith(("workspace:", "catalog:", "link:")) for spec in specs)
    if old.name == "npm" or (is_plain and (len(packages) == 1 or old.name != "pnpm")):
        new = Manager("npm")
    else:
        is_dated = old.name == "pnpm" and old.version >= (10, 16)
        new = old if is_dated else Manager(PNPM_WITH_DATES)
    tools = [old.package] if old.package and old.name != new.name and not old.is_berry else []
    return replace(
        recipe,
        manager=new.spec,
        use_lock=False,
        install_options=("--legacy-peer-deps",) if new.name == "npm" else (),
        tools=extended(recipe.tools, tools),
        build=tuple(line.replace(old.run, new.run) for line in recipe.build),
    )


def _direct_dependencies(packages: Sequence[Package], refused: str, *, is_cut_off: bool) -> list[str]:
    """Those that the registry lacks, or that come from a host out of reach, as overrides may too."""
    forks = [
        name for name, spec in packages[0].overrides.items() if is_cut_off and name and OUTSIDE.match(spec)
    ]
    return forks + [
        name
        for package in packages
        for name, spec in package.dependencies.items()
        if (is_cut_off and (OUTSIDE.match(spec) or spec.startswith(("jsr:", "npm:@jsr/"))))
        or re.search(rf"""[\s/'"]{re.escape(name)}(@|/-/|["']| - )""", refused)
    ]
