"""Schemathesis draws requests from the description. EXAMPLES_TIMES=50 draws many more."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from curation.actions.releases.creation import export_to
from curation.actions.review.decisions import review_row
from curation.models import Batch, Choice, Job, Policy, Row, State
from tests.curation.actions.releases.rows import approved
from tests.support.builders import GOLD_PATCH, LEAKY_ISSUE, VERIFICATION, make_row, swe_bench_row
from tests.support.graded import json_file, make_run, predictions_file

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
TIMES = int(os.environ.get("EXAMPLES_TIMES", 1))


@pytest.fixture
def description(site, client, colleague, tmp_path):
    """With real values among those drawn, so that requests get past 404 and 400."""
    Policy.objects.update(second_percent=100)
    batch = Batch.objects.create(name="rows.jsonl")
    row = approved(batch=batch)
    release = export_to(None, tmp_path / "release")
    run = make_run(release, ["resolved"])
    for state in State:
        make_row(state, batch=batch)
    make_row(issue_text=LEAKY_ISSUE, verification=replace(VERIFICATION, gold_patch=GOLD_PATCH + "\0"))
    review_row(colleague, make_row().id, Choice.ACCEPT, revision_seen=1)
    ids = {
        "rows": list(Row.objects.values_list("id", flat=True)),
        "imports": [batch.pk],
        "releases": [release.pk],
        "grading-runs": [run.pk],
    }
    files = [json_file(swe_bench_row()), predictions_file({row.id: GOLD_PATCH})]
    real = {
        "log_id": list(Job.objects.verifying().values_list("id", flat=True)),
        "name": ["tasks.jsonl", "whole.zip"],
        "release": [release.pk],
        "revision": [1, 2],
        "file": [file.read().decode() for file in files],
    }
    document = client.get("/api/v1/openapi.json").json()
    bodies = [each for name, each in document["components"]["schemas"].items() if name.startswith("New")]
    for path, methods in document["paths"].items():
        for operation in methods.values():
            for each in operation["parameters"]:
                offer(
                    each["schema"],
                    ids[path.split("/")[3]] if each["name"] == "id" else real.get(each["name"]),
                )
            if form := operation.get("requestBody", {}).get("content", {}).get("multipart/form-data"):
                bodies.append(form["schema"])
    for body in bodies:
        for name in body["properties"].keys() & {"release", "revision", "file"}:
            offer(body["properties"][name].get("items", body["properties"][name]), real[name])
    (tmp_path / "openapi.json").write_text(json.dumps(document))
    return tmp_path / "openapi.json"


def offer(schema, values):
    """The negative cases still draw other values."""
    if values:
        schema.update(examples=values, **({} if "format" in schema else {"enum": values}))


@pytest.mark.slow
@pytest.mark.parametrize(("caller", "paths"), [("lead", "."), ("reader", "/rows")])
def test_no_request_fails_the_server_or_gets_a_reply_outside_the_schema(
    site, description, request, caller, paths
):
    options = {
        "--url": site,
        "--header": f"Authorization: Bearer {request.getfixturevalue(caller).token}",
        "--include-path-regex": paths,
        "--checks": CHECKS,
        "--phases": "examples,fuzzing" if TIMES == 1 else "examples,coverage,fuzzing",
        "--seed": TIMES,
        "--max-examples": 10 * TIMES,
        "--generation-database": "none",
        "--suppress-health-check": "all",
    }
    words = [f"{name}={value}" for name, value in options.items()]

    run = subprocess.run(
        [sys.executable, "-m", "schemathesis.cli", "run", description, *words],
        cwd=description.parent,
        capture_output=True,
        text=True,
    )

    print(run.stdout)
    assert run.returncode == 0, run.stderr
    assert Row.objects.filter(decisions__user__tokens__name="tests").exists()
