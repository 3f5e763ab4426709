"""Reads a file of a model's answers, in any of the shapes that harnesses write."""

import json
import re
from collections.abc import Iterator
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any

from grading.core import limits
from grading.core.data_files import UnreadableFile, as_text, open_unpacked
from grading.core.json_reader import BadValue, JsonReader, by_rows, pairs_of
from grading.evaluation.report import Conditions

_ID_KEYS = ("instance_id", "id")
_PULL_REQUEST_KEYS = ("org", "repo", "number")
_ANSWER_KEYS = ("model_patch", "fix_patch", "git_patch", "patch")
# A dataset's row has these, and its "patch" is the gold one.
_DATASET_KEYS = ("problem_statement", "test_patch")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class OtherModel(UnreadableFile):
    """The file's only model is not the one that was asked for."""


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int
    completion_tokens: int


@dataclass(frozen=True)
class Message:
    """One step of an agent's trajectory. Like a patch, it can hold NUL and lone surrogates."""

    role: str
    content: str


@dataclass(frozen=True)
class Sample:
    """At most one answer for each row."""

    # By id as given, in the file's order. A null patch is "".
    answers: dict[str, str] = field(default_factory=dict)
    # Of the answers that state it.
    usage: dict[str, Usage] = field(default_factory=dict)
    trajectories: dict[str, tuple[Message, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Predictions:
    # Empty if the file names none.
    model: str
    # By number, lowest first. A file without numbers is sample 0.
    samples: dict[int, Sample]
    # Those that `predict` recorded, where every line agrees.
    conditions: Conditions = field(default_factory=Conditions)
    # Of each `tasks.jsonl` that `predict` was asked about.
    tasks_sha256: frozenset[str] = frozenset()

    def caution(self, tasks_sha256: str) -> str:
        """No refusal, since a later release may hold the same rows."""
        if self.tasks_sha256 <= {tasks_sha256}:
            return ""
        return (
            "These predictions were made for another release, whose rows may differ though their ids "
            "are the same. Check the release before you use this score."
        )

    @property
    def answers(self) -> dict[str, str]:
        """Those of a file that has one sample."""
        (sample,) = self.samples.values()
        return sample.answers


@dataclass(frozen=True)
class _Entry:
    place: str
    id: str
    model: str
    answer: str
    sample: int | None
    usage: Usage | None
    trajectory: tuple[Message, ...]
    conditions: Conditions
    tasks_sha256: str


def read_predictions(path: Path, model: str | None = None) -> Predictions:
    """`model` chooses among several in one file. Raises UnreadableFile, naming the line."""
    with open_unpacked(path, limits.PREDICTIONS) as file, as_text(file) as text:
        entries = list(_read(JsonReader(text, limits.PREDICTIONS)))
    if not entries:
        raise UnreadableFile("The file holds no predictions.")
    model = _chosen_model(entries, model)
    entries = [entry for entry in entries if entry.model in (model, "")]
    checksums = frozenset(entry.tasks_sha256 for entry in entries if entry.tasks_sha256)
    return Predictions(model, _samples(entries), _agreed({entry.conditions for entry in entries}), checksums)


def _agreed(stated: set[Conditions]) -> Conditions:
    columns = zip(*map(astuple, stated), strict=True)
    return Conditions(*(values[0] if len(set(values)) == 1 else None for values in columns))


def _samples(entries: list[_Entry]) -> dict[int, Sample]:
    places = {entry.sample is not None: entry.place for entry in reversed(entries)}
    if len(places) > 1:
        raise UnreadableFile(
            f"The prediction at {places[True]} has a sample number, and the one at {places[False]} has none."
        )
    first: dict[tuple[int, str], _Entry] = {}
    for entry in entries:
        if (earlier := first.setdefault((entry.sample or 0, entry.id), entry)).answer != entry.answer:
            raise UnreadableFile(
                f"{entry.id!r} has different patches at {earlier.place} and {entry.place}; "
                "keep one, or give each its own sample number."
            )
    samples = {number: Sample() for number in sorted({number for number, _ in first})}
    for (number, given), entry in first.items():
        samples[number].answers[given] = entry.answer
        if entry.usage:
            samples[number].usage[given] = entry.usage
        if entry.trajectory:
            samples[number].trajectories[given] = entry.trajectory
    return samples


def _chosen_model(entries: list[_Entry], wanted: str | None) -> str:
    places = {entry.model: entry.place for entry in reversed(entries) if entry.model}
    listed = ", ".join(f"{name!r} ({places[name]})" for name in sorted(places)[:10])
    if wanted and places and wanted not in places:
        fault = OtherModel if len(places) == 1 else UnreadableFile
        raise fault(f"The file has no predictions by {wanted!r}, only by {listed}.")
    if len(places) > 1 and not wanted:
        raise UnreadableFile(f"The file mixes models: {listed}. Grade one model at a time.")
    if len(places) > 1 and (unnamed := next((entry for entry in entries if not entry.model), None)):
        raise UnreadableFile(f"The file mixes models, and the prediction at {unnamed.place} names none.")
    return wanted or next(iter(places), "")


def _read(reader: JsonReader) -> Iterator[_Entry]:
    """JSON Lines is just several documents."""
    while opening := reader.peek():
        place = f"line {reader.place()[0]}"
        if opening == "[":
            for number, _ in enumerate(reader.members(), start=1):
                yield _entry(f"entry {number} of the list at {place}", _value(reader))
        else:
            yield from _entries(place, _value(reader))


def _value(reader: JsonReader) -> object:
    line = f"Line {reader.place()[0]}"
    if isinstance(value := reader.value_or_fault(), BadValue):
        raise UnreadableFile(value.refusal(line))
    if limits.is_too_deep(value):
        raise UnreadableFile(limits.NESTING.refusal(line))
    return value


def _entries(place: str, value: object) -> Iterator[_Entry]:
    if isinstance(value, dict) and not _is_keyed_by_id(value):
        value = by_rows(value)
    if isinstance(value, dict) and _is_keyed_by_id(value):
        for number, (key, member) in enumerate(pairs_of(value), start=1):
            fields = member if isinstance(member, dict) else {"model_patch": member}
            yield _entry(f"entry {number} of the object at {place}", fields, key)
    else:
        yield _entry(place, value)


def _is_keyed_by_id(value: dict[str, object]) -> bool:
    return value.keys().isdisjoint((*_ID_KEYS, *_PULL_REQUEST_KEYS, *_ANSWER_KEYS, "model_name_or_path"))


def _entry(place: str, fields: object, key: str = "") -> _Entry:
    if not isinstance(fields, dict):
        raise UnreadableFile(f"The prediction at {place} is not an object with instance_id and model_patch.")
    fields = _flattened(fields)
    if not (given := _id(fields) or key.strip()):
        raise UnreadableFile(f"The prediction at {place} has no instance_id, id, or org, repo and number.")
    if not (name := next((name for name in _ANSWER_KEYS if name in fields), None)):
        raise UnreadableFile(f"The prediction at {place} has no model_patch; write null for no answer.")
    if name == "patch" and not fields.keys().isdisjoint(_DATASET_KEYS):
        raise UnreadableFile(
            f"The prediction at {place} has no model_patch. It is a dataset's row, with the gold patch."
        )
    if not isinstance(fields[name], str | None):
        raise UnreadableFile(f"The {name} at {place} must be text or null.")
    model = _label(fields.get("model_name_or_path")) or _label(
        fields.get("prefix") if name == "patch" else ""
    )
    if _UNPRINTABLE.search(given + model):
        raise UnreadableFile(f"The id or model at {place} holds a character that cannot be printed.")
    sample = _whole_number(fields.get("sample"))
    if sample is None and fields.get("sample") is not None:
        raise UnreadableFile(f"The sample at {place} must be a whole number, such as 0.")
    usage, trajectory = _usage(fields.get("usage")), _trajectory(fields.get("trajectory"))
    recorded = _conditions(fields), _label(fields.get("tasks_sha256"))
    return _Entry(place, given, model, fields[name] or "", sample, usage, trajectory, *recorded)


def _conditions(fields: dict[str, Any]) -> Conditions:
    settings, name = fields.get("settings"), _label(fields.get("agent"))
    # Only `predict` writes these together. Its agent works offline, in a checkout that holds the tests.
    is_our_agent = bool(name and "tasks_sha256" in fields and _member(settings, "step_limit"))
    hidden = False if is_our_agent else _member(settings, "hide_tests")
    return Conditions(
        agent=name if name and not _UNPRINTABLE.search(name) else None,
        # Each sample is one try, and the rate is their mean.
        attempts=1 if _whole_number(_member(settings, "samples")) else None,
        network=False if is_our_agent else None,
        visible_tests=not hidden if isinstance(hidden, bool) else None,
    )


def _trajectory(value: object) -> tuple[Message, ...]:
    """Steps of any other shape are passed over, as other harnesses use this key too."""
    steps = value if isinstance(value, list) else []
    return tuple(
        Message(role, _text(step.get("content")))
        for step in steps
        if isinstance(role := _member(step, "role"), str)
    )


def _text(content: object) -> str:
    if isinstance(content, str | None):
        return content or ""
    return json.dumps(content, ensure_ascii=False)


def _usage(value: object) -> Usage | None:
    """Harnesses write other things under this key too, which must not cost a file its grades."""
    prompt, completion = (
        _whole_number(_member(value, key)) for key in ("prompt_tokens", "completion_tokens")
    )
    return None if prompt is None or completion is None else Usage(prompt, completion)


def _whole_number(value: object) -> int | None:
    return int(label) if re.fullmatch(r"[0-9]{1,18}", label := _label(value)) else None


def _flattened(fields: dict[str, Any]) -> dict[str, Any]:
    """OpenHands nests the patch and the model's name, and writes no patch for a run that failed."""
    flat = {"model_name_or_path": _member(_member(fields.get("metadata"), "llm_config"), "model")}
    result = fields.get("test_result")
    if (isinstance(result, dict) and "git_patch" in result) or (
        "test_result" in fields and fields.get("error")
    ):
        flat["git_patch"] = _member(result, "git_patch")
    return flat | fields


def _member(value: object, key: str) -> object:
    return value.get(key) if isinstance(value, dict) else None


def _id(fields: dict[str, object]) -> str:
    org, repo, number = (_label(fields.get(key)) for key in _PULL_REQUEST_KEYS)
    pull_request = f"{org}__{repo}-{number}" if org and repo and number else ""
    return next(filter(None, (_label(fields.get(key)) for key in _ID_KEYS)), pull_request)


def _label(value: object) -> str:
    # pandas writes a column of whole numbers as 12.0 once one of them is missing.
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip() if type(value) in (str, int) else ""
