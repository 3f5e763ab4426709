"""What the replies share."""

from enum import StrEnum
from typing import Any

from pydantic import BaseModel, ConfigDict


class Output(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, from_attributes=True)


class Error(Output):
    error: str
    """The cause, in words that may change."""
    fields: dict[str, str]
    """The cause for each field that is at fault, if any is."""


class Progress(StrEnum):
    """Ask again until it is no longer `running`. If it is `failed`, `error` says why."""

    RUNNING = "running"
    FINISHED = "finished"
    FAILED = "failed"

    @classmethod
    def of(cls, *, running: bool, error: str) -> "Progress":
        return cls.RUNNING if running else cls.FAILED if error else cls.FINISHED


def replies(schema: object, status: int = 200) -> dict[Any, Any]:
    return {status: schema, frozenset({400, 401, 403, 404, 409, 413, 507}): Error}
