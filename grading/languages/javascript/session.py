"""Starting runners in one prepared checkout until every test has a result."""

import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from time import monotonic

from grading.core.log import Phase
from grading.core.results import Run, Status
from grading.languages.common.patience import NEVER_ENDED, Patience, growth_of
from grading.languages.common.reports import read_report
from grading.languages.interface import WorkArea
from grading.languages.javascript.events import (
    BROKEN,
    CUT_SHORT,
    FINISHED,
    PLANNED,
    STARTED,
    ReportEvent,
    RunnerResults,
)
from grading.languages.javascript.runners.base import ASSETS, Call, reporters_beside
from grading.languages.javascript.turns import TURNS, last_turn, node_gave_up
from grading.workspace.disk.scratch import remove_tree
from grading.workspace.git.tree import Tree
from grading.workspace.sandbox.shell import Shell

MOST_RESTARTS = 10


class Session:
    def __init__(
        self,
        area: WorkArea,
        root: Path,
        tree: Tree,
        phase: Phase,
        shell_for: Callable[[Call], Shell],
        arguments_for: Callable[[Call, Sequence[str]], list[str]],
        patience: Patience,
    ) -> None:
        self._root, self._tree, self._phase = root, tree, phase
        self._shell_for, self._arguments_for = shell_for, arguments_for
        self._patience = patience
        self._reports = area.folder / "report"
        self._deadline = monotonic() + area.config.test_timeout
        self.tally = RunnerResults(root)
        self._exit_code: int | None = 0
        self._cut_short = False
        # For each file, the output of the first call that could not start.
        self._unstarted: dict[str, str] = {}
        self.last_output, self._last_failed = "", False

    def result(self) -> Run:
        for path in self.tally.unheard(self._unstarted):
            self.tally.add([ReportEvent(BROKEN, path, error=self._unstarted[path])], [path])
        timed_out = self._exit_code is None
        return replace(
            self.tally.run, exit_code=self._exit_code, timed_out=timed_out, cut_short=self._cut_short
        )

    def run(self, call: Call, files: Sequence[str]) -> None:
        """A file that cannot be loaded can stop a whole start, so then each file gets its own."""
        if self._exit_code is None:
            return
        if len(files) == 1 or not call.runner.one_file_a_start:
            events = (self._start_and_resume if call.runner.resumes else self._start_and_repeat)(call, files)
            self.tally.add(events, files)
            self._cut_short |= any(event.status == CUT_SHORT for event in events)
            if any(event.status == FINISHED for event in events) or self._passed_over(call):
                return
            if not events and any(words in self.last_output for words in call.runner.startup_errors):
                self._unstarted = dict.fromkeys(files, self.last_output) | self._unstarted
                return
        for path in self.tally.unheard(files):
            if len(files) > 1:
                self.run(call, [path])
            else:
                self.tally.add([ReportEvent(BROKEN, path, error=self.last_output)], files)

    def _passed_over(self, call: Call) -> bool:
        return call.runner.selective and any(
            words in self.last_output for words in ("No tests found", "No test files found")
        )

    def _start_and_resume(self, call: Call, files: Sequence[str]) -> list[ReportEvent]:
        events = self._start(call, files, [])
        restarts = self._patience.restarts(MOST_RESTARTS)
        while True:
            planned = {event.test for event in events if event.status == PLANNED}
            latest = {event.test: event.status for event in events}
            started = {test for test, status in latest.items() if status == STARTED}
            settled = {event.test for event in events if event.status not in (PLANNED, STARTED)}
            # Whichever test was running took the runner down.
            events += [
                replace(test, status=Status.ERROR, error=self.last_output) for test in started - settled
            ]
            settled |= started
            if not planned - settled or self._exit_code is None:
                break
            if next(restarts, None) is None:
                self._cut_short = True
                break
            more = self._start(call, files, [test for test in planned if test in settled])
            if all(event.status in (PLANNED, FINISHED) for event in more):
                more = [
                    replace(test, status=Status.ERROR, error=self.last_output) for test in planned - settled
                ]
            events += more
        return events

    def _start_and_repeat(self, call: Call, files: Sequence[str]) -> list[ReportEvent]:
        """A file that hangs is run again to see whose turn it was, and then with that test made to fail."""
        stuck: list[str] | None = [] if self._patience.expects_a_hang and len(files) == 1 else None
        events = self._start(call, files, [], stuck)
        if not self._ran_away or (len(files) == 1 and not call.runner.notes_turns):
            return events
        if len(files) > 1:
            # The files that are left unheard get a start each. A browser tells of half a file, too.
            whole = [] if call.runner.needs_browser else events
            return [event for event in whole if self._patience.hung and event.status != FINISHED]
        first = [] if self._patience.hung else events
        for _ in self._patience.restarts(MOST_RESTARTS):
            turn = last_turn(read_report(self._reports / TURNS))
            if stuck is not None and (not turn or turn in stuck):
                break
            stuck = [] if stuck is None else [*stuck, turn]
            events = self._start(call, files, [], stuck)
            if not self._ran_away:
                return events
        return first

    @property
    def _ran_away(self) -> bool:
        return self._patience.hung or (self._last_failed and node_gave_up(self.last_output))

    def _start(
        self,
        call: Call,
        files: Sequence[str],
        settled: Sequence[ReportEvent],
        stuck: Sequence[str] | None = None,
    ) -> list[ReportEvent]:
        """With `stuck`, even an empty one, the tests' turns are noted."""
        runner = call.runner
        remove_tree(self._reports)
        self._reports.mkdir()
        report, plan = self._reports / "events.json", self._reports / "plan.json"
        shutil.copytree(ASSETS, reporters_beside(report))
        basics = {"files": [str(self._root / path) for path in files], "settled": list(map(asdict, settled))}
        hangs = {"stuck": stuck, "neverEnded": NEVER_ENDED, "patient": self._patience.seconds is not None}
        plan.write_text(json.dumps(basics | hangs | runner.plan(call, files, self._tree, self._root)))
        shell = self._shell_for(call)
        env = {**shell.env, "PATCHBENCH_REPORT": str(report), "PATCHBENCH_PLAN": str(plan)}
        argv = runner.reporting(call, self._arguments_for(call, files), report)
        entry = self._patience.run(
            replace(shell, env=env, writable=[*shell.writable, self._reports]),
            self._phase,
            "Run the tests that were not reached" if settled else f"Run the tests with {runner.name}",
            argv if stuck is None else runner.noting_turns(argv, report),
            progress=growth_of(report, self._reports / TURNS),
            timeout=self._deadline - monotonic(),
        )
        self.last_output, self._last_failed = entry.output, bool(entry.exit_code)
        if entry.exit_code != 0:
            self._exit_code = entry.exit_code
        return [
            replace(
                event,
                file=event.file or files[0],
                error=event.error or (entry.output if event.status == BROKEN else ""),
            )
            for event in runner.events(read_report(report), entry.output)
        ]
