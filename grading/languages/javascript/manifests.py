"""What `package.json` files say, and which of them belong together."""

import json
import posixpath
import re
from dataclasses import dataclass
from typing import Any

import yaml

from grading.languages.common.paths import folders_above, join_path
from grading.languages.javascript.globs import matches
from grading.workspace.git.tree import Tree

MANIFEST = "package.json"
MODULES = "node_modules"
LOCK_FILES = (
    "pnpm-lock.yaml",
    "yarn.lock",
    "npm-shrinkwrap.json",
    "package-lock.json",
    "bun.lock",
    "bun.lockb",
)
DEPENDENCY_KEYS = ("optionalDependencies", "dependencies", "devDependencies")


@dataclass(frozen=True)
class Package:
    # From the repository's root, which is "".
    folder: str
    data: dict[str, Any]

    def path(self, name: str) -> str:
        return join_path(self.folder, name)

    def text(self, key: str) -> str:
        value = self.data.get(key)
        return value if isinstance(value, str) else ""

    def table(self, key: str) -> dict[str, str]:
        value = self.data.get(key)
        return {k: v for k, v in value.items() if isinstance(v, str)} if isinstance(value, dict) else {}

    @property
    def scripts(self) -> dict[str, str]:
        return self.table("scripts")

    @property
    def dependencies(self) -> dict[str, str]:
        return {name: spec for key in DEPENDENCY_KEYS for name, spec in self.table(key).items()}

    @property
    def overrides(self) -> dict[str, str]:
        """By package, under any manager's key."""
        pnpm = self.data.get("pnpm")
        tables = [self.table("resolutions"), self.table("overrides")]
        tables.append(Package("", pnpm if isinstance(pnpm, dict) else {}).table("overrides"))
        return {overridden_name(place): spec for table in tables for place, spec in table.items()}


def overridden_name(place: str) -> str:
    """`b` for `a>b@1` and for `**/b`."""
    found = re.search(r"((?:@[\w.-]+/)?\w[\w.-]*)(?:@[^/@]*)?$", re.split(r"(?<=\w)>", place)[-1])
    return found[1] if found else ""


def relative(path: str, folder: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")


def name_and_range(spec: str) -> tuple[str, str]:
    name, _, versions = spec[1:].partition("@")
    return spec[0] + name, versions or "*"


def read_object(text: str | None) -> dict[str, Any]:
    try:
        data = json.loads((text or "").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}


def package_at(tree: Tree, folder: str) -> Package:
    return Package(folder, read_object(tree.text(join_path(folder, MANIFEST))))


def packages_above(tree: Tree, path: str) -> list[Package]:
    """Nearest first."""
    return [package_at(tree, f) for f in folders_above(path) if tree.blob_id(join_path(f, MANIFEST))]


def project_of(tree: Tree, path: str) -> Package:
    """The package in which one install serves this file."""
    packages = packages_above(tree, path)
    for package in packages:
        if any(tree.blob_id(package.path(name)) for name in LOCK_FILES) and package.dependencies:
            return package
        if workspace_patterns(tree, package):
            return package
    developed = (package for package in packages if package.table("devDependencies"))
    return next(developed, packages[-1] if packages else Package("", {}))


def workspace_patterns(tree: Tree, root: Package) -> list[str]:
    stated = root.data.get("workspaces")
    if text := tree.text(root.path("pnpm-workspace.yaml")):
        try:
            stated = yaml.safe_load(text)
        except yaml.YAMLError:
            stated = None
    elif not stated and (text := tree.text(root.path("lerna.json"))):
        stated = read_object(text).get("packages", ["packages/*"])
    patterns = stated.get("packages") if isinstance(stated, dict) else stated
    return [item for item in patterns if isinstance(item, str)] if isinstance(patterns, list) else []


def members(tree: Tree, root: Package) -> list[Package]:
    """The project's packages, its root first."""
    patterns = [root.path(f"{p}/{MANIFEST}") for p in workspace_patterns(tree, root) if not p.startswith("!")]
    manifests = (
        path for path in tree.paths() if path.endswith(f"/{MANIFEST}") and path != root.path(MANIFEST)
    )
    found = (path for path in manifests if any(matches(pattern, path) for pattern in patterns))
    return [root, *(package_at(tree, posixpath.dirname(path)) for path in found)]
