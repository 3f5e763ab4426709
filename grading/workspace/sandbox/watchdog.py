"""Tells when a running command has passed a limit. It needs no cgroup and no privilege."""

import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from grading.core.config import GB, Config
from grading.core.errors import Overrun, Reason
from grading.workspace.sandbox.pace import Pace
from grading.workspace.sandbox.process_tree import Family
from grading.workspace.sandbox.usage import (
    DiskMeter,
    Usage,
    memory_in_files,
    output_files,
    proportional_memory,
    usage_of,
    wants_to_run,
)

# Between these, the pause is what keeps looking to its share of one core.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.25, 1.0
_OWN_SHARE = 0.005
# A hung JVM or Go program still wakes now and then.
_IDLE_SHARE = 0.005
_WALKS_TO_THE_LIMIT = 8


class Watchdog:
    """`folders` are all that the command can write in. Its `report` counts as output."""

    def __init__(
        self,
        config: Config,
        folders: Sequence[Path],
        report: Path | None = None,
        *,
        may_idle: bool = False,
        pace: Pace | None = None,
    ) -> None:
        self._config, self._report, self._may_idle = config, report, may_idle
        self._pace = pace
        self._disk = DiskMeter(folders, int(config.disk_limit_gb * GB) // _WALKS_TO_THE_LIMIT)
        self._active_at = time.monotonic()
        self._due = self._active_at + _SHORTEST_PAUSE
        self._cpu_seconds, self._output = 0.0, 0

    def look(self, family: Family, printed: int) -> Overrun | None:
        """Call it as often as you like: it measures only when that is due."""
        if time.monotonic() < self._due:
            return self._too_much_output(printed)
        started = time.thread_time()
        overrun = self._measure(family.members(enough=self._config.process_limit), printed)
        pause = (time.thread_time() - started) / _OWN_SHARE
        self._due = time.monotonic() + min(max(pause, _SHORTEST_PAUSE), _LONGEST_PAUSE)
        return overrun

    def look_back(self, printed: int) -> Overrun | None:
        """What a command that has ended wrote since the last look."""
        return self._too_much_output(printed + self._reported()) or self._too_much_disk([])

    def ask_for_stacks(self, family: Family) -> bool:
        """Whether any process was asked. A JVM answers SIGQUIT with its threads' stacks, and goes on."""
        asked = False
        if self._pace and self._pace.jvm_stacks and self._pace.patience is not None:
            for process in family.members(enough=self._config.process_limit):
                with suppress(psutil.Error):
                    if process.name() == "java":
                        process.send_signal(signal.SIGQUIT)
                        asked = True
        return asked

    def _measure(self, processes: Sequence[psutil.Process], printed: int) -> Overrun | None:
        if overrun := self._too_many(len(processes)):
            return overrun
        usage = usage_of(processes)
        redirected = {(file.st_dev, file.st_ino): file.st_size for file in output_files(processes)}
        output = printed + sum(redirected.values()) + self._reported()
        return (
            self._too_many(usage.threads)
            or self._too_much_memory(processes, usage)
            or self._too_much_output(output)
            or self._too_much_disk(processes)
            or self._stalled(processes, usage, output)
        )

    def _stalled(self, processes: Sequence[psutil.Process], usage: Usage, output: int) -> Overrun | None:
        """A patience that was learned from these very tests takes the place of the idle limit."""
        if self._pace:
            overrun = self._pace.look(usage.cpu_seconds, usage.runnable or wants_to_run(processes))
            if self._pace.patience is not None:
                return overrun
        return self._idle(usage, output)

    def _reported(self) -> int:
        with suppress(OSError):
            return self._report.lstat().st_size if self._report else 0
        return 0

    def _too_many(self, count: int) -> Overrun | None:
        if count <= (limit := self._config.process_limit):
            return None
        return Overrun(
            Reason.PROCESS_LIMIT, f"running over {limit:,} processes and threads", "PATCHBENCH_PROCESS_LIMIT"
        )

    def _too_much_memory(self, processes: Sequence[psutil.Process], usage: Usage) -> Overrun | None:
        limit = self._config.memory_limit_gb
        room = limit * GB - memory_in_files(processes)
        if usage.resident <= room or proportional_memory(processes) <= room:
            return None
        return Overrun(
            Reason.MEMORY_LIMIT, f"using over {limit:g} GB of memory", "PATCHBENCH_MEMORY_LIMIT_GB"
        )

    def _too_much_output(self, size: int) -> Overrun | None:
        if size <= (limit := self._config.output_limit_gb) * GB:
            return None
        return Overrun(
            Reason.OUTPUT_LIMIT, f"printing or reporting over {limit:g} GB", "PATCHBENCH_OUTPUT_LIMIT_GB"
        )

    def _too_much_disk(self, processes: Sequence[psutil.Process]) -> Overrun | None:
        if self._disk.written(processes) <= (limit := self._config.disk_limit_gb) * GB:
            return None
        return Overrun(Reason.DISK_LIMIT, f"writing over {limit:g} GB to disk", "PATCHBENCH_DISK_LIMIT_GB")

    def _idle(self, usage: Usage, output: int) -> Overrun | None:
        limit, now = self._config.idle_timeout, time.monotonic()
        if output != self._output or abs(usage.cpu_seconds - self._cpu_seconds) > limit * _IDLE_SHARE:
            self._active_at, self._cpu_seconds, self._output = now, usage.cpu_seconds, output
        if self._may_idle or usage.runnable or now - self._active_at < limit:
            return None
        return Overrun(
            Reason.HUNG,
            f"hanging for {limit:,} seconds with no work and no output",
            "PATCHBENCH_IDLE_TIMEOUT",
        )
