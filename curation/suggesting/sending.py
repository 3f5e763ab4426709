"""Sending a question to servers that differ in which fields they accept."""

import re
from typing import TYPE_CHECKING, Any

from curation.predicting.replies import Declined, Reply
from curation.suggesting.questions import Question

if TYPE_CHECKING:
    from curation.predicting.client import ModelClient

_BAD_REQUEST = (400, 422)
# Some servers report a schema that they cannot follow as an error of their own.
_OF_THE_SCHEMA = re.compile(r"response.format|schema|grammar", re.I)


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
            over_a_field = refusal.status in _BAD_REQUEST or _OF_THE_SCHEMA.search(str(refusal))
            if not (over_a_field and _give_way(parameters, str(refusal))):
                raise


def _give_way(parameters: dict[str, object], complaint: str) -> bool:
    """Changes what a server may have refused, if anything is left. The reply's limit always stays."""
    if "max_completion_tokens" in complaint and "max_tokens" in parameters:
        parameters["max_completion_tokens"] = parameters.pop("max_tokens")
        return True
    name = "temperature" if "temperature" in complaint and "temperature" in parameters else "response_format"
    return parameters.pop(name, None) is not None
