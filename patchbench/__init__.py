"""The one Python name that PatchBench promises to keep. Everything in its other packages is internal."""

from pathlib import Path

from curation.predicting.agent.environment import COMMAND_SECONDS, RowEnvironment
from grading.core.config import Config
from grading.evaluation.execution.checked_releases import reopen_for_row

__all__ = ["AgentEnvironment"]


class AgentEnvironment(RowEnvironment):
    """A new checkout of one row of a release, in which mini-swe-agent runs its commands."""

    def __init__(
        self, release: str | Path, row: str, *, timeout: float = COMMAND_SECONDS, **_: object
    ) -> None:
        """Other settings are ignored, since mini-swe-agent's own configurations bring some for Docker."""
        config = Config.from_environment()
        super().__init__(*reopen_for_row(Path(release), row, config), config, timeout)
