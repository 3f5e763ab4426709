"""A row's workbench, in the shape that mini-swe-agent expects of an environment."""

import platform
import tempfile
import weakref
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from curation.predicting.agent.changes import patch_of
from grading.core.config import Config
from grading.core.log import Log
from grading.evaluation.execution.workbench import Workbench
from grading.release.folder import ReleaseFolder

# As in mini-swe-agent's own settings for SWE-bench.
COMMAND_SECONDS = 60
_SUBMIT = "COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"


@dataclass(frozen=True)
class _Settings:
    row: str
    timeout: float


class RowEnvironment:
    """Builds as it is made, so that no agent starts in an environment that cannot be had."""

    def __init__(
        self, release: ReleaseFolder, row_id: str, config: Config, timeout: float, log: Log | None = None
    ) -> None:
        self.config = _Settings(row_id, timeout)
        work = Path(tempfile.mkdtemp(prefix="patchbench-agent-"))
        try:
            self._bench = Workbench(release, row_id, work, config, log)
        except BaseException:
            work.rmdir()
            raise
        self._remove = weakref.finalize(self, self._bench.remove)
        try:
            self._bench.run(["true"])
        except BaseException:
            self._remove()
            raise
        self.task = self._bench.row.issue_text

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._remove()

    def execute(self, action: Mapping[str, Any], cwd: str = "") -> dict[str, Any]:
        """Raises mini-swe-agent's Submitted when the command hands in the work."""
        place = ["env", "-C", cwd] if cwd else []
        step = self._bench.run([*place, "bash", "-c", action.get("command", "")], self.config.timeout)
        first, _, rest = step.output.lstrip().partition("\n")
        if step.exit_code == 0 and first.strip() == _SUBMIT:
            # Late, since importing the agent prints, and reads its user's settings.
            from minisweagent.exceptions import Submitted

            patch = patch_of(self._bench.work, rest)
            ending = {"exit_status": "Submitted", "submission": patch}
            raise Submitted({"role": "exit", "content": patch, "extra": ending})
        if step.exit_code is None:
            return {"output": step.output, "returncode": -1, "exception_info": "A limit stopped the command."}
        return {"output": step.output, "returncode": step.exit_code, "exception_info": ""}

    def patch(self) -> str:
        return patch_of(self._bench.work)

    def get_template_vars(self, **given: Any) -> dict[str, Any]:
        machine = {name: getattr(platform, name)() for name in ("system", "release", "version", "machine")}
        return {**asdict(self.config), **machine, "cwd": ".", **given}

    def serialize(self) -> dict[str, Any]:
        described = {"environment": asdict(self.config), "environment_type": "patchbench.AgentEnvironment"}
        return {"info": {"config": described}}
