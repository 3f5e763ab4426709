"""Writing a folder of tasks, one for each row that a container can judge."""

import json
import re
from pathlib import Path

from curation.exports.folder import new_folder
from curation.exports.harbor import scripts
from curation.exports.harbor.harness import pack_harness
from curation.exports.harbor.wording import write_instruction, write_settings
from curation.exports.markdown import one_line
from grading.core.errors import Blocked
from grading.evaluation.container_steps import pack_row
from grading.languages.javascript.runners import RUNNERS
from grading.patches.encoding import encode
from grading.release.folder import MANIFEST, ReleaseFolder
from grading.release.row import ReleasedRow
from grading.runs.released_testbed import checked_ecosystem

# Fields of a recipe that ask for what a task's containers cannot give.
_NEEDS = {
    "services": "Its tests need services, which start only in PatchBench's sandbox.",
    "own_address": "Its tests need a network address, which an offline container lacks.",
}


def write_tasks(release: ReleaseFolder, folder: Path) -> dict[str, str]:
    """Fills a new or empty folder, whole or not at all. Gives the reason for each row left out, by id."""
    harness, canary, left_out = pack_harness(), _canary_of(release), {}
    with new_folder(folder) as draft:
        for row in release:
            if reason := _why_unfit(row):
                left_out[row.id] = reason
                continue
            for name, content in _files(row, release.name, canary, harness).items():
                path = draft / row.id / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
                if path.suffix == ".sh":
                    path.chmod(0o755)
    return left_out


def _why_unfit(row: ReleasedRow) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,99}", row.id):
        return "Its id cannot be the name of a task."
    if row.origin == "demo":
        return "It is a demo row, whose repository cannot be fetched."
    try:
        checked_ecosystem(row)
    except Blocked as error:
        return error.sentence
    if any(each.needs_browser and each.name in row.environment.runner.split(", ") for each in RUNNERS):
        return "Its tests need a browser, which the task's image lacks."
    return next((reason for key, reason in _NEEDS.items() if row.environment.recipe.get(key)), "")


def _canary_of(release: ReleaseFolder) -> str:
    """On one line, and unable to end a comment."""
    canary = str(json.loads((release.folder / MANIFEST).read_bytes()).get("canary") or "")
    return one_line(canary).replace("-->", "-- >")


def _files(row: ReleasedRow, release_name: str, canary: str, harness: bytes) -> dict[str, bytes]:
    # Harbor takes such a first line off the instruction before an agent sees it.
    hidden, comment = (f"<!-- canary: {canary} -->\n\n", f"# canary: {canary}\n") if canary else ("", "")
    texts = {
        "instruction.md": hidden + write_instruction(row),
        "task.toml": comment + write_settings(row, release_name),
        "environment/Dockerfile": comment + scripts.AGENT_DOCKERFILE,
        "solution/solve.sh": f"#!/bin/bash\n{comment}{scripts.SOLVE}",
        "solution/gold.patch": comment + row.gold_patch,
        "tests/Dockerfile": comment + scripts.VERIFIER_DOCKERFILE,
        "tests/test.sh": f"#!/bin/bash\n{comment}{scripts.TEST}",
    }
    files = {name: encode(text) for name, text in texts.items()}
    packed = pack_row(row, canary).encode()
    for context in ("environment", "tests"):
        files |= {f"{context}/harness.zip": harness, f"{context}/row.json": packed}
    return files
