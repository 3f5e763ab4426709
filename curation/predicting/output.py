"""The predictions file. It gains a line with each answer, and is all that a stopped run resumes from."""

import fcntl
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

from curation.errors import Refused
from curation.predicting import prompt
from curation.predicting.agent import running
from curation.predicting.agent.library import load_agent
from curation.predicting.asking import Question
from curation.predicting.replies import AgentReply, Reply
from curation.predicting.settings import Settings

FORMAT_VERSION = 1
_LINE_START = b'{"format_version": '


def run_fields(tasks_sha256: str, settings: Settings) -> dict[str, Any]:
    """What every line of one run has in common."""
    return {
        "format_version": FORMAT_VERSION,
        "model_name_or_path": settings.model,
        **({"agent": load_agent()} if settings.agent else {}),
        "prompt_version": running.PROMPT_VERSION if settings.agent else prompt.VERSION,
        "tasks_sha256": tasks_sha256,
        "settings": settings.recorded,
    }


def prediction_line(run: dict[str, Any], question: Question, reply: Reply) -> dict[str, Any]:
    return {
        **run,
        "instance_id": question.row_id,
        **({"sample": question.sample} if run["settings"]["samples"] > 1 else {}),
        "finish_reason": reply.finish_reason,
        **({"usage": asdict(reply.usage)} if reply.usage else {}),
        "model_patch": reply.text,
        **({"trajectory": reply.trajectory} if isinstance(reply, AgentReply) else {}),
    }


class Output:
    def __init__(self, file: BinaryIO, path: Path, run: dict[str, Any]) -> None:
        self._file, self._path, self._run = file, path, run
        self.answered: set[Question] = set()
        self.has_fewer_samples = False
        self._resume()

    def add(self, question: Question, reply: Reply) -> None:
        if isinstance(reply, AgentReply):
            self._keep_record(question, reply)
        self._file.write(f"{json.dumps(prediction_line(self._run, question, reply))}\n".encode())
        self._file.flush()
        os.fsync(self._file.fileno())
        self.answered.add(question)

    def renumber_into(self, file: BinaryIO) -> None:
        """Copies the answers as this run would have written them, and goes on in that file."""
        self._file.seek(0)
        for line in map(json.loads, filter(bytes.strip, self._file)):
            line |= {"settings": self._run["settings"], "sample": line.get("sample", 1)}
            file.write(f"{json.dumps(line)}\n".encode())
        file.flush()
        os.fsync(file.fileno())
        self._file = file

    def _keep_record(self, question: Question, reply: AgentReply) -> None:
        folder = self._path.with_name(f"{self._path.name}.trajectories")
        folder.mkdir(exist_ok=True)
        name = f"{quote(question.row_id, safe='')}.{question.sample}.traj.json"
        (folder / name).write_text(json.dumps(reply.record, indent=2))

    def _resume(self) -> None:
        self._file.seek(0)
        line = b"\n"
        for number, line in enumerate(self._file, 1):
            try:
                if line.strip():
                    self._recall(json.loads(line))
            except (ValueError, KeyError, TypeError, RecursionError):
                if line.endswith(b"\n") or not _LINE_START.startswith(line[: len(_LINE_START)]):
                    raise Refused(
                        f"Line {number} of {self._path} was not written by `predict`; name another file."
                    ) from None
                # A kill or a full disk cut the last line short.
                self._file.truncate(self._file.tell() - len(line))
                return
        if not line.endswith(b"\n"):
            self._file.write(b"\n")

    def _recall(self, line: dict[str, Any]) -> None:
        theirs, ours = _flat(line), _flat(self._run)
        if line["tasks_sha256"] != self._run["tasks_sha256"]:
            raise Refused(f"{self._path} holds answers for another release; name another file.")
        if theirs["samples"] < ours["samples"]:
            self.has_fewer_samples, theirs["samples"] = True, ours["samples"]
        for key in ours | theirs:
            if theirs.get(key) != ours.get(key):
                raise Refused(
                    f"{self._path} was made with {key} {json.dumps(theirs.get(key))}, not "
                    f"{json.dumps(ours.get(key))}. Resume with the same settings, or name another file."
                )
        self.answered.add(Question(line["instance_id"], line.get("sample", 1)))


def _flat(run: dict[str, Any]) -> dict[str, Any]:
    shared = {key: run[key] for key in ("format_version", "model_name_or_path", "prompt_version")}
    return {"agent": run.get("agent"), **shared, **run["settings"]}


@contextmanager
def open_output(path: Path, run: dict[str, Any]) -> Iterator[Output]:
    """One run at a time. Raises Refused, and changes nothing, if the file holds anything but this run."""
    if path.exists() and not path.is_file():
        raise Refused(f"{path} is not a plain file; name one, such as predictions.jsonl.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as files:
        file = files.enter_context(path.open("a+b"))
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refused(f"Another run is writing {path}; wait for it, or name another file.") from None
        output = Output(file, path, run)
        if output.has_fewer_samples:
            # A copy takes the file's place in one step, already locked, so that a kill loses nothing.
            real = path.resolve()
            copy = real.with_name(f".{real.name}.new")
            files.callback(copy.unlink, missing_ok=True)
            fcntl.flock(successor := files.enter_context(copy.open("wb")), fcntl.LOCK_EX)
            shutil.copymode(real, copy)
            output.renumber_into(successor)
            copy.replace(real)
        yield output
