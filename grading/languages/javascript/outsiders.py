"""Packages that a dependency takes from outside the registry, such as from GitHub.

Managers believe a lock file about what each package needs, so one that it does not mention is not fetched.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from grading.languages.common.paths import join_path
from grading.languages.javascript.managers import Manager
from grading.languages.javascript.manifests import DEPENDENCY_KEYS, read_object
from grading.languages.javascript.settings import PUBLIC_REGISTRY
from grading.workspace.git.tree import Tree

OUTSIDE = re.compile(
    rf"(?!{PUBLIC_REGISTRY})(?:(?:git(?:hub|lab|\+\w+)?|bitbucket|gist|https?):|git@|\w[\w.-]*/[\w.-]+(?:#|\"|$))",
    re.MULTILINE,
)
_NAME = r"(?P<name>(?:@[\w.-]+/)?[\w.-]+)"
# The line by which a package needs one. pnpm gives what it resolved, before version 9 with no scheme.
_NEEDS = {
    "yarn": re.compile(rf'^    "?{_NAME}"?:? "?{OUTSIDE.pattern}.*\n', re.MULTILINE),
    "pnpm": re.compile(
        rf"^      '?{_NAME}'?: '?(?:@?[\w./-]+@)?(?!{PUBLIC_REGISTRY})"
        r"(?:(?:git(?:\+\w+)?|https?):|@?(?:codeload\.)?(?:github\.com|gitlab\.com|bitbucket\.org)/).*\n",
        re.MULTILINE,
    ),
}
_EMPTY_LIST = re.compile(r"^( +)(?:d|optionalD)ependencies:\r?\n(?!\1 )", re.MULTILINE)
_EMPTY_ENTRY = re.compile(r"^(  \S.*:)(?=\r?\n(?!   ))", re.MULTILINE)
_ARCHIVE = re.compile(r"https?:.*/(-|download)/.*\.tgz")


def outsiders_of(tree: Tree, project: str, manager: Manager) -> set[str]:
    locks = (tree.text(join_path(project, name)) for name in manager.lock_files)
    return without_outsiders(next(filter(None, locks), ""), manager)[1]


def without_outsiders(lock: str, manager: Manager) -> tuple[str, set[str]]:
    """The lock, and the names that it no longer asks for. What the project itself names stays."""
    if manager.name == "npm":
        return _for_npm(lock)
    need = _NEEDS.get(manager.name)
    start = lock.find("\npackages:") + 1 if manager.name == "pnpm" else 0
    names = {found["name"] for found in need.finditer(lock, start)} if need else set()
    if not (need and names):
        return lock, set()
    rest = _EMPTY_LIST.sub("", need.sub("", lock[start:]))
    return lock[:start] + (_EMPTY_ENTRY.sub(r"\1 {}", rest) if manager.name == "pnpm" else rest), names


def _for_npm(lock: str) -> tuple[str, set[str]]:
    data = read_object(lock)
    places = list(_places(data))
    needs = [
        (is_own, table, name)
        for listing, place, is_own in places
        for key in (*DEPENDENCY_KEYS, "requires")
        if isinstance(table := listing[place].get(key), dict)
        for name, spec in table.items()
        if isinstance(spec, str) and OUTSIDE.match(spec)
    ]
    fetched = [(listing, place) for listing, place, _ in places if _is_outside(listing[place])]
    names = {name for *_, name in needs} - {name for is_own, _, name in needs if is_own}
    # An override may have put a release of the registry in its place.
    names &= {_name_at(place) for _, place in fetched}
    for _, table, name in needs:
        if name in names:
            del table[name]
    for listing, place in fetched:
        if _name_at(place) in names:
            del listing[place]
    return (json.dumps(data, indent=2) + "\n" if names else lock), names


def _places(data: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str, bool]]:
    """Each entry's table and key, and whether it is one of the project's own packages."""
    for key in ("packages", "dependencies"):
        if not isinstance(listing := data.get(key), dict):
            continue
        for place, entry in listing.items():
            if isinstance(entry, dict):
                yield listing, place, key == "packages" and "node_modules/" not in place
                yield from _places(entry)


def _is_outside(entry: dict[str, Any]) -> bool:
    source = str(entry.get("resolved") or entry.get("version"))
    return bool(OUTSIDE.match(source)) and not _ARCHIVE.match(source)


def _name_at(place: str) -> str:
    return place.rpartition("node_modules/")[2]
