"""All that decides what a model is asked. One predictions file holds the answers to one set of these."""

from dataclasses import asdict, dataclass, field

from curation.predicting.agent.environment import COMMAND_SECONDS
from curation.predicting.prompter import BM25, PromptOptions


@dataclass(frozen=True)
class AgentLimits:
    # Requests to the model.
    step_limit: int = 250
    # Seconds for one answer, once its environment is built.
    time_limit: int = 3600
    command_timeout: int = COMMAND_SECONDS


@dataclass(frozen=True)
class Settings:
    model: str
    prompt: PromptOptions = field(default_factory=PromptOptions)
    samples: int = 1
    # Fields of the request, such as `temperature`. The server chooses those that are absent.
    parameters: dict[str, object] = field(default_factory=dict)
    # Set if an agent answers, in which case `prompt` plays no part.
    agent: AgentLimits | None = None

    @property
    def recorded(self) -> dict[str, object]:
        size = {"bm25_characters": self.prompt.bm25_characters} if self.prompt.context == BM25 else {}
        shown = {"context": self.prompt.context, **size, "hide_tests": self.prompt.hide_tests}
        return {
            **(asdict(self.agent) if self.agent else shown),
            "samples": self.samples,
            "parameters": self.parameters,
        }
