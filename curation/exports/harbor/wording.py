"""A task's instruction and settings."""

from pathlib import PurePosixPath

import tomli_w

from curation.exports.harbor.scripts import COLLECT
from curation.issue_drafts.markdown import fenced
from grading.core.config import Config
from grading.evaluation.execution.image import RUN, WORK
from grading.patches.encoding import as_unicode
from grading.release.row import ReleasedRow

# Of what a task holds. Any change to the instruction's words needs a new one.
FORMAT_VERSION = 1
_HOUR = 3600.0


def write_instruction(row: ReleasedRow) -> str:
    """From public fields alone. It leaves out the commit, which for a planted bug holds the fix."""
    run = PurePosixPath(RUN).name
    parts = [
        f"The repository in `{WORK}` has a bug. Find the cause, and fix it without breaking anything else.",
        "# Issue",
        fenced(row.issue_text.rstrip()),
        "# Tests",
        "Your fix must make the tests pass. Do not edit them: changes to tests are undone.",
        f"The project's tools and dependencies are installed. To use them, start a command with `{run}`, "
        f"as in `{run} bash -c '...'`. These commands run the tests:",
        fenced("\n".join(row.test_cmds)),
        f"Leave your fix in the files of `{WORK}`. Nothing else that you change or install is kept.",
    ]
    return as_unicode("\n\n".join(parts) + "\n")


def write_settings(row: ReleasedRow, release_name: str) -> str:
    facts = {"release": release_name, "language": row.language, "source": row.source, "repo": row.repo}
    machine = {"build_timeout_sec": _HOUR, "cpus": 2, "memory_mb": 8192, "storage_mb": 10240}
    settings = {
        "schema_version": "1.4",
        "task": {"name": f"patchbench/{row.id}"},
        "metadata": {"format_version": FORMAT_VERSION, **{key: str(text) for key, text in facts.items()}},
        "agent": {"timeout_sec": _HOUR},
        "environment": machine,
        "verifier": {
            # Grading may run the tests several times, to tell the answer's faults from ours.
            "timeout_sec": 4.0 * Config.test_timeout,
            "environment_mode": "separate",
            "environment": {**machine, "network_mode": "no-network"},
            "collect": [{"command": COLLECT, "timeout_sec": 600.0}],
        },
    }
    return as_unicode(tomli_w.dumps(settings))
