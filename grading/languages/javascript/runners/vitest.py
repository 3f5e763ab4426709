"""Vitest. Its reporter interface changes between versions and its JSON report does not, so that is read."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from grading.core.results import Status
from grading.languages.javascript.events import BROKEN, FINISHED, ReportEvent, with_printed_cause
from grading.languages.javascript.runners.base import Call, Runner, reporters_beside
from grading.workspace.git.tree import Tree


class _Test(msgspec.Struct, rename="camel"):
    title: str
    status: str = ""
    ancestor_titles: tuple[str, ...] = ()
    failure_messages: tuple[str | None, ...] | None = None


class _File(msgspec.Struct, rename="camel"):
    name: str
    status: str = ""
    message: str = ""
    assertion_results: tuple[_Test, ...] = ()


class _Report(msgspec.Struct, rename="camel"):
    test_results: tuple[_File, ...]


class Vitest(Runner):
    name = "vitest"
    programs = (("vitest",), ("vp", "test"))
    modules = ("vitest", "vite-plus/test")
    config_files = tuple(
        f"{tool}.config.{end}" for tool in ("vitest", "vite") for end in ("ts", "mts", "js", "mjs")
    )
    default_patterns = ("**/*.{test,spec}.*",)
    valued = re.compile(
        r"-[crt]|--(config|root|dir|mode|project|workspace|environment|pool|exclude|reporter|shard"
        r"|outputFile\S*|testNamePattern|coverage\.\w+|browser(\.\w+)?)"
    )
    unwanted = re.compile(
        r"-[uw]|--(run|watch|ui|coverage\S*|reporter|outputFile\S*|bail|update|changed|shard)"
    )
    selective = True
    startup_errors = ("Startup Error",)

    def patterns(self, call: Call, tree: Tree) -> list[str]:
        named = [word for word in call.patterns if word not in ("run", "watch", "dev")]
        return super().patterns(Call(self, call.folder, call.program, call.options, tuple(named)), tree)

    def environment(self, call: Call) -> dict[str, str]:
        # Outside CI a missing snapshot is written, and passes.
        return {**call.env, "CI": "true"}

    def arguments(self, call: Call, files: Sequence[str], tree: Tree, major: int) -> list[str]:
        return [*call.program, "run", *files, *call.options, "--coverage.enabled=false"]

    def reporting(self, call: Call, arguments: list[str], report: Path) -> list[str]:
        reporters = ("default", "json", reporters_beside(report) / "vitest.cjs")
        return [*arguments, *(f"--reporter={each}" for each in reporters), f"--outputFile={report}"]

    def noting_turns(self, arguments: list[str], report: Path) -> list[str]:
        return [*arguments, f"--reporter={reporters_beside(report) / 'turns-vitest.cjs'}"]

    def events(self, report: bytes, output: str) -> list[ReportEvent]:
        try:
            files = msgspec.json.decode(report, type=_Report).test_results
        except ValueError:
            return []
        events = [with_printed_cause(event, output) for file in files for event in _events_of(file)]
        return [*events, ReportEvent(FINISHED)]


def _events_of(file: _File) -> Iterator[ReportEvent]:
    failed = file.status == "failed"
    if failed and not file.assertion_results:
        yield ReportEvent(BROKEN, file.name, error=file.message)
    # When a beforeAll hook fails, its tests are reported as skipped.
    hook_failed = failed and all(test.status != "failed" for test in file.assertion_results)
    seen: Counter[tuple[str, ...]] = Counter()
    for test in file.assertion_results:
        titles = (*test.ancestor_titles, test.title)
        seen[titles] += 1
        unrun = Status.ERROR if hook_failed and test.status != "todo" else Status.SKIPPED
        status = test.status if test.status in (Status.PASSED, Status.FAILED) else unrun
        error = "\n".join(filter(None, test.failure_messages or ())) or file.message
        yield ReportEvent(status, file.name, titles, seen[titles], error)
