"""Installing a project's `node_modules` once, for every row that needs the same ones."""

import json
import posixpath
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from msgspec.structs import replace

from grading.core.log import Phase
from grading.languages.common.paths import join_path
from grading.languages.common.reports import report_text
from grading.languages.common.worktree import replace_file
from grading.languages.interface import InstallFailed
from grading.languages.javascript.amendments import amended_files
from grading.languages.javascript.install_keys import install_inputs, install_recipe
from grading.languages.javascript.locks import (
    NPM_REGISTRY,
    lock_digest,
    with_registry,
    without_mirror,
    without_releases,
)
from grading.languages.javascript.manifests import (
    LOCK_FILES,
    MANIFEST,
    MODULES,
    members,
    package_at,
    relative,
)
from grading.languages.javascript.neighbours import RECORD, Neighbours
from grading.languages.javascript.outsiders import without_outsiders
from grading.languages.javascript.recipe import Recipe
from grading.languages.javascript.runners.base import ASSETS
from grading.languages.javascript.scripts import in_folder
from grading.languages.javascript.settings import install_settings
from grading.languages.javascript.tools import Tools
from grading.languages.javascript.workspaces import skipped_members
from grading.workspace.disk.scratch import remove_tree, scratch_folder
from grading.workspace.environments import finished_environment
from grading.workspace.git.tree import Tree

# A lock file can run to megabytes, so one that the repository holds is stored as a reference.
_OWN_LOCK = "# The repository's own "
# Without a lock file, an install of the same manifests serves the commits of this many more days.
_SHARED_DAYS = 14


@dataclass(frozen=True)
class Dependencies:
    # Each shared `node_modules`, by the folder of the repository that it belongs in.
    modules: dict[str, Path]
    lock: str


