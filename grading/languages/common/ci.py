"""What a repository's CI configuration says about versions and commands."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

from grading.workspace.git.tree import Tree

_FILES = re.compile(
    r"(\.github/(workflows/[^/]+|actions/.+/action)|\.travis|\.circleci/config|\.gitlab-ci"
    r"|\.?appveyor|\.?azure-pipelines|\.cirrus|\.drone)\.ya?ml"
)
_COMMAND_KEYS = ("run", "command", "commands", "script", "install", "before_install", "before_script")


def ci_values(tree: Tree, *keys: str) -> list[str]:
    """The texts under these keys at any depth, in order, each once. "1.10" stays "1.10"."""
    found: list[str] = []
    for path in filter(_FILES.fullmatch, tree.paths()):
        with suppress(yaml.YAMLError, RecursionError):
            document = yaml.compose(tree.text(path) or "", yaml.BaseLoader)
            found += _texts(document, keys, wanted=False, seen=set())
    return list(dict.fromkeys(found))


def ci_paths(tree: Tree) -> list[str]:
    """Those that are named for tests come first."""
    paths = filter(_FILES.fullmatch, tree.paths())
    return sorted(paths, key=lambda path: not re.search(r"(?i)/(ci|tests?|build|main)\.", path))


def ci_documents(tree: Tree) -> Iterator[dict[str, Any]]:
    """Each file as tables, lists and texts."""
    for path in ci_paths(tree):
        with suppress(yaml.YAMLError, RecursionError):
            document = yaml.load(tree.text(path) or "", yaml.BaseLoader)
            yield from [document] if isinstance(document, dict) else []


def ci_versions(tree: Tree, *keys: str) -> list[str]:
    """The version numbers under these keys: "1.13" for "1.13.x", "8" for "openjdk8", none for "stable"."""
    values = (value for value in ci_values(tree, *keys) if "${{" not in value and "\n" not in value)
    found = (re.search(r"\d+(\.\d+)*", value) for value in values)
    return list(dict.fromkeys(match[0] for match in found if match))


def ci_commands(tree: Tree) -> list[str]:
    """Shell lines, with continued lines joined."""
    scripts = (script.replace("\\\n", " ") for script in ci_values(tree, *_COMMAND_KEYS))
    lines = (line.strip() for script in scripts for line in script.splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def _texts(
    node: yaml.Node | None, keys: tuple[str, ...], *, wanted: bool, seen: set[tuple[int, bool]]
) -> Iterator[str]:
    # Aliases can make a small file an endless one.
    if (id(node), wanted) in seen:
        return
    seen.add((id(node), wanted))
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _texts(value, keys, wanted=key.value in keys, seen=seen)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _texts(item, keys, wanted=wanted, seen=seen)
    elif node and wanted:
        yield node.value
