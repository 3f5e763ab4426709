"""Building and testing with Gradle."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from grading.languages.common.paths import is_inside
from grading.languages.common.reports import find_reports, report_text
from grading.languages.interface import InstallFailed
from grading.languages.java.gradle_distribution import find_gradle
from grading.languages.java.gradle_files import jvm_options, wrapper_version
from grading.languages.java.homes import fresh_home, keep_home
from grading.languages.java.installer import QUICK_START, Installer, install, pins, with_host_options
from grading.languages.java.launchers import with_variables
from grading.languages.java.stuck_tests import Omission
from grading.languages.java.targets import class_name
from grading.workspace.disk.scratch import remove_tree
from grading.workspace.git.tree import Tree
from grading.workspace.sandbox.shell import Shell
from grading.workspace.toolchains.model import numbers

# No daemon or shortcut may carry anything from one run to the next.
_ISOLATED = (
    *("--no-daemon", "--no-configure-on-demand", "--console=plain"),
    *("-Dorg.gradle.configuration-cache=false", "-Dorg.gradle.unsafe.configuration-cache=false"),
    *("-Dorg.gradle.unsafe.isolated-projects=false", "-Dorg.gradle.vfs.watch=false"),
    *("-Dorg.gradle.warning.mode=summary", "-Porg.gradle.java.installations.auto-download=false"),
    "-Porg.gradle.java.installations.auto-detect=false",
)


class Gradle:
    def __init__(self, installer: Installer, tree: Tree, used_before: str) -> None:
        self._installer, self._recipe = installer, installer.recipe
        self.toolchain = find_gradle(installer, tree, used_before)
        self.reuses_classes = numbers(self.toolchain.version) >= (5,)
        is_wrappers = self.toolchain.version == wrapper_version(tree, self._recipe.project)
        self._program = "./gradlew" if is_wrappers else "gradle"
        self._jvm_options = f"{QUICK_START} {jvm_options(tree, self._recipe.project) or '-Xmx1g'}"
        self._output = installer.area.folder / "output"
        self._script = installer.area.folder / "patchbench.gradle"
        self._script.write_bytes(files(__package__).joinpath("patchbench.gradle.txt").read_bytes())

    def online_shell(self, store: Path) -> Shell:
        shell = self._shell(store)
        env = {**shell.env, **with_host_options("GRADLE_OPTS", QUICK_START)}
        return replace(shell, writable=[*shell.writable, store], env=env)

    def download(self, tree: Tree, shell: Shell, store: Path, kept: Path, lock: str) -> list[str]:
        roots = "\n".join(str(self._installer.worktree.path / root) for root in self._recipe.test_roots)
        shell = self._reporting(shell, PATCHBENCH_TEST_ROOTS=roots, PATCHBENCH_PINS=pins(lock))
        argv = ["gradle", *self._recipe.options, ":patchbenchDownload", *self._private()]
        install(shell, "Download and build", argv)
        tasks = report_text(self._output / "tasks.txt")
        if not (tasks.strip() or self._recipe.run_command):
            raise InstallFailed("No Gradle task runs the tests in the recipe's test_roots.", "")
        (kept / "tasks.txt").write_bytes(tasks.encode())
        return report_text(self._output / "lock.txt").splitlines()

    def keep(self, store: Path, kept: Path) -> None:
        keep_home(store, kept)

    def setup_command(self, tree: Tree) -> list[str]:
        return [self._program, *self._recipe.options, "testClasses"]

    def test_command(self, tree: Tree, targets: Sequence[str], kept: Path) -> list[str]:
        tasks = dict(zip(self._recipe.test_roots, report_text(kept / "tasks.txt").splitlines(), strict=False))
        filters: defaultdict[str, list[str]] = defaultdict(list)
        for path in targets:
            if task := next((task for root, task in tasks.items() if task and is_inside(path, root)), None):
                filters[task] += ["--tests", name := class_name(tree, path)]
                if "@Nested" in (tree.text(path) or ""):
                    filters[task] += ["--tests", f"{name}$*"]
        selection = (word for task, words in filters.items() for word in (task, *words))
        return [self._program, *self._recipe.options, "--continue", *selection]

    def offline(self, tree: Tree, store: Path, kept: Path) -> tuple[Shell, list[str]]:
        home = fresh_home(kept, self._installer.area)
        shell = self._shell(home.path)
        env = {**shell.env, "GRADLE_OPTS": QUICK_START, "PATCHBENCH_PINS": pins(report_text(kept / "lock"))}
        return replace(shell, layers=[home], env=env), ["gradle", "--offline", *self._private()]

    def prepare_test(
        self, tree: Tree, targets: Sequence[str], store: Path, kept: Path, omission: Omission
    ) -> tuple[Shell, list[str]]:
        shell, program = self.offline(tree, store, kept)
        left_out = "\n".join(method.replace("#", ".") for method in omission.methods)
        argv = [*program, *self.test_command(tree, targets, kept)[1:]]
        return self._reporting(shell, PATCHBENCH_LEFT_OUT=left_out), argv

    def diverted_output(self) -> str:
        return ""

    def reports(self, tree: Tree) -> list[Path]:
        return list(find_reports(self._output, "*/TEST-*.xml"))

    def _shell(self, home: Path) -> Shell:
        env = {"GRADLE_USER_HOME": str(home)}
        return self._installer.shell([self.toolchain], env, readable=[self._script])

    def _reporting(self, shell: Shell, **variables: str) -> Shell:
        """In it, the init script takes charge of the test tasks."""
        remove_tree(self._output)
        shell = with_variables(shell, PATCHBENCH_OUTPUT=str(self._output), **variables)
        return self._installer.in_project(replace(shell, writable=[*shell.writable, self._output]))

    def _private(self) -> list[str]:
        jdks = ",".join(str(jdk.prefix) for jdk in self._installer.jdks)
        options = [*_ISOLATED, f"-Porg.gradle.java.installations.paths={jdks}", "--no-scan"]
        options.append("--build-cache" if self.reuses_classes else "--no-build-cache")
        if numbers(self.toolchain.version) < (4, 7):
            options = ["--no-daemon"]
        return [*options, f"-Dorg.gradle.jvmargs={self._jvm_options}", "--init-script", str(self._script)]
