"""All that decides what a model is asked. One predictions file holds the answers to one set of these."""

from dataclasses import dataclass, field

from curation.predicting.prompter import BM25, PromptOptions


@dataclass(frozen=True)
class Settings:
    model: str
    prompt: PromptOptions = field(default_factory=PromptOptions)
    samples: int = 1
    # Fields of the request, such as `temperature`. The server chooses those that are absent.
    parameters: dict[str, object] = field(default_factory=dict)

    @property
    def recorded(self) -> dict[str, object]:
        size = {"bm25_characters": self.prompt.bm25_characters} if self.prompt.context == BM25 else {}
        return {
            "context": self.prompt.context,
            **size,
            "hide_tests": self.prompt.hide_tests,
            "samples": self.samples,
            "parameters": self.parameters,
        }
