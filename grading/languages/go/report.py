"""Reading what `go test -json` prints, from Go 1.13 on."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec

from grading.core.results import Status
from grading.languages.common.cases import both_ends
from grading.languages.go.names import top_level
from grading.workspace.sandbox.output import CappedOutput

_RESULTS = {"pass": Status.PASSED, "fail": Status.FAILED, "skip": Status.SKIPPED}
_CHATTER = re.compile(r"=== (RUN|PAUSE|CONT|NAME) ")
# Before Go 1.20, a result is missed when the test's last output has no newline.
_GLUED_RESULT = re.compile(r"--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$")
_UNBUILT = re.compile(r"^FAIL\s+(\S+) \[(?:build|setup) failed\]")
KEPT_CHARACTERS = 4000


class _Event(msgspec.Struct, rename="pascal"):
    action: str
    package: str = ""
    test: str = ""
    output: str = ""


@dataclass
class Package:
    """One execution of one package's test binary."""

    statuses: dict[str, Status] = field(default_factory=dict)
    # Both ends of each test's output; the end of the package's own is under "".
    output: defaultdict[str, str] = field(default_factory=lambda: defaultdict(str))
    # Tests that began and have no result, and whether each was at work rather than waiting for its turn.
    unfinished: dict[str, bool] = field(default_factory=dict)
    parallel: set[str] = field(default_factory=set)
    # The test that the testing package itself blamed for a panic.
    panicked: str = ""
    summarised: bool = False
    unbuilt: bool = False
    failed: bool = False
    # The go command gave its own result for the package.
    ended: bool = False
    _last_failed: str = ""
    _glued: dict[str, Status] = field(default_factory=dict)

    @property
    def crashed(self) -> bool:
        return bool(self.unfinished) or (self.failed and not self.summarised and not self.unbuilt)

    def take(self, event: _Event) -> None:
        if event.action == "output":
            self._take_output(event.test, event.output)
        elif not event.test:
            self.failed |= event.action == "fail"
            self.ended |= event.action in _RESULTS
        elif event.action in _RESULTS:
            self._finish(event.test, _RESULTS[event.action])
        elif event.action in ("run", "pause", "cont") and event.test not in self.statuses:
            self.unfinished[event.test] = event.action != "pause"
            if event.action == "pause":
                self.parallel.add(event.test)

    def close(self) -> None:
        for test in self._glued.keys() & self.unfinished.keys():
            self._finish(test, self._glued[test])
        # Old versions pin the package's failure on the test that spoke last, and say nothing else.
        self.failed |= Status.FAILED in self.statuses.values()

    def running(self) -> set[str]:
        """The top-level tests that were at work when the binary ended."""
        return {top_level(test) for test, at_work in self.unfinished.items() if at_work}

    def innermost_running(self) -> list[str]:
        at_work = [test for test, is_at_work in self.unfinished.items() if is_at_work]
        return [test for test in at_work if not any(other.startswith(f"{test}/") for other in at_work)]

    def _finish(self, test: str, status: Status) -> None:
        self.unfinished.pop(test, None)
        # A test can print a line that reads as a pass, but cannot take back its failure.
        if self.statuses.get(test) is not Status.FAILED:
            self.statuses[test] = status

    def _take_output(self, test: str, text: str) -> None:
        if found := _GLUED_RESULT.search(text):
            self._glued[found[2]] = _RESULTS[found[1].lower()]
            self._last_failed = found[2] if found[1] == "FAIL" else ""
        if text.startswith("panic: ") and "[recovered" in text:
            self.panicked = self.panicked or self._last_failed
        self.summarised |= text in ("PASS\n", "FAIL\n")
        self.unbuilt |= bool(not test and _UNBUILT.match(text))
        # A long stack trace must not push its cause out.
        in_trace = self.panicked and len(self.output[test]) > KEPT_CHARACTERS // 2
        if not (_CHATTER.match(text) or in_trace):
            said = self.output[test] + text
            self.output[test] = both_ends(said, KEPT_CHARACTERS) if test else said[-KEPT_CHARACTERS:]


@dataclass
class Report:
    packages: dict[str, Package]
    # What the go command and the compiler said.
    complaints: str
    # The output as `go test -v` would have shown it.
    transcript: str
    # We stopped the go command, because a test did not end.
    hung: bool = False


def read_report(lines: Iterable[bytes]) -> Report:
    packages: defaultdict[str, Package] = defaultdict(Package)
    complaints, transcript = CappedOutput(), CappedOutput()
    for line in lines:
        event = _decode(line)
        if not _CHATTER.match(event.output):
            transcript.add(event.output.encode())
        if event.package:
            packages[event.package].take(event)
        elif unbuilt := _UNBUILT.match(event.output):
            packages[unbuilt[1]].unbuilt = True
        elif event.output != "FAIL\n":
            complaints.add(event.output.encode())
    for package in packages.values():
        package.close()
    return Report(dict(packages), complaints.text(), transcript.text())


def count_results(output: bytes) -> int:
    """Quick enough to ask while the tests run. In what a test prints, the quotes are escaped."""
    return sum(output.count(f'"Action":"{action}"'.encode()) for action in _RESULTS)


def _decode(line: bytes) -> _Event:
    """Before Go 1.24, build errors come as plain text among the events."""
    text = line.decode(errors="replace")
    try:
        return msgspec.json.decode(text, type=_Event)
    except (msgspec.DecodeError, RecursionError):
        return _Event("build-output", output=text)
