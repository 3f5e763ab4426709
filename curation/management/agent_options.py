"""The arguments by which `predict` runs an agent."""

from typing import Any

from django.core.management.base import CommandError, CommandParser

from curation.management.base import whole_number
from curation.predicting.agent.library import NAME
from curation.predicting.prompter import SLICE
from curation.predicting.settings import AgentLimits

_LIMITS = {
    "step_limit": "requests that the agent may make for one answer",
    "time_limit": "seconds that the agent may take for one answer",
    "command_timeout": "seconds that one of the agent's commands may take",
}


def add_agent_arguments(parser: CommandParser) -> None:
    parser.add_argument("--agent", choices=(NAME,), help="let this agent work in each row's environment")
    for name, meaning in _LIMITS.items():
        told = f"{meaning} (default {getattr(AgentLimits, name)})"
        parser.add_argument(_flag(name), type=whole_number(1, 10**6), metavar="N", help=told)


def agent_limits_in(options: dict[str, Any]) -> AgentLimits | None:
    given = {name: options[name] for name in _LIMITS if options[name]}
    if not options["agent"]:
        if given:
            raise CommandError(f"{_flag(next(iter(given)))} needs --agent {NAME}.")
        return None
    if options["hide_tests"]:
        raise CommandError("--hide-tests cannot be used with --agent, whose checkout holds the row's tests.")
    if options["context"] != SLICE:
        raise CommandError("--context cannot be used with --agent, which finds the code by itself.")
    return AgentLimits(**given)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
