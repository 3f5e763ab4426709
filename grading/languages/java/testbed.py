"""Testing any state of a Java project from a clean checkout."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from grading.core.log import LogStep, Phase
from grading.core.results import Environment, Run, Status
from grading.languages.common.paths import is_inside
from grading.languages.common.patience import NEVER_ENDED, Patience
from grading.languages.common.reports import read_report
from grading.languages.interface import PLAIN, InstallFailed, RunOptions
from grading.languages.java import report
from grading.languages.java.compiled import Compiled
from grading.languages.java.downloads import check_out, download
from grading.languages.java.installer import BuildTool, Installer
from grading.languages.java.launchers import with_launcher, with_variables
from grading.languages.java.stuck_tests import Omission, is_case_of, stuck_method
from grading.languages.java.targets import class_name
from grading.workspace.git.tree import Tree
from grading.workspace.sandbox.shell import Shell

MOST_STARTS = 12


class JavaTestbed:
    def __init__(self, installer: Installer, tool: BuildTool, trees: Sequence[Tree], lock: str) -> None:
        self._installer, self._recipe, self._tool = installer, installer.recipe, tool
        self._latest = trees[-1]
        self._compiled = Compiled(installer, tool.toolchain, trees)
        self._downloads = download(installer, tool, self._compiled, trees, lock)
        # States that the compiler rejected before any test ran. A repeat would only compile them again.
        self._rejected: dict[tuple[str, ...], Run] = {}
        self._patience = Patience(installer.area.config)
        # The file of each test on sound code, and for each file the methods that have hung in this run.
        self._sound_files: dict[str, str] = {}
        self._stuck: dict[str, tuple[str, ...]] = {}

    @property
    def environment(self) -> Environment:
        label = f"{self._installer.jdks[0].label}, {self._tool.toolchain.label}"
        return self._recipe.environment(label, self._downloads.lock)

    def setup_commands(self) -> tuple[str, ...]:
        line = self._line(self._tool.setup_command(self._latest))
        return tuple(dict.fromkeys([*self._recipe.commands, line]))

    def test_commands(self, targets: Sequence[str]) -> tuple[str, ...]:
        runnable = self._runnable(self._latest, targets)
        return (self._line(self._tool.test_command(self._latest, runnable, self._downloads.kept)),)

    def run(self, tree: Tree, targets: Sequence[str], phase: Phase, options: RunOptions = PLAIN) -> Run:
        runnable, run = self._runnable(tree, targets), Run()
        batches = [runnable] if runnable else []
        self._patience.begin(tree, targets, sound=options.sound)
        self._stuck = {}
        for _ in self._patience.restarts(MOST_STARTS):
            if not batches or run.timed_out:
                break
            part, again = self._run_once(tree, batches.pop(), phase, options)
            run = run.joined(part)
            batches += filter(None, again)
        if options.sound:
            self._sound_files |= run.files
        return self._patience.end(replace(run, cut_short=bool(batches) and not run.timed_out))

    def shell_in(self, tree: Tree, phase: Phase, options: RunOptions = PLAIN) -> Shell:
        store, kept = self._downloads.store, self._downloads.kept
        check_out(self._installer, self._tool, tree, store)
        shell, program = self._tool.offline(tree, store, kept)
        shell = self._compiled.borrow(shell, tree, trusted=not options.untrusted)
        return with_launcher(self._installer, tree, shell, program)

    def _run_once(
        self, tree: Tree, targets: Sequence[str], phase: Phase, options: RunOptions
    ) -> tuple[Run, list[list[str]]]:
        """Also returns the targets that a crash or a hang kept from their turn, in batches."""
        checkout, state = self._installer.worktree.path, (tree.id, *targets)
        if rejected := self._rejected.get(state):
            errors = "\n".join(dict.fromkeys(rejected.broken.values()))
            self._installer.area.log.note(phase, "These sources did not compile", errors, exit_code=1)
            return rejected, []
        try:
            check_out(self._installer, self._tool, tree, self._downloads.store)
        except InstallFailed as failure:
            return _with_build_failure(Run(exit_code=1), failure.output, targets, checkout), []
        entry = self._start(tree, targets, phase, options)
        files = {class_name(tree, path): path for path in targets}
        crashed = bool(report.CRASH.search(entry.output))
        run = report.read_run(map(read_report, self._tool.reports(tree)), files, crashed=crashed)
        run = replace(run, exit_code=entry.exit_code, timed_out=entry.exit_code is None)
        reached = {*run.files.values(), *run.broken}
        silent = [path for path in targets if path not in reached]
        if self._patience.hung:
            return run, self._after_hang(run, entry.output, files, silent)
        if run.timed_out or not silent:
            return run, []
        if crashed:
            culprit = targets[0] if len(targets) == 1 else files.get(report.last_started(entry.output), "")
            if culprit in silent:
                run.broken[culprit] = report.build_failure(entry.output)
                silent.remove(culprit)
            # With no sign of which class is to blame, halving finds it.
            half = len(silent) // 2 if len(silent) == len(targets) else 0
            return run, [silent[:half], silent[half:]]
        run = _with_build_failure(run, entry.output, silent, checkout)
        if (
            run.exit_code
            and not reached
            and not run.statuses
            and report.compile_errors(entry.output, checkout)
        ):
            self._rejected[state] = run
        return run, []

    def _start(self, tree: Tree, targets: Sequence[str], phase: Phase, options: RunOptions) -> LogStep:
        store, kept = self._downloads.store, self._downloads.kept
        shell, argv = self._tool.prepare_test(tree, targets, store, kept, self._omission(targets[0]))
        if not self._tool.reuses_classes:
            return self._patience.run(shell, phase, "Run the tests", argv, jvm_stacks=True)
        roots = [root for root in self._recipe.test_roots if any(is_inside(path, root) for path in targets)]
        with self._compiled.in_run(shell, tree, kept, trusted=not options.untrusted) as loan:
            # One module's tests would start before the next is compiled, and nothing is kept after that.
            if len(roots) > 1 and not loan.covers(roots):
                only = with_variables(loan.shell, PATCHBENCH_ONLY_COMPILE="1")
                step = self._patience.run(only, phase, "Compile the tests", argv, progress=loan.progress)
                if step.exit_code is None or self._patience.hung:
                    return step
                loan.note_compiled(roots)
            return self._patience.run(
                loan.shell, phase, "Run the tests", argv, progress=loan.progress, jvm_stacks=True
            )

    def _after_hang(
        self, run: Run, output: str, files: Mapping[str, str], silent: list[str]
    ) -> list[list[str]]:
        """Fails the method that hung, or else its class. Returns the batches that are still to run."""
        started = report.last_started(output)
        method = stuck_method(f"{output}\n{self._tool.diverted_output()}", files, started)
        owner = (method.partition("#")[0] or started).partition("$")[0]
        culprit = files.get(owner) or (silent[0] if len(silent) == 1 else "")
        others = [path for path in silent if path != culprit]
        if not culprit:
            return [others[: len(others) // 2], others[len(others) // 2 :]]
        if not method or method in self._stuck.get(culprit, ()):
            if culprit in silent:
                run.broken[culprit] = NEVER_ENDED
            return [others]
        self._stuck[culprit] = (*self._stuck.get(culprit, ()), method)
        cases = [name for name in self._sound_files if is_case_of(name, method)]
        for name in cases:
            run.statuses[name], run.files[name], run.errors[name] = Status.ERROR, culprit, NEVER_ENDED
        if not cases:
            # It goes by a display name, or it is no test but sets them up.
            run.broken[culprit] = NEVER_ENDED
        return [others, [culprit] if self._omission(culprit).rest else []]

    def _omission(self, path: str) -> Omission:
        methods = self._stuck.get(path, ())
        own = (name for name, file in self._sound_files.items() if file == path)
        return Omission(methods, tuple(name for name in own if not any(is_case_of(name, m) for m in methods)))

    def _runnable(self, tree: Tree, targets: Sequence[str]) -> list[str]:
        roots = self._recipe.test_roots
        return [
            path for path in targets if tree.blob_id(path) and any(is_inside(path, root) for root in roots)
        ]

    def _line(self, argv: Sequence[str]) -> str:
        project = self._recipe.project
        variables = (f"{name}={shlex.quote(value)}" for name, value in self._recipe.env.items())
        line = " ".join([*variables, shlex.join(argv)])
        return f"(cd {shlex.quote(f'./{project}')} && {line})" if project else line


def _with_build_failure(run: Run, output: str, silent: Sequence[str], checkout: Path) -> Run:
    if run.exit_code == 0:
        return run
    errors = report.compile_errors(output, checkout)
    failure = report.build_failure(output).replace(f"{checkout}/", "")
    unbuilt = not run.statuses and not report.tests_do_not_compile(output, checkout)
    return replace(run, broken=run.broken | errors | dict.fromkeys(silent, failure), unbuilt=unbuilt)
