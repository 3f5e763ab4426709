"""The prompts of a release that is in the database, and whether a prediction is known to answer one."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings

from curation.models import FrozenRow, Prediction, Release
from curation.models.grading_runs import Prompting
from curation.predicting import prompt
from curation.predicting.prompter import BM25_CHARACTERS, SLICE, PromptOptions, messages_for
from grading.core import limits
from grading.core.config import Config
from grading.core.data_files import as_text, open_unpacked
from grading.release.folder import TASKS
from grading.release.row import PublicRow, ReleasedRow


@dataclass(frozen=True)
class _Settings:
    # An agent's lines have neither.
    context: str = ""
    hide_tests: bool = False
    parameters: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class _Line:
    prompt_version: int
    tasks_sha256: str
    settings: dict[str, Any]


def options_of(prompting: Prompting) -> PromptOptions:
    given = prompting.settings
    return PromptOptions(given["hide_tests"], given["context"], given.get("bm25_characters", BM25_CHARACTERS))


def frozen_prompt(released: ReleasedRow, options: PromptOptions, config: Config) -> list[prompt.Message]:
    row = msgspec.convert(released, PublicRow, from_attributes=True)
    return messages_for(row, released.bug_patch, options, config)


def prompting_of(path: Path, release: Release) -> Prompting | None:
    """None unless `predict` wrote every line of the file, for this release and with the same settings."""
    with open_unpacked(path, limits.PREDICTIONS) as file, as_text(file) as text:
        lines = (msgspec.convert(json.loads(line), _Line) for line in text if line.strip())
        try:
            first = next(lines)
            msgspec.convert(first.settings, _Settings)
            alike = all(line == first for line in lines)
        except (ValueError, RecursionError):
            return None
    if alike and first.tasks_sha256 == release.contents.files[TASKS].sha256:
        return Prompting(first.prompt_version, first.settings)
    return None


def known_prompt(prediction: Prediction, frozen: FrozenRow) -> list[Any]:
    """Empty unless it is the one that was sent. Retrieval may have chosen other files elsewhere."""
    run, exchange = prediction.run, prediction.exchange
    if run.asked_here or not run.prompting:
        return exchange.prompt
    given = run.prompting.settings
    if (
        run.prompting.prompt_version != prompt.VERSION
        or given.get("context") != SLICE
        or "hide_tests" not in given
    ):
        return []
    return frozen_prompt(frozen.released, options_of(run.prompting), settings.HARNESS)