class Installer:
    def __init__(self, recipe: Recipe, tools: Tools, trees: Sequence[Tree], lock: str) -> None:
        self._recipe, self._tools, self._tree = recipe, tools, trees[-1]
        self._members = members(self._tree, package_at(self._tree, recipe.project))
        self._skipped = skipped_members(self._members, recipe.skipped_folders)
        self._amended = amended_files(recipe, trees)
        names = [join_path(recipe.project, name) for name in tools.manager.lock_files]
        self._lock_file = next(filter(self._tree.blob_id, names), names[-1])
        self._own_lock = (self._tree.text(self._lock_file) or "") if recipe.use_lock else ""
        self._lock = lock if lock and not lock.startswith(_OWN_LOCK) else self._own_lock

    def install(self) -> Dependencies:
        area = self._tools.area
        if self._tree.pins:
            # Only a checkout tells whether the submodules can be had, and the key depends on that.
            with scratch_folder(area.config) as probe:
                self._tree.checkout(probe / "repository")
        if self._lock != self._own_lock:
            # The install that first gave this lock serves as well as one made from it.
            for key in self._keys(self._own_lock):
                first = finished_environment(area.config, key)
                if first and (installed := self._installed_in(first)).lock == self._lock:
                    return installed
        keys = self._keys(self._lock)
        key = next((key for key in keys if finished_environment(area.config, key)), keys[0])
        return self._installed_in(area.resolved_once(key, self._fill))

    def commands(self) -> list[str]:
        """The same install, for a person's own checkout."""
        if self._recipe.commands:
            return list(self._recipe.commands)
        manager = self._tools.manager
        layout = [f"{name}={value}" for name, value in manager.layout.items()]
        launcher = ["npx", "--yes", f"--package={manager.package}"] if manager.package else []
        steps = [shlex.join([*layout, *launcher, *self._install_words()]), "npm rebuild || true"]
        steps += ["npx patch-package"] if self._patches_packages() else []
        files = install_settings(self._tree, self._recipe.project) | self._amended
        edits = [f"printf %s {shlex.quote(text)} > {shlex.quote(path)}" for path, text in files.items()]
        unlock = [] if self._recipe.use_lock else [shlex.join(["rm", "-f", *self._lock_paths()])]
        return [*edits, *unlock, *(in_folder(self._recipe.project, step) for step in steps)]

    def _keys(self, lock: str) -> list[str]:
        """This row's own, and then those of other installs that would serve it."""
        tree, recipe = self._tree, install_recipe(self._recipe)
        inputs: object
        if recipe.commands:
            # Nothing says what such commands depend on, so it may be any file.
            inputs = (tree.id, tree.lack, self._recipe.tools)
        else:
            packages = [package for package in self._members if package not in self._skipped]
            digest = lock_digest(lock, self._tools.manager)
            inputs = (install_inputs(tree, recipe, packages), self._amended, self._patches_packages(), digest)
        days = [""] if lock else [recipe.as_of]
        if days[0] and not recipe.commands:
            days += (str(date.fromisoformat(days[0]) - timedelta(n + 1)) for n in range(_SHARED_DAYS))
        start = f"{tree.repo} {(self._tools.label, inputs)!a}"
        return [f"{start} {replace(recipe, as_of=day)!a}" for day in days]

    def _neighbours(self) -> Neighbours | None:
        """Without a lock npm would keep whatever versions it finds."""
        if self._tools.manager.name != "npm" or not self._lock:
            return None
        recipe = replace(install_recipe(self._recipe), as_of="")
        kind = (self._tools.label, recipe, install_inputs(self._tree, recipe, ()), self._patches_packages())
        return Neighbours(self._tools.area, f"{self._tree.repo} installs {kind!a}")

    def _installed_in(self, folder: Path) -> Dependencies:
        record = json.loads((folder / RECORD).read_text())
        lock = record["lock"]
        if lock == _OWN_LOCK:
            lock += f"{self._lock_file}, git blob {self._tree.blob_id(self._lock_file)}."
        return Dependencies({owner: folder / str(n) for n, owner in enumerate(record["owners"])}, lock)

    def _fill(self, folder: Path) -> None:
        checkout = folder / "repository"
        self._tree.checkout(checkout)
        project = checkout / self._recipe.project
        for path, text in install_settings(self._tree, self._recipe.project).items():
            replace_file(checkout / path, text.encode(errors="surrogateescape"))
        if self._recipe.commands:
            script = "\n".join(self._recipe.commands)
            self._tools.download(
                "Run the row's install commands", ["bash", "-ec", script], checkout, checkout
            )
        elif self._tree.blob_id(self._members[0].path(MANIFEST)) or self._amended:
            self._amend(checkout)
            if neighbours := self._neighbours():
                neighbours.copy_last(checkout, self._lock)
            dated = self._can_date(project, checkout)
            words = [*self._install_words(dated=dated), *self._skip_members(checkout)]
            as_of = self._recipe.as_of if dated else ""
            self._tools.download("Install the packages", words, project, checkout, as_of)
            self._run_install_scripts(checkout)
            if neighbours:
                neighbours.note(self._keys(self._lock)[0])
        elif self._recipe.project:
            raise InstallFailed(f"There is no {MANIFEST} in {self._recipe.project}; mend the recipe.", "")
        owners = self._owners(checkout)
        for number, owner in enumerate(owners):
            (checkout / owner / MODULES).rename(folder / str(number))
        (folder / RECORD).write_text(json.dumps({"owners": owners, "lock": self._lock_in(checkout)}))
        remove_tree(checkout)

    def _amend(self, checkout: Path) -> None:
        for path, text in self._amended.items():
            replace_file(checkout / path, text.encode())
        # npm would heed another manager's lock file, and rewrite it.
        for path in self._lock_paths():
            # Bun writes its text lock from the binary one.
            is_read = path.endswith(".lockb") and self._recipe.use_lock and not self._lock
            if self._tree.blob_id(path) and not is_read:
                (checkout / path).unlink(missing_ok=True)
        if lock := without_releases(self._lock, self._recipe.unavailable, self._tools.manager):
            if self._recipe.registry_only:
                lock, _ = without_outsiders(lock, self._tools.manager)
            # npm itself reads its own registry's address as that of the host's.
            lock = with_registry(
                lock, self._tools.registry if self._tools.manager.name == "yarn" else NPM_REGISTRY
            )
            replace_file(checkout / self._lock_file, lock.encode(errors="surrogateescape"))

    def _skip_members(self, checkout: Path) -> list[str]:
        """Returns more arguments for the install. A changed manifest would make pnpm resolve anew."""
        if self._tools.manager.name == "pnpm":
            return [f"--filter=!./{relative(p.folder, self._recipe.project)}" for p in self._skipped]
        for package in self._skipped:
            bare = {key: package.data[key] for key in ("name", "version", "private") if key in package.data}
            replace_file(checkout / package.path(MANIFEST), json.dumps(bare).encode())
        return []

    def _lock_paths(self) -> list[str]:
        return [join_path(self._recipe.project, name) for name in LOCK_FILES]

    def _can_date(self, project: Path, checkout: Path) -> bool:
        """Where a registry gives no dates, npm takes the newest without a word, and pnpm stops."""
        specs = (item for package in self._members for item in package.dependencies.items())
        sample = next((name for name, spec in specs if re.match(r"[\^~>=]*\d", spec)), None)
        if self._lock or not self._recipe.as_of or not sample:
            return True
        if not (dated := self._tools.dates_releases(sample, project, checkout)):
            self._tools.area.undated.add("all npm packages")
        return dated

    def _install_words(self, *, dated: bool = True) -> list[str]:
        words = self._tools.manager.install(self._recipe.as_of if dated else "", locked=bool(self._lock))
        return [*words, *self._recipe.install_options]

    def _patches_packages(self) -> bool:
        return any("patch-package" in line for line in self._members[0].scripts.values())

    def _run_install_scripts(self, checkout: Path) -> None:
        """Offline and without the shared caches. What a script would have downloaded is simply missing."""
        project = checkout / self._recipe.project
        env = {
            "npm_config_nodedir": str(self._tools.node.prefix),
            "npm_config_offline": "true",
            "JOBS": "max",
        }
        if self._recipe.fewer_addons:
            named = {name for p in self._members if p not in self._skipped for name in p.dependencies}
            env["PATCHBENCH_ADDONS"] = json.dumps(sorted(named))
        shell = self._tools.shell(project, [checkout], env=env, programs=[project / MODULES / ".bin"])
        if self._patches_packages():
            shell.run(
                Phase.SETUP, "Apply the project's patches to its packages", ["patch-package"], may_idle=True
            )
        folders = [checkout / owner / MODULES for owner in self._owners(checkout)]
        shell.run(
            Phase.SETUP,
            "Run the packages' install scripts",
            ["node", ASSETS / "install_scripts.cjs", *folders],
            may_idle=True,
        )

    def _owners(self, checkout: Path) -> list[str]:
        """The folders that got a `node_modules`. One that the repository commits stays the repository's."""
        paths = self._tree.paths()
        committed = {path.partition(f"{MODULES}/")[0].rstrip("/") for path in paths if f"{MODULES}/" in path}
        packages = {posixpath.dirname(path) for path in paths if posixpath.basename(path) == MANIFEST}
        places = {
            owner: checkout / owner / MODULES
            for owner in sorted(packages - committed | {self._recipe.project})
        }
        return [owner for owner, place in places.items() if place.is_dir() and place.resolve() == place]

    def _lock_in(self, checkout: Path) -> str:
        if (
            self._own_lock
            and self._lock == self._own_lock
            and not (self._amended or self._recipe.unavailable)
        ):
            return _OWN_LOCK
        lock = report_text(checkout / self._lock_file)
        return without_mirror(
            lock, self._tools.registry if self._tools.manager.name in ("yarn", "bun") else ""
        )
