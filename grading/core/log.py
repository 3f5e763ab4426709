"""How the harness reports the commands that it runs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

from grading.core.errors import Overrun
from grading.core.recipes import Attempt


class Phase(StrEnum):
    CHECKOUT = "checkout"
    SETUP = "setup"
    BEFORE_1 = "before_1"
    BEFORE_2 = "before_2"
    AFTER_1 = "after_1"
    AFTER_2 = "after_2"
    UNTOUCHED = "untouched"
    WIDER_BEFORE = "wider_before"
    WIDER_AFTER = "wider_after"
    PLANTED = "planted"
    ANSWER = "candidate"


@dataclass
class LogStep:
    phase: Phase
    title: str
    command: str
    output: str = ""
    # None while the command runs, and for good if it had to be stopped.
    exit_code: int | None = None
    seconds: float = 0.0
    finished: bool = False
    # Why it was stopped, unless its time simply ran out.
    overrun: Overrun | None = None


@dataclass
class Log:
    """Keeps entries in memory. Commands run one at a time, so only the last entry can be unfinished."""

    entries: list[LogStep] = field(default_factory=list)
    tried: Attempt | None = None

    def record(self, entry: LogStep) -> None:
        """Called when a command starts, about once a second while it runs, and when it ends.

        A subclass may raise to stop the work: the command's whole process tree is then ended.
        """
        if not self.entries or self.entries[-1] is not entry:
            self.entries.append(entry)

    def note(self, phase: Phase, title: str, text: str, exit_code: int = 0) -> None:
        """Record a step that runs no command."""
        self.record(LogStep(phase, title, "", text, exit_code, finished=True))

    def attempt(self, attempt: Attempt) -> None:
        """Called before each recipe is tried, and again with the one that decides the outcome."""
        self.tried = attempt


class Relay(Log):
    """Tells the log's own way of stopping the work from a verdict on the row."""

    def __init__(self, log: Log) -> None:
        super().__init__(log.entries)
        self._log = log
        self.raised: Exception | None = None
        # Of the last command that was stopped.
        self.overrun: Overrun | None = None
        # Called once, as the next command starts.
        self.meanwhile: Callable[[], object] | None = None

    def record(self, entry: LogStep) -> None:
        if entry.finished and entry.exit_code is None:
            self.overrun = entry.overrun
        try:
            self._log.record(entry)
        except Exception as error:
            self.raised = self.raised or error
            raise
        if not entry.finished and (work := self.meanwhile):
            self.meanwhile = None
            work()

    def attempt(self, attempt: Attempt) -> None:
        super().attempt(attempt)
        self._log.attempt(attempt)
