"""Sending a question to servers that differ in which fields they accept."""

from typing import TYPE_CHECKING, Any

from curation.predicting.replies import Declined, Reply
from curation.suggesting.questions import Question

if TYPE_CHECKING:
    from curation.predicting.client import ModelClient


def send(client: "ModelClient", model: str, question: Question[Any]) -> Reply:
    """Raises RequestFailed."""
    parameters: dict[str, object] = {
        "max_tokens": question.reply_tokens,
        "temperature": 0,
        "response_format": question.response_format,
    }
    while True:
        try:
            return client.ask(model, question.messages, parameters)
        except Declined as refusal:
            if not _give_way(parameters, str(refusal)):
                raise


def _give_way(parameters: dict[str, object], complaint: str) -> bool:
    """Changes what a server may have refused, if anything is left. The reply's limit always stays."""
    if "max_completion_tokens" in complaint and "max_tokens" in parameters:
        parameters["max_completion_tokens"] = parameters.pop("max_tokens")
        return True
    name = "temperature" if "temperature" in complaint and "temperature" in parameters else "response_format"
    return parameters.pop(name, None) is not None
