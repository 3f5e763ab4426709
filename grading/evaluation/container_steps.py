"""What a Harbor task runs in its containers: `python -m grading.evaluation.container_steps STEP ROW ...`."""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import msgspec

from grading.core.config import Config
from grading.core.errors import RowError
from grading.core.log import Log, LogStep
from grading.evaluation.execution.image import lay_out
from grading.evaluation.grader import grade
from grading.evaluation.outcomes import Outcome
from grading.patches.encoding import decode
from grading.release.row import ReleasedRow
from grading.workspace.disk.scratch import remove_tree


class StepFailed(Exception):
    pass


class _PrintedLog(Log):
    def record(self, entry: LogStep) -> None:
        super().record(entry)
        if entry.finished:
            text = f"== {entry.title} (exit {entry.exit_code})\n{entry.command}\n{entry.output}"
            print(text.encode(errors="backslashreplace").decode(), flush=True)


def pack_row(row: ReleasedRow, canary: str) -> str:
    """It is read only by the copy of this package that travels with it."""
    return json.dumps({"canary": canary, **asdict(row)})


def prepare_agent(row: ReleasedRow, config: Config, root: Path) -> None:
    lay_out(row, root, config, _PrintedLog())


def prepare_verifier(row: ReleasedRow, config: Config) -> None:
    """Grading the gold patch fetches all that an answer needs, and proves that the image can judge one."""
    result = grade(row, row.gold_patch, config, _PrintedLog())
    if result.outcome is not Outcome.RESOLVED:
        raise StepFailed(result.sentence)


def verify(row: ReleasedRow, config: Config, answer: Path, logs: Path) -> None:
    """A fault of ours leaves no reward, which Harbor reports as an error."""
    try:
        result = grade(row, decode(answer.read_bytes()), config, _PrintedLog())
    finally:
        # The answer's code ran with our rights.
        for name in ("reward.txt", "reward.json", "grade.json"):
            remove_tree(logs / name)
    (logs / "grade.json").write_text(json.dumps(asdict(result), indent=2))
    if result.outcome is Outcome.ERROR:
        raise StepFailed(result.sentence)
    (logs / "reward.txt").write_text(f"{int(result.outcome is Outcome.RESOLVED)}\n")


_STEPS: dict[str, Callable[..., None]] = {
    "prepare-agent": prepare_agent,
    "prepare-verifier": prepare_verifier,
    "verify": verify,
}


def main(step: str, row_file: str, *paths: str) -> None:
    row = msgspec.convert(json.loads(Path(row_file).read_bytes()), ReleasedRow)
    try:
        _STEPS[step](row, Config.from_environment(), *map(Path, paths))
    except (StepFailed, RowError, OSError) as error:
        sys.exit(f"{row.id}: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
