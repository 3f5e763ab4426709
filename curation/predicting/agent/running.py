"""One run of mini-swe-agent on one row."""

from collections.abc import Callable, Iterator
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import yaml

from curation.predicting.agent.environment import RowEnvironment
from curation.predicting.agent.library import load_agent
from curation.predicting.replies import AgentReply, NoEnvironment
from curation.predicting.settings import AgentLimits, Settings
from grading.core.config import Config
from grading.core.errors import RowError
from grading.core.log import Log
from grading.evaluation.execution.workbench import UnfitFolder
from grading.patches import PatchError
from grading.patches.encoding import as_unicode
from grading.release.folder import ReleaseFolder
from grading.workspace.sandbox.deadline import within

if TYPE_CHECKING:
    from curation.predicting.client import ModelClient

# Raise it with any change to which prompts are used, or to the corrections.
PROMPT_VERSION = 1
# Commands come in text and not as tool calls, so any chat server will do.
_PROMPTS = "config/benchmarks/swebench_backticks.yaml"
# What they say of SWE-bench's images that is not true here.
CORRECTIONS = {
    "in /testbed": "in the current directory",
    "If a tool isn't available, you can also install it": "There is no network, so you cannot install tools",
}
_FINISH_REASONS = {
    "Submitted": "submitted",
    "LimitsExceeded": "step_limit",
    "TimeExceeded": "time_limit",
    "ContextWindowExceeded": "context_limit",
    "RepeatedFormatError": "format_errors",
}


def run_agent(
    release: ReleaseFolder,
    row_id: str,
    client: "ModelClient",
    settings: Settings,
    config: Config,
    log: Log | None = None,
    on_step: Callable[[int], None] = lambda number: None,
) -> AgentReply:
    """Raises RequestFailed or NoEnvironment, and Refused without the extra. `log` is told of the set-up."""
    load_agent()
    limits = settings.agent or AgentLimits()
    try:
        with RowEnvironment(release, row_id, config, limits.command_timeout, log) as environment:
            return _run(environment, client, settings, limits, on_step)
    except (RowError, PatchError, UnfitFolder, OSError) as error:
        raise NoEnvironment(str(error)) from error


def _run(
    environment: RowEnvironment,
    client: "ModelClient",
    settings: Settings,
    limits: AgentLimits,
    on_step: Callable[[int], None],
) -> AgentReply:
    from minisweagent.agents.default import DefaultAgent

    from curation.predicting.agent.model import AgentModel

    text = files("minisweagent").joinpath(_PROMPTS).read_text(encoding="utf-8")
    for untrue, true in CORRECTIONS.items():
        text = text.replace(untrue, true)
    theirs = yaml.safe_load(text)
    model = AgentModel(client, settings, theirs["model"], on_step)
    # Prices are not known, so there is no limit on cost.
    ours = {"step_limit": limits.step_limit, "wall_time_limit_seconds": limits.time_limit, "cost_limit": 0}
    agent = DefaultAgent(model, environment, **theirs["agent"] | ours)
    with within(limits.time_limit):
        ending = agent.run(environment.task)
    reason = _FINISH_REASONS[ending["exit_status"]]
    patch = ending["submission"] if reason == "submitted" else environment.patch()
    record = agent.serialize({"instance_id": environment.config.row, "info": {"submission": patch}})
    return AgentReply(patch, reason, model.usage, list(_turns(agent.messages)), record)


def _turns(messages: list[dict[str, Any]]) -> Iterator[dict[str, str]]:
    for message in messages:
        # The agent leaves a reply that it could not read out of the conversation.
        if (unread := message.get("extra", {}).get("model_response")) is not None:
            yield {"role": "assistant", "content": unread}
        if message["role"] != "exit":
            yield {"role": message["role"], "content": as_unicode(message["content"])}
