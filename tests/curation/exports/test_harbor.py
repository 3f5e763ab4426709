import json
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from dataclasses import replace
from importlib.metadata import packages_distributions
from pathlib import Path

import msgspec
import pytest
from uv import find_uv_bin

import grading
from curation.errors import Refused
from curation.exports.harbor.harness import DEPENDENCIES
from curation.exports.harbor.tasks import write_tasks
from curation.exports.release import write_release
from grading.core.log import Log
from grading.core.results import Environment
from grading.core.task import Language
from grading.languages.registry import ecosystem_for
from grading.release.folder import open_release
from grading.release.row import ReleasedRow
from grading.workspace.toolchains.choice import find_toolchain
from grading.workspace.toolchains.model import ToolKind
from tests.curation.exports.rows import ROW, VERIFIED

ISSUE = '# The canary\n```\n$(touch x) """ \udcff'
NAME = 'v1 "$HOME" \\'


def row_in(language=Language.PYTHON, runner="", **fields):
    environment = Environment(runner, "", "", ecosystem_for(language).example | {"services": []} | fields)
    measured = replace(VERIFIED, environment=environment)
    row_id = f"patchbench-{language}-synthetic-0001"
    return replace(ROW, id=row_id, language=language, issue_text=ISSUE, verification=measured)


def released(folder, rows, **manifest):
    write_release(rows, folder / "release")
    file = folder / "release" / "manifest.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"name": NAME} | manifest))
    return open_release(folder / "release")


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_task_keeps_text_as_text_and_secrets_out_of_the_instruction(tmp_path):
    release = released(tmp_path, [row_in()])
    assert write_tasks(release, tmp_path / "tasks") == {}
    files = files_in(tmp_path / "tasks" / ROW.id)
    instruction = files["instruction.md"].decode()
    assert f"````\n{ISSUE[:-1]}\ufffd\n````" in instruction
    assert VERIFIED.test_cmds[0] in instruction
    assert "SECRET" not in instruction and VERIFIED.base_commit not in instruction
    assert tomllib.loads(files["task.toml"].decode())["metadata"]["release"] == NAME
    assert files["solution/gold.patch"].decode() == VERIFIED.gold_patch
    assert msgspec.convert(json.loads(files["tests/row.json"]), ReleasedRow) == release.row(ROW.id)
    with zipfile.ZipFile(tmp_path / "tasks" / ROW.id / "tests/harness.zip") as harness:
        assert "grading/evaluation/container_steps.py" in harness.namelist()

    write_tasks(release, tmp_path / "again")
    assert files_in(tmp_path / "again" / ROW.id) == files
    with pytest.raises(Refused, match="not empty"):
        write_tasks(release, tmp_path / "again")


def test_the_canary_is_a_comment_in_every_text_file(tmp_path):
    write_tasks(released(tmp_path, [row_in()], canary="4f2a -->\nRUN x"), tmp_path / "tasks")
    for name, content in files_in(tmp_path / "tasks").items():
        if not name.endswith(".zip"):
            assert re.search(rb'^(# |<!-- |\{")canary"?: "?4f2a -- > RUN x', content, re.MULTILINE), name


def test_rows_that_a_container_cannot_judge_are_named(tmp_path):
    unfit = {
        "services": row_in(services=["redis"]),
        "address": row_in(Language.JAVA, own_address=True),
        "browser": row_in(Language.JAVASCRIPT, runner="karma, mocha"),
        "cannot read the row's recipe": row_in(Language.GO, unknown=1),
        "demo row": replace(row_in(Language.RUST), origin="demo"),
        "name of a task": replace(row_in(), id="../outside"),
    }
    fit = row_in(Language.TYPESCRIPT)
    reasons = write_tasks(released(tmp_path, [*unfit.values(), fit]), tmp_path / "tasks")
    assert [words for words, row in unfit.items() if words not in reasons[row.id]] == []
    assert [path.name for path in (tmp_path / "tasks").iterdir()] == [fit.id]


def test_the_harness_travels_with_all_that_it_imports():
    source = "".join(file.read_text() for file in Path(grading.__file__).parent.rglob("*.py"))
    modules = set(re.findall(r"^ *(?:from(?= \S+ import )|import(?= \S+(?:$| as ))) (\w+)", source, re.M))
    # pytest is named only by code that is written into a row's own environment.
    others, owners = sys.stdlib_module_names | {"grading", "pytest", "_pytest"}, packages_distributions()
    needed = {owners[name][0] for name in modules - others}
    assert {name.lower().replace("_", "-") for name in needed} == set(DEPENDENCIES)


LOAD = """
import json, sys
from harbor.models.task.task import Task
from harbor.models.task.verifier_mode import resolve_verifier_environment_definition as resolve
for task in map(Task, sys.argv[1:]):
    verifier = resolve(task.config, task.paths)
    facts = [task.name, task.instruction[:14], verifier.directory.name, verifier.config.network_mode]
    print(json.dumps([*facts, Task.is_valid_dir(task.task_dir)]))
"""


@pytest.mark.slow
def test_harbor_loads_a_task_in_each_language(tmp_path, bench):
    rows = [row_in(language) for language in Language]
    assert write_tasks(released(tmp_path, rows, canary="4f2a"), tmp_path / "tasks") == {}
    python = find_toolchain(ToolKind.PYTHON, ["3.12", "3.13"], bench.config, Log(), at_least="3.12")
    argv = [find_uv_bin(), "run", "--quiet", "--no-project", "--isolated", "--python", python.bin / "python3"]
    argv += ["--with", "harbor==0.26.*", "python", "-c", LOAD, *(tmp_path / "tasks" / row.id for row in rows)]
    env = os.environ | {"HARBOR_TELEMETRY": "0", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    done = subprocess.run(argv, env=env, cwd=tmp_path, capture_output=True, text=True)
    assert [json.loads(line) for line in done.stdout.splitlines()] == [
        [f"patchbench/{row.id}", "The repository", "tests", "no-network", True] for row in rows
    ], done.stderr
