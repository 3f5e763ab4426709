"""Uploads and an agent's answer, graded by a real worker that has only the database."""

import json
import subprocess
import sys

import pytest

from tests.support.builders import (
    BUGGY,
    FIXED,
    PASS_TO_PASS,
    diff,
    prices_repository,
    swe_bench_row,
    write_rows,
)
from tests.support.model_server import answers, model_server

# Several steps to a process, because starting one costs more than most of them.
PRELUDE = """
import os, shutil, django
os.environ["DJANGO_SETTINGS_MODULE"] = "patchbench_site.settings"
django.setup()
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client

def as_admin():
    client = Client(HTTP_HOST="localhost")
    client.force_login(User.objects.get_or_create(username="admin", is_superuser=True)[0])
    return client
"""
RELEASE_AND_UPLOAD = """
from curation.jobs import work
call_command("import", "rows.jsonl")
work("verify")
call_command("decide", "accept", "acme__prices-1")
call_command("export", "release")
call_command("grade", "release", "bad.jsonl", "--report", "report.json")
shutil.rmtree("release")
for name in ("empty.jsonl", "bad.jsonl"):
    assert as_admin().post("/results/new/", {"release": 1, "file": open(name)}).status_code == 302
"""
DOWNLOAD = "print(as_admin().get('/results/runs/2/report.json').text)"
UPLOAD_REPORT_AND_RUN_AGENT = """
from curation.jobs import work
as_admin().post("/results/new/report/", {"release": 1, "report_file": open("report.json")})
agent = {"model_name": "tiny", "samples": 1, "context": "slice", "scaffold": "mini-swe-agent"}
as_admin().post("/results/new/model/", {"release": 1, **agent})
work("model")
work("verify")
print(b"".join(as_admin().get("/results/runs/4/predictions.jsonl").streaming_content).decode())
"""
BREAKING_FIX = FIXED.replace("percent=0", "percent=50")


def run_script(installation, script):
    command = [sys.executable, "-c", PRELUDE + script]
    done = subprocess.run(
        command, cwd=installation.folder, env=installation.env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
def test_process_grades_uploads_and_the_report_is_the_commands(installation):
    folder = installation.folder
    row = swe_bench_row(base_commit=prices_repository(installation.git_base))
    write_rows(folder / "rows.jsonl", row)
    answer = {"instance_id": row["instance_id"], "model_name_or_path": "tiny"}
    fenced = f"Try this:\n```diff\n{diff('prices.py', BUGGY, BREAKING_FIX)}```"
    write_rows(folder / "empty.jsonl", answer | {"model_patch": None})
    write_rows(folder / "bad.jsonl", answer | {"model_patch": fenced})
    run_script(installation, RELEASE_AND_UPLOAD)

    said = installation.run("process", "--workers", 1).stderr
    assert "Grading 2 predictions" in said
    assert "1 empty_patch, 1 regressed" in said
    assert installation.query("select count(*) from curation_job where row_id is not null") == [(1,)]
    logged = "select count(distinct job_id) from curation_step where phase = 'candidate'"
    assert installation.query(logged) == [(1,)]

    ours = json.loads(run_script(installation, DOWNLOAD))
    theirs = json.loads((folder / "report.json").read_text())
    assert ours["rows"][row["instance_id"]]["broken_tests"] == [PASS_TO_PASS]
    assert comparable(ours) == comparable(theirs)

    with model_server() as server:
        fix = f"git apply <<'END'\n{row['patch']}END\necho COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
        server.script = [answers(f"THOUGHT: Done.\n\n```mswea_bash_command\n{fix}\n```")]
        installation.env |= {"PATCHBENCH_MODEL_URL": server.url, "no_proxy": "127.0.0.1"}
        line = json.loads(run_script(installation, UPLOAD_REPORT_AND_RUN_AGENT))
    assert line["trajectory"][-1]["content"].startswith("THOUGHT: Done.")
    outcomes = "select outcome from curation_prediction where run_id > 2 order by id"
    assert installation.query(outcomes) == [("regressed",), ("resolved",)]


def comparable(report):
    rows = {given: row | {"seconds": 0, "log": ""} for given, row in report["rows"].items()}
    return report | {"rows": rows, "test_timeout": None, "release": report["release"] | {"name": ""}}
