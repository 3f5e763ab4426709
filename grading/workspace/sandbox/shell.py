"""The one way to run other people's code."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from grading.core.config import GB, Config
from grading.core.errors import Blocked, Reason
from grading.core.log import Log, LogStep, Phase
from grading.workspace.disk.layers import Layer
from grading.workspace.disk.scratch import remove_tree, scratch_folder
from grading.workspace.sandbox.bubblewrap import USER, bubblewrap_prefix
from grading.workspace.sandbox.check import sandbox_problem
from grading.workspace.sandbox.deadline import seconds_left
from grading.workspace.sandbox.drop_box import drop_boxes
from grading.workspace.sandbox.install_settings import adopt_settings
from grading.workspace.sandbox.output import hide_credentials
from grading.workspace.sandbox.pace import Pace
from grading.workspace.sandbox.processes import run_recorded
from grading.workspace.sandbox.services import Service, after_start, launcher
from grading.workspace.sandbox.watchdog import Watchdog

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"
_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
_FIXED = {
    "TZ": "UTC",
    "LANG": _LOCALE,
    "LC_ALL": _LOCALE,
    "PYTHONHASHSEED": "0",
    "USER": USER,
    "LOGNAME": USER,
}
# Where a runner is told to write its results.
_REPORT = "PATCHBENCH_REPORT"


@dataclass(frozen=True)
class Shell:
    """Paths are the same inside the sandbox as outside. Each command gets a new, empty HOME and /tmp.

    `cwd` is writable unless it lies in a readable folder. Tools outside the system's folders must be
    listed as readable, and put on a PATH in `env` if they are run by name.
    """

    config: Config
    log: Log
    cwd: Path
    writable: Sequence[Path] = ()
    readable: Sequence[Path] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    layers: Sequence[Layer] = ()
    services: Sequence[Service] = ()
    # Whether an offline command has an address besides the loopback's, where the host allows it.
    own_address: bool = False

    def run(
        self,
        phase: Phase,
        title: str,
        argv: Sequence[str | Path],
        *,
        network: bool = False,
        may_idle: bool = False,
        timeout: float | None = None,
        pace: Pace | None = None,
        served: bool = False,
    ) -> LogStep:
        """A failure raises nothing: see the exit code, which is None if a limit stopped the command.

        A `served` command, which must be offline, gets new services. That may raise ServiceFailed.
        """
        require_sandbox(self.config)
        services = self.services if served and not network else ()
        words = [str(word) for word in argv]
        entry = LogStep(phase, title, hide_credentials(shlex.join(words)))
        for folder in self.writable:
            if not folder.exists():
                folder.mkdir(parents=True, exist_ok=True)
        report = Path(self.env[_REPORT]) if _REPORT in self.env else None
        with self._surroundings(network, services) as (prefix, env, own):
            folders = [*own, *self._writable(), *(layer.changes or layer.path for layer in self.layers)]
            run_recorded(
                self.log,
                entry,
                [*prefix, *words],
                cwd=self.cwd,
                env=env,
                timeout=min(self.config.test_timeout if timeout is None else timeout, seconds_left()),
                # An install may wait long for a registry or a lock.
                watchdog=Watchdog(self.config, folders, report, may_idle=network or may_idle, pace=pace),
            )
        if services:
            after_start(entry, services)
        return entry

    @contextmanager
    def _surroundings(
        self, network: bool, services: Sequence[Service]
    ) -> Iterator[tuple[Sequence[str], dict[str, str], list[Path]]]:
        """What goes before the command, its variables, and the folders that were made for it."""
        with scratch_folder(self.config) as private:
            for name in ("home", "tmp"):
                (private / name).mkdir()
            env = {"PATH": SYSTEM_PATH, "HOME": str(private / "home"), "TMPDIR": "/tmp", **_FIXED}
            readable = list(self.readable)
            if network:
                settings = adopt_settings(private / "home")
                env |= settings.env
                readable += settings.readable
            inside = _backstops(self.config)
            for service in services:
                env |= service.env
                readable += service.programs
            inside += launcher(services, private / "home" / ".services") if services else []
            if self.config.sandbox:
                yield [*self._bubblewrap(private, readable, network), *inside], {**env, **self.env}, [private]
            else:
                with _short_tmp() as tmp:
                    env["TMPDIR"] = str(tmp)
                    yield [*_without_root_powers(), *inside], {**env, **self.env}, [private, tmp]

    def _writable(self) -> Sequence[Path]:
        cwd = self.cwd.resolve()
        listed = any(cwd.is_relative_to(path.resolve()) for path in (*self.readable, *self.writable))
        return (*self.writable, *drop_boxes(), *(() if listed else (cwd,)))

    def _bubblewrap(self, private: Path, readable: Sequence[Path], network: bool) -> list[str]:
        return bubblewrap_prefix(
            private,
            cwd=self.cwd.resolve(),
            writable=self._writable(),
            readable=readable,
            hidden=self.config.home,
            network=network,
            layers=self.layers,
            own_address=self.own_address,
        )


def require_sandbox(config: Config) -> None:
    """Raises Blocked if the sandbox is switched on and cannot run here."""
    if config.sandbox and (problem := sandbox_problem()):
        raise Blocked(Reason.NO_SANDBOX, f"{problem.cause} {problem.remedy}")


def _backstops(config: Config) -> list[str]:
    """For what outruns the watchdog. At twice its limits they leave it to name the cause, if it can."""
    steps = [
        "ulimit -c 0",
        # RLIMIT_DATA, since RLIMIT_AS stops Java, Go and Node from starting.
        f"ulimit -d {int(2 * config.memory_limit_gb * GB) // 1024}",
        f"ulimit -f {int(2 * config.disk_limit_gb * GB) // 512}",
        # If the host runs out of memory first, the kernel is to pick the command and not the worker.
        "echo 1000 >/proc/self/oom_score_adj",
    ]
    if config.sandbox:
        # Outside, it would count all of the account's processes. Shells differ on the letter.
        steps.append(f"ulimit -u {2 * config.process_limit} || ulimit -p {2 * config.process_limit}")
    # A step fails where the host has a lower limit, which then stays.
    return ["/bin/sh", "-c", f'umask 022; {{ {"; ".join(steps)}; }} 2>/dev/null; exec "$@"', "patchbench"]


@contextmanager
def _short_tmp() -> Iterator[Path]:
    """Tests put sockets in the temporary folder, and a socket's path may have only about 100 bytes."""
    folder = Path(tempfile.mkdtemp(prefix="patchbench-", dir="/tmp")).resolve()
    try:
        yield folder
    finally:
        remove_tree(folder)


@cache
def _without_root_powers() -> tuple[str, ...]:
    """With no sandbox, root can still be made to obey file permissions."""
    setpriv = shutil.which("setpriv")
    if os.geteuid() != 0 or not setpriv:
        return ()
    prefix = (setpriv, "--inh-caps=-all", "--bounding-set=-all", "--")
    return prefix if subprocess.run([*prefix, "true"], capture_output=True).returncode == 0 else ()
