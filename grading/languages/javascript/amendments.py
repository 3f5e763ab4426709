"""What has to change in a project's manifests before one install can serve every state of a row."""

import json
from collections.abc import Iterator, Sequence

import yaml

from grading.languages.common.paths import folders_above
from grading.languages.javascript.managers import Manager
from grading.languages.javascript.manifests import (
    DEPENDENCY_KEYS,
    MANIFEST,
    Package,
    members,
    name_and_range,
    overridden_name,
    package_at,
    workspace_patterns,
)
from grading.languages.javascript.outsiders import OUTSIDE
from grading.languages.javascript.recipe import Recipe
from grading.workspace.git.tree import Tree
from grading.workspace.toolchains.model import numbers


def amended_files(recipe: Recipe, trees: Sequence[Tree]) -> dict[str, str]:
    """By path. They last only for the install: tests see the repository's own files."""
    tree = trees[-1]
    root = package_at(tree, recipe.project)
    files = {}
    for package in members(tree, root):
        data = _amended(package, recipe, trees)
        if data != package.data:
            files[package.path(MANIFEST)] = json.dumps(data, indent=2) + "\n"
    return files | dict(_workspace_file(recipe, tree, root))


def _amended(package: Package, recipe: Recipe, trees: Sequence[Tree]) -> dict[str, object]:
    earlier = (package_at(tree, package.folder).dependencies for tree in trees)
    present = package.dependencies
    added = {name: spec for table in earlier for name, spec in table.items() if name not in present}
    data = dict(package.data)
    if package.folder == recipe.project:
        added |= dict(map(name_and_range, recipe.packages))
        # Old Lerna linked packages by itself; workspaces do the same.
        patterns = workspace_patterns(trees[-1], package)
        if patterns and "workspaces" not in data and Manager(recipe.manager).name != "pnpm":
            data |= {"workspaces": patterns, "private": True}
    links = {} if Manager(recipe.manager).name == "npm" else dict(_links(package, trees))
    near = dict(_near_releases(package, recipe.unavailable))
    for key in DEPENDENCY_KEYS:
        table = package.table(key) | (added if key == "devDependencies" else {})
        table |= {name: spec for name, spec in (added | near | links).items() if name in table}
        kept = {name: spec for name, spec in table.items() if name not in recipe.left_out}
        if kept != package.table(key):
            data[key] = kept
    data = _without_overrides(data, recipe.left_out)
    return _without_own_node(data) if Manager(recipe.manager).name == "pnpm" else data


def _without_overrides(data: dict[str, object], names: Sequence[str]) -> dict[str, object]:
    """The registry's release takes the place of a fork. npm refuses a `$name` that is no dependency."""
    kept = dict(data)
    for key in ("overrides", "resolutions"):
        if isinstance(table := data.get(key), dict):
            kept[key] = {
                place: spec
                for place, spec in table.items()
                if not (overridden_name(place) in names and OUTSIDE.match(str(spec)))
                and spec not in [f"${name}" for name in names]
            }
    if isinstance(pnpm := data.get("pnpm"), dict):
        kept["pnpm"] = _without_overrides(pnpm, names)
    return kept


def _without_own_node(data: dict[str, object]) -> dict[str, object]:
    """pnpm would fetch that Node from its makers, while the recipe supplies one."""
    kept = dict(data)
    for key in ("devEngines", "engines"):
        if isinstance(table := data.get(key), dict) and '"download"' in json.dumps(table.get("runtime")):
            kept[key] = {name: value for name, value in table.items() if name != "runtime"}
    return kept


def _links(package: Package, trees: Sequence[Tree]) -> Iterator[tuple[str, str]]:
    """yarn and pnpm copy a `file:` dependency, so the fixed code would serve the buggy state too."""
    for name, spec in package.dependencies.items():
        if spec.startswith("file:"):
            folder = package.path(spec.removeprefix("file:"))
            if any(folder in folders_above(path) for path in trees[0].changed_paths(trees[-1])):
                yield name, spec.replace("file:", "link:", 1)


def _workspace_file(recipe: Recipe, tree: Tree, root: Package) -> Iterator[tuple[str, str]]:
    """pnpm stands in for other managers, whose workspaces are listed in the manifest."""
    path, patterns = root.path("pnpm-workspace.yaml"), workspace_patterns(tree, root)
    if Manager(recipe.manager).name == "pnpm" and patterns and not tree.blob_id(path):
        yield path, yaml.safe_dump({"packages": patterns, "linkWorkspacePackages": True})


def _near_releases(package: Package, releases: Sequence[str]) -> Iterator[tuple[str, str]]:
    """A dependency that may allow only a release that is not to be had gets a minor version either way."""
    for name, version in map(name_and_range, releases):
        if package.dependencies.get(name, "").lstrip("^~=") == version:
            major, minor, *_ = numbers(version)
            yield name, f">={major}.{max(minor - 1, 0)}.0 <{version} || >{version} <{major}.{minor + 2}.0"
