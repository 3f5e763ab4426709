"""Building and testing with Maven."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from grading.languages.common.paths import is_inside
from grading.languages.common.reports import find_reports, report_text
from grading.languages.java import maven_settings, poms
from grading.languages.java.checks import NEVER_NEEDED
from grading.languages.java.installer import QUICK_START, Installer, install, pins, with_host_options
from grading.languages.java.launchers import with_variables
from grading.languages.java.maven_extension import compiled_extension
from grading.languages.java.maven_runners import runs_under_failsafe, runs_under_scalatest
from grading.languages.java.recipe import Recipe
from grading.languages.java.stuck_tests import Omission, unquoted
from grading.languages.java.targets import class_name, holds_tests, is_test_source
from grading.workspace.disk.scratch import remove_tree
from grading.workspace.git.tree import Tree
from grading.workspace.sandbox.shell import Shell
from grading.workspace.toolchains.model import ToolKind

# Modules that are built only as dependencies hold none of the named classes. Surefire renamed the switch.
_MAY_BE_EMPTY = ("-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false")
_MAY_LACK_ITS = ("-Dit.failIfNoSpecifiedTests=false", "-Dfailsafe.failIfNoSpecifiedTests=false")
_NO_TEST = "NoSuchTest"
_IGNORE_FAILURES = ("-Dmaven.test.failure.ignore=true",)
_OFFLINE = (
    "--offline",
    # Maven distrusts a download whose source it cannot see, and offline runs lack the host's settings.
    "-Daether.enhancedLocalRepository.trackingFilename=_untracked",
)
# Fixtures that were copied, and TestNG's second account of the same tests.
_NOT_REPORTS = {"classes", "test-classes", "junitreports"}


class Maven:
    def __init__(self, installer: Installer, used_before: str) -> None:
        self._installer, self._recipe = installer, installer.recipe
        wanted = self._recipe.tool_version or used_before
        self.toolchain = installer.find(ToolKind.MAVEN, [wanted] if wanted else ["3.8", "3.9", "3.6"])
        self._settings = installer.area.folder / "maven"
        self._settings.mkdir()
        (self._settings / "settings.xml").write_bytes(maven_settings.offline_settings())
        (self._settings / "toolchains.xml").write_bytes(maven_settings.toolchains(installer.jdks))
        self._extension = None if self._recipe.plain_maven else compiled_extension(installer, self.toolchain)
        self.reuses_classes = self._extension is not None
        # Those of every state so far, also of one whose tests did not compile.
        self._pins: set[str] = set()

    def online_shell(self, store: Path) -> Shell:
        # Stated commands know nothing of the store, and the launcher splits MAVEN_OPTS at spaces.
        local = "" if " " in str(store) else f"-Dmaven.repo.local={store}"
        env = with_host_options("MAVEN_OPTS", f"{QUICK_START} {local}")
        return self._installer.shell([self.toolchain], env, writable=[store], readable=[self._settings])

    def download(self, tree: Tree, shell: Shell, store: Path, kept: Path, lock: str) -> list[str]:
        listing = self._installer.area.folder / "listing" / "dependencies.txt"
        remove_tree(listing.parent)
        argv = [*self._command(tree, self._recipe.test_roots), *self._private(store)]
        argv += self._no_method(tree)
        # Or else Maven repeats what it once failed to find, without asking again.
        argv += ["--update-snapshots"]
        argv += ["-Dorg.slf4j.simpleLogger.log.org.apache.maven.cli.transfer.Slf4jMavenTransferListener=warn"]
        shell = self._extended(shell, tree, self._recipe.test_roots)
        shell = with_variables(shell, PATCHBENCH_OWN_COMMAND="1", PATCHBENCH_LISTING=str(listing))
        shell = self._installer.in_project(replace(shell, writable=[*shell.writable, listing.parent]))
        self._pins.update(pins(lock).splitlines())
        shell = with_variables(shell, PATCHBENCH_PINS="\n".join(sorted(self._pins)))
        chosen = listing.with_name("stand-ins.txt")
        if not lock:
            own = "\n".join(poms.own_artifacts(tree))
            shell = with_variables(shell, PATCHBENCH_STAND_INS=str(chosen), PATCHBENCH_OWN_ARTIFACTS=own)
        try:
            install(shell, "Download and build", [*argv, self._recipe.phase])
        finally:
            self._pins.update(pins(report_text(chosen)).splitlines())
        return [*report_text(listing).splitlines(), *self._pins]

    def keep(self, store: Path, kept: Path) -> None:
        """A release never changes, so runs read the store itself."""

    def setup_command(self, tree: Tree) -> list[str]:
        return [*self._command(tree, self._recipe.test_roots), *self._no_method(tree), self._recipe.phase]

    def test_command(self, tree: Tree, targets: Sequence[str], kept: Path) -> list[str]:
        return [*self._command(tree, targets), *self._selection(tree, targets), self._recipe.phase]

    def offline(self, tree: Tree, store: Path, kept: Path) -> tuple[Shell, list[str]]:
        env = {
            "MAVEN_OPTS": _quick_start(tree, self._recipe),
            "PATCHBENCH_PINS": pins(report_text(kept / "lock")),
        }
        shell = self._installer.shell([self.toolchain], env, readable=[store, self._settings])
        settings = ["--settings", str(self._settings / "settings.xml")]
        argv = ["mvn", *self._private(store), *settings, *_OFFLINE]
        return self._extended(shell, tree, self._recipe.test_roots), argv

    def prepare_test(
        self, tree: Tree, targets: Sequence[str], store: Path, kept: Path, omission: Omission
    ) -> tuple[Shell, list[str]]:
        shell, program = self.offline(tree, store, kept)
        argv = [*program, *self.test_command(tree, targets, kept)[1:], "--fail-at-end", *_IGNORE_FAILURES]
        if omission.methods:
            argv = [_narrowed(word, omission) for word in argv]
        shell = with_variables(self._extended(shell, tree, targets), PATCHBENCH_OWN_COMMAND="1")
        return self._installer.in_project(shell), argv

    def diverted_output(self) -> str:
        files = find_reports(self._installer.worktree.path, "*.dumpstream")
        return "\n".join(unquoted(report_text(file)) for file in files)

    def reports(self, tree: Tree) -> list[Path]:
        root = self._installer.worktree.path
        found = (path.relative_to(root) for path in find_reports(root, "*/TEST-*.xml"))
        made = (path for path in found if not tree.blob_id(path.as_posix()))
        return [root / path for path in made if _NOT_REPORTS.isdisjoint(path.parts)]

    def _command(self, tree: Tree, paths: Sequence[str]) -> list[str]:
        project = self._recipe.project
        folders = {poms.module_of(tree, path) or project for path in paths}
        modules = sorted(posixpath.relpath(folder or ".", project or ".") for folder in folders)
        selection = ["--projects", ",".join(modules), "--also-make"] if modules else []
        return ["mvn", "--batch-mode", *selection, *self._recipe.options]

    def _selection(self, tree: Tree, paths: Sequence[str], method: str = "") -> list[str]:
        """Each class goes to the plug-in that the project runs it with."""
        classes: dict[str, list[str]] = {"test": []}
        if self._recipe.phase == "verify":
            classes["it.test"] = []
        suites = []
        for path in paths:
            name = class_name(tree, path)
            if runs_under_scalatest(tree, path):
                suites += [] if method else [name]
                continue
            chosen = classes[
                "it.test" if "it.test" in classes and runs_under_failsafe(tree, path) else "test"
            ]
            chosen.append(f"{name}{method}")
            if not method and "@Nested" in (tree.text(path) or ""):
                chosen.append(f"{name}$*")
        words = [*_MAY_BE_EMPTY, *(_MAY_LACK_ITS if "it.test" in classes else ())]
        words += [f"-D{key}={','.join(names) or _NO_TEST}" for key, names in classes.items()]
        return [*words, *([f"-DwildcardSuites={','.join(suites)}"] if suites else [])]

    def _no_method(self, tree: Tree) -> list[str]:
        """Surefire fetches its provider only if it finds a test class, so it gets a few, and no method."""
        return [*self._selection(tree, self._sample_tests(tree), "#noSuchTest"), *_IGNORE_FAILURES]

    def _extended(self, shell: Shell, tree: Tree, paths: Sequence[str]) -> Shell:
        """With what the extension must know to test the modules of these paths."""
        recipe, root = self._recipe, self._installer.worktree.path
        return with_variables(
            replace(shell, readable=[*shell.readable, *filter(None, [self._extension])]),
            PATCHBENCH_MODULES="\n".join(
                str(root / (poms.module_of(tree, path) or recipe.project)) for path in paths
            ),
            PATCHBENCH_LEFT_OUT_PLUGINS="\n".join([*NEVER_NEEDED, *recipe.left_out_plugins]),
        )

    def _private(self, store: Path) -> list[str]:
        words = [f"-Dmaven.repo.local={store}", "--toolchains", str(self._settings / "toolchains.xml")]
        # A project's own build cache would take a run's results from another's. Develocity also uploads.
        words += [
            f"-D{name}.enabled=false" for name in ("maven.build.cache", "develocity", "gradle.enterprise")
        ]
        return [*words, *([f"-Dmaven.ext.class.path={self._extension}"] if self._extension else [])]

    def _sample_tests(self, tree: Tree) -> list[str]:
        sources = [path for path in tree.paths() if is_test_source(path)]
        # A class that only a profile compiles would not do, and its name tends to say so.
        sources.sort(key=lambda path: (not path.endswith("Test.java"), bool(re.search(r"\d", path))))
        chosen: list[str] = []
        for root in self._recipe.test_roots:
            tests = (path for path in sources if is_inside(path, root) and holds_tests(tree, path))
            chosen += islice(tests, 3)
            if self._recipe.phase == "verify":
                chosen += islice((path for path in tests if runs_under_failsafe(tree, path)), 3)
        return chosen


def _quick_start(tree: Tree, recipe: Recipe) -> str:
    """A JVM refuses to start with two collectors."""
    files = (posixpath.join(folder, ".mvn/jvm.config") for folder in poms.upwards(recipe.project))
    own = [*(tree.text(file) or "" for file in files), *recipe.env.values()]
    return QUICK_START if "GC" in "".join(own) else f"{QUICK_START} -XX:+UseSerialGC"


def _narrowed(word: str, omission: Omission) -> str:
    """Surefire can leave a method out only from 2.19, so plain methods are listed instead."""
    key, _, owner = word.partition("=")
    if key not in ("-Dtest", "-Dit.test") or owner == _NO_TEST:
        return word
    names = [name.removeprefix(f"{owner}#") for name in omission.rest]
    if names and all(map(str.isidentifier, names)):
        return f"{word}#{'+'.join(names)}"
    return ",".join([word, *(f"!{method}{cases}" for method in omission.methods for cases in ("", "[*]"))])
