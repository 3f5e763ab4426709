"""Opens what the first release, commit d649c6a, stored. Never make these samples anew with later code.

They hold the demo's rows in all six languages, with decisions, an unsent note, a release, and one queued
job of each kind. `rows.jsonl` is what `rows --json` printed. Set-up logs and paths were blanked.
Their commits are those that `write_demo` makes, so the files of those demo repositories must not change.
"""

import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from curation.demo.files import write_demo
from grading.languages.registry import ecosystem_for
from grading.release.folder import open_release
from tests.support import cluster
from tests.support.installation import wait_for

SAMPLES = Path(__file__).parent / "version_1"
ROWS = [json.loads(line) for line in (SAMPLES / "rows.jsonl").read_text().splitlines()]
# Reading a record unpacks all its values, and each page shows some of them.
READ_EVERYTHING = """
import json, django
django.setup()
from django.apps import apps
from django.contrib.auth.models import User
from django.test import Client
from curation.models import Job, Release, Row
client = Client(SERVER_NAME="localhost")
client.force_login(User.objects.get(username="admin"))
first = Release.objects.get(name="first")
pages = ["/rows/", "/imports/", "/releases/", "/recipes/", f"/releases/{first.pk}/"]
pages += [f"/rows/{row.pk}/" for row in Row.objects.all()]
pages += [f"/rows/{job.row_id}/runs/{job.pk}/" for job in Job.objects.exclude(row=None)]
assert {page: 200 for page in pages} == {page: client.get(page).status_code for page in pages}
print(json.dumps({model.__name__: len(list(model.objects.all())) for model in apps.get_models()}))
"""


def assert_whole(installation):
    assert [{key: row[key] for key in ROWS[0]} for row in installation.rows()] == ROWS
    assert installation.run("recipes", "save").stdout == (SAMPLES / "recipes.toml").read_text()
    assert installation.query("select note, clarity from curation_unsentnote") == [("Half a thought", 1)]
    env = installation.env | {"DJANGO_SETTINGS_MODULE": "patchbench_site.settings"}
    done = subprocess.run([sys.executable, "-c", READ_EVERYTHING], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    expected = {"Row": 12, "Job": 20, "Decision": 8, "Release": 2, "FrozenRow": 7, "Prediction": 1, "User": 2}
    assert expected.items() <= json.loads(done.stdout).items()


@pytest.mark.skipif(cluster.ON_POSTGRES, reason="The sample is an SQLite file.")
@pytest.mark.slow
def test_a_home_opens_whole_and_its_queued_jobs_run(new_installation, shared):
    installation, query = new_installation, new_installation.query
    database = shared.bytecode(installation.home) / "patchbench.sqlite3"
    database.write_bytes(gzip.decompress((SAMPLES / "patchbench.sqlite3.gz").read_bytes()))
    write_demo(installation.git_base)
    assert_whole(installation)

    installation.start("serve", "--port", 0, "--workers", 1, PATCHBENCH_WIDEN_SECONDS="0")
    wait_for(lambda: not query("select 1 from curation_job where status in ('queued', 'running')"))

    assert query("select distinct status, reason from curation_job where id between 13 and 20") == [
        ("finished", "")
    ]
    states = {row["upstream_id"]: row["state"] for row in installation.rows()}
    assert (states["demo-04-repaired-lists"], states["demo-10-passes-without-the-fix"]) == (
        "review",
        "dropped",
    )
    assert query("select outcome from curation_prediction") == [("resolved",)]
    # Its rows are stale under today's contract, and it says how to mend that.
    assert "retry --stale" in query("select error from curation_release where name = 'second'")[0][0]


def test_a_backup_is_restored_whole(new_installation):
    new_installation.run("restore", SAMPLES / "backup.jsonl.gz")
    assert_whole(new_installation)
    # They were verified under the first contract.
    assert new_installation.run("retry", "--stale").stderr == "Queued 7 stale rows.\n"


def test_a_recipes_file_loads(command):
    assert command("recipes", "load", SAMPLES / "recipes.toml").error is None
    assert command("recipes", "save").stdout == (SAMPLES / "recipes.toml").read_text()


def test_a_release_is_read_and_graded(installation):
    shutil.unpack_archive(SAMPLES / "release.tar.gz", installation.folder)
    write_demo(installation.git_base)
    rows = list(open_release(installation.folder / "release"))
    assert len({row.language for row in rows}) == 6
    for row in rows:
        ecosystem_for(row.language).check(row.environment.recipe)

    installation.run("grade", "release", "gold", "--report", "report.json", "--only", "demo-01-sound")

    report = json.loads((installation.folder / "report.json").read_text())
    assert report["resolved_ids"] == ["patchbench-python-real-0001"]
