"""Telling a test that never ends from a slow one, by how the same tests ran on sound code."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from grading.core.config import Config
from grading.core.errors import Reason
from grading.core.log import LogStep, Phase
from grading.core.results import Run
from grading.workspace.git.tree import Tree
from grading.workspace.sandbox.pace import Pace
from grading.workspace.sandbox.shell import Shell

NEVER_ENDED = "The test did not come to an end, and was stopped."
MOST_HANGS = 30
GRACE_SECONDS, SLOWDOWN = 60, 3
# A tree that has hung before has shown how long its other tests take.
REPEAT_GRACE_SECONDS = 10
# So many waits in vain show that the code hangs, and is not just slow. One test may account for two.
FULL_WAITS = 2
# As `timeout` has it. It must not look like a signal.
HUNG_EXIT_CODE = 124
# On a busy host, patience runs out this much later than the wall clock says.
_BUSIEST = 20
# Sound code stayed within these limits. A full disk is left out, because a restart would not empty it.
_RUNAWAY = (Reason.HUNG, Reason.MEMORY_LIMIT, Reason.OUTPUT_LIMIT, Reason.PROCESS_LIMIT)


class Patience:
    """One for each testbed. It makes a hang look like a crash, after which testbeds know how to go on."""

    def __init__(self, config: Config) -> None:
        self._config = config
        # The longest wait for a test: of targets on sound code, and of a tree's other tests where some hung.
        self._usual: dict[frozenset[str], float] = {}
        self._beside_hangs: dict[tuple[str, frozenset[str]], float] = {}
        self._state: tuple[str, frozenset[str]] = ("", frozenset())
        self._sound, self._hangs, self._longest, self._lost = False, 0, 0.0, 0.0
        self._waits = 0
        # The last command, as the log has it.
        self.logged = LogStep(Phase.SETUP, "", "")
        self.hung = False

    def begin(self, tree: Tree, targets: Sequence[str], *, sound: bool) -> None:
        self._state, self._sound = (tree.id, frozenset(targets)), sound
        self._hangs, self._longest, self._lost, self.hung = 0, 0.0, 0.0, False
        self._waits = 0

    def end(self, run: Run) -> Run:
        targets = self._state[1]
        if self._sound and not run.timed_out:
            self._usual[targets] = max(self._longest, self._usual.get(targets, 0))
        elif self._hangs and not (run.timed_out or run.cut_short):
            self._beside_hangs.setdefault(self._state, self._longest)
        return replace(run, hung=run.hung or bool(self._hangs))

    @property
    def seconds(self) -> float | None:
        """How long a test may take in this run. None unless the same targets have run on sound code."""
        if self._sound or (usual := self._usual.get(self._state[1])) is None:
            return None
        ceiling = min(self._config.test_timeout / 2, self._config.idle_timeout)
        first = min(GRACE_SECONDS + SLOWDOWN * usual, max(ceiling, 1 + 2 * usual))
        if not self.expects_a_hang and self._waits < FULL_WAITS:
            return first
        beside = self._beside_hangs.get(self._state, self._longest)
        return min(first, REPEAT_GRACE_SECONDS + 2 * max(usual, beside))

    @property
    def expects_a_hang(self) -> bool:
        return self._state in self._beside_hangs

    def restarts(self, most: int) -> Iterator[int]:
        """Up to `most` of them for crashes, and one more for each hang meanwhile."""
        before = self._hangs - self.hung
        for number in count():
            if number >= most + self._hangs - before:
                return
            yield number

    def run(
        self,
        shell: Shell,
        phase: Phase,
        title: str,
        argv: Sequence[str | Path],
        *,
        progress: Callable[[], int] = int,
        timeout: float | None = None,
        jvm_stacks: bool = False,
    ) -> LogStep:
        """Sets `hung`. Time that goes to hangs does not count against the timeout."""
        pace = Pace(progress, self.seconds, jvm_stacks=jvm_stacks)
        left = self._config.test_timeout if timeout is None else max(1, timeout + self._lost)
        spare = _BUSIEST * (pace.patience or 0)
        self.logged = step = shell.run(phase, title, argv, timeout=left + spare, pace=pace, served=True)
        self._longest = max(self._longest, pace.longest_wait(to_the_end=step.exit_code is not None))
        ran_away = step.overrun is not None and step.overrun.reason in _RUNAWAY
        self.hung = ran_away and pace.patience is not None and self._hangs < MOST_HANGS
        if not self.hung:
            return step
        self._hangs += 1
        self._waits += step.overrun is not None and step.overrun.reason is Reason.HUNG
        self._lost += step.seconds
        return replace(step, exit_code=HUNG_EXIT_CODE)


def growth_of(*reports: Path) -> Callable[[], int]:
    """The progress of a runner that adds to its reports as each test begins or ends."""

    def size(report: Path) -> int:
        with suppress(OSError):
            return report.lstat().st_size
        return 0

    return lambda: sum(map(size, reports))
