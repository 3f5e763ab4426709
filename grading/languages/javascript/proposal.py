"""The first recipe for a row."""

import re
from collections.abc import Sequence

from grading.core.recipes import Settings
from grading.languages.interface import PatchedTask
from grading.languages.javascript.builds import Builds
from grading.languages.javascript.calls import as_stated, calls_for, source_script
from grading.languages.javascript.managers import Manager, manager_of
from grading.languages.javascript.manifests import Package, members, project_of
from grading.languages.javascript.outsiders import outsiders_of
from grading.languages.javascript.recipe import Recipe
from grading.languages.javascript.targets import targets
from grading.languages.javascript.testfiles import imports_in
from grading.languages.javascript.variables import stated_variables
from grading.languages.javascript.versions import OLDEST_WITH_TEST_RUNNER, node_versions
from grading.languages.javascript.workspaces import showcases
from grading.workspace.git.tree import Tree

_INSTALLS = re.compile(
    r"\b(npm|pnpm|yarn|bun|deno)\b.* (install|ci|i|add|rebuild)\b|\byarn\s*($|&&|--)|patch-package"
)
_SETS_THE_SCENE = re.compile(r"(cd|export|source|\.) [^&;]*")


def first_recipe(patched: PatchedTask) -> Recipe:
    files = targets(patched)
    tree = patched.fixed
    own = [path for path in files if path in patched.test_paths]
    project = project_of(tree, next(iter((*own, *files)), ""))
    manager = Manager(manager_of(tree, project))
    commands, build = _split_stated(patched.task.env_setup_cmds)
    recipe = Recipe(
        node=_node(tree, project, manager, files),
        manager=manager.spec,
        project=project.folder,
        as_of=tree.date.date().isoformat(),
        install_options=("--legacy-peer-deps",) if _predates_strict_peers(tree, project, manager) else (),
        skipped_folders=showcases(members(tree, project), [*files, *patched.test_paths]),
        commands=commands,
        fewer_addons=True,
        registry_only=not commands and bool(outsiders_of(tree, project.folder, manager)),
        build=build,
        test_script=next((source_script(tree, path) for path in (*own, *files)), ""),
        env=stated_variables(patched.task.command_hints),
    )
    return recipe if build else Builds(tree, recipe, files).first()


def other_runners(patched: PatchedTask) -> list[Settings]:
    """The project's other calls for the row's own file. A `test_command` starts in the project's folder."""
    tree, files = patched.fixed, targets(patched)
    path = min(files, key=lambda path: path not in patched.test_paths)
    first, folder = calls_for(tree, path)[:1], project_of(tree, path).folder
    # Beside other files, a last resort may not have had its turn.
    first = [call for call in first if len(files) == 1 or not call.runner.is_last_resort]
    calls = [call for call in calls_for(tree, path, own_copies=True) if call.folder == folder]
    # A runner that has not been tried goes before other options for one that has.
    calls.sort(key=lambda call: any(call.runner is tried.runner for tried in first))
    distinct = {(c.program, c.options, c.runner.needs_browser and c.patterns): c for c in reversed(calls)}
    others = [call for call in calls if call in distinct.values() and call not in first]
    return [{"test_command": as_stated(call)} for call in others]


def _node(tree: Tree, project: Package, manager: Manager, files: Sequence[str]) -> tuple[str, ...]:
    least = manager.least_node
    if any("node:test" in imports_in(tree.text(path) or "") for path in files):
        least = max(least, OLDEST_WITH_TEST_RUNNER)
    # Node 16 is the first whose npm knows workspaces and today's lock files.
    modern = "workspaces" in project.data or tree.blob_id(project.path("lerna.json"))
    if manager.spec == "npm" and (modern or _lock_version(tree, project) > 1):
        least = max(least, 16)
    return tuple(version for version in node_versions(tree, project) if int(version) >= least) or (
        str(least),
    )


def _lock_version(tree: Tree, project: Package) -> int:
    found = re.search(r'"lockfileVersion": *(\d+)', tree.text(project.path("package-lock.json")) or "")
    return int(found[1]) if found else 0


def _predates_strict_peers(tree: Tree, project: Package, manager: Manager) -> bool:
    """npm has installed peer dependencies, and refused conflicts among them, since version 7."""
    version = _lock_version(tree, project)
    return manager.name == "npm" and (version == 1 or (not version and tree.date.year < 2021))


def _split_stated(lines: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Up to the last install, which runs once; and the rest, which must follow each change of source."""
    steps = [
        step for line in lines for step in ([line] if re.search(r"""[("'|]""", line) else line.split("&&"))
    ]
    steps = [step.strip() for step in steps]
    end = max((n + 1 for n, step in enumerate(steps) if _INSTALLS.search(step)), default=len(steps))
    scene = [step for step in steps[:end] if _SETS_THE_SCENE.fullmatch(step)]
    return tuple(steps[:end]), (*scene, *steps[end:]) if steps[end:] else ()
