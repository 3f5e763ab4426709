"""The manual's script, against a real server with real workers."""

import json
import re
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support.builders import FAIL_TO_PASS, LEAKY_ISSUE, prices_repository, swe_bench_row, write_rows
from tests.support.installation import PATIENCE_SECONDS

MANUAL = Path(__file__).resolve().parents[4] / "docs/curating/scripting.md"


@pytest.mark.slow
def test_the_manuals_script_takes_a_leaking_row_from_a_file_to_a_release(installation):
    folder = installation.folder
    [script] = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    (folder / "curate.py").write_text(script)
    row = swe_bench_row(base_commit=prices_repository(installation.git_base), problem_statement=LEAKY_ISSUE)
    write_rows(folder / "rows.jsonl", row)
    server = installation.start("serve", "--port", 0, "--workers", 1)
    address = re.search(r"(http://\S+)/", server.stdout.readline())[1]
    token = installation.run("token", "admin").stdout.removesuffix("\n")

    subprocess.run(
        [sys.executable, "curate.py", "rows.jsonl"],
        cwd=folder,
        env={"PATCHBENCH_URL": address, "PATCHBENCH_TOKEN": token},
        timeout=PATIENCE_SECONDS,
        check=True,
    )

    with ZipFile(folder / "release.zip") as release:
        task, gold = (json.loads(release.read(name)) for name in ("tasks.jsonl", "gold.jsonl"))
    assert "[redacted]" in task["issue_text"]
    assert gold["fail_to_pass"] == [FAIL_TO_PASS]
