"""Our client, in the shape that mini-swe-agent expects of a model. Import it after `load_agent`."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from minisweagent.exceptions import InterruptAgentFlow
from minisweagent.models.utils.actions_text import format_observation_messages, parse_regex_actions

from curation.predicting.replies import TooLong
from curation.predicting.settings import Settings
from grading.evaluation.predictions import Usage
from grading.patches.encoding import as_unicode

if TYPE_CHECKING:
    from curation.predicting.client import ModelClient

# The block that its prompts ask for. Its own copy of the pattern is in a module that imports litellm.
_COMMAND = r"```mswea_bash_command\s*\n(.*?)\n```"


class AgentModel:
    def __init__(
        self,
        client: "ModelClient",
        settings: Settings,
        templates: Mapping[str, str],
        on_step: Callable[[int], None],
    ) -> None:
        self.config = {"model_name": settings.model, "model_kwargs": settings.parameters}
        self._client, self._settings, self._templates = client, settings, templates
        self._on_step = on_step
        self._usages: list[Usage | None] = []

    @property
    def usage(self) -> Usage | None:
        """None unless the server counted every step, since a part would pass for the whole."""
        known = [usage for usage in self._usages if usage]
        if len(known) < len(self._usages):
            return None
        return Usage(sum(each.prompt_tokens for each in known), sum(each.completion_tokens for each in known))

    def query(self, messages: list[dict[str, str]], **_: Any) -> dict[str, Any]:
        self._on_step(len(self._usages) + 1)
        sent = [{"role": each["role"], "content": as_unicode(each["content"])} for each in messages]
        try:
            reply = self._client.ask(self._settings.model, sent, self._settings.parameters)
        except TooLong as refusal:
            # If even the first request does not fit, the model has had no try.
            if not self._usages:
                raise
            ending = {"exit_status": "ContextWindowExceeded", "submission": ""}
            raise InterruptAgentFlow({"role": "exit", "content": str(refusal), "extra": ending}) from None
        self._usages.append(reply.usage)
        actions = parse_regex_actions(
            reply.text,
            action_regex=_COMMAND,
            format_error_template=self._templates["format_error_template"],
            template_kwargs={"finish_reason": reply.finish_reason},
        )
        extra = {"actions": actions, "usage": asdict(reply.usage) if reply.usage else None}
        return {"role": "assistant", "content": reply.text, "extra": extra}

    def format_message(self, **fields: Any) -> dict[str, Any]:
        return fields

    def format_observation_messages(
        self,
        message: dict[str, Any],
        outputs: list[dict[str, Any]],
        template_vars: dict[str, Any] | None = None,
    ) -> list[dict[str, Any]]:
        template = self._templates["observation_template"]
        return format_observation_messages(
            outputs, observation_template=template, template_vars=template_vars
        )

    def get_template_vars(self, **_: Any) -> dict[str, Any]:
        return self.config

    def serialize(self) -> dict[str, Any]:
        return {"info": {"config": {"model": self.config}}}
