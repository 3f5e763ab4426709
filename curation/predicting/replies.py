"""What comes of asking a model."""

from dataclasses import dataclass
from typing import Any

import msgspec

from grading.evaluation.predictions import Usage

# Gateways report a generation that broke off as a success with one of these reasons.
_BROKEN_OFF = ("error", "abort")


class RequestFailed(Exception):
    """The model gave no answer. The message never holds the key."""


class ServerUnusable(RequestFailed):
    """Any other request would fail in the same way."""


class TooLong(RequestFailed):
    """The messages do not fit in the model's window."""


class Declined(RequestFailed):
    """The server answered this one request with an error, perhaps over a field that it does not know."""

    def __init__(self, sentence: str, status: int) -> None:
        super().__init__(sentence)
        self.status = status


class NoEnvironment(RequestFailed):
    """An agent's commands could not be run, which says nothing of the model."""


@dataclass(frozen=True)
class Reply:
    text: str
    finish_reason: str | None
    usage: Usage | None


@dataclass(frozen=True)
class AgentReply(Reply):
    """Its text is a diff."""

    # Each has a role and a content.
    trajectory: list[dict[str, str]]
    # The run in the agent's own format.
    record: dict[str, Any]


@dataclass(frozen=True)
class _Message:
    content: str | None = None


@dataclass(frozen=True)
class _Choice:
    message: _Message
    finish_reason: str | None = None


@dataclass(frozen=True)
class _Completion:
    choices: list[_Choice]
    usage: object = None


@dataclass(frozen=True)
class _Error:
    message: str


@dataclass(frozen=True)
class _Refusal:
    error: _Error


def read_complaint(body: str) -> str:
    """The sentence in a refusal of OpenAI's shape, or else the whole body."""
    try:
        return msgspec.json.decode(body, type=_Refusal).error.message
    except (ValueError, RecursionError):
        return body


def read_reply(body: bytes) -> Reply | None:
    """None unless the body is a chat completion that the model came to the end of, or of its tokens."""
    try:
        completion = msgspec.json.decode(body, type=_Completion)
        choice = completion.choices[0]
    except (ValueError, IndexError, RecursionError):
        return None
    if choice.finish_reason in _BROKEN_OFF or not (choice.message.content or choice.finish_reason):
        return None
    return Reply(choice.message.content or "", choice.finish_reason, _usage(completion.usage))


def _usage(given: object) -> Usage | None:
    try:
        return msgspec.convert(given, Usage)
    except ValueError:
        return None
