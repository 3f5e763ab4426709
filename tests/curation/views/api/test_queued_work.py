"""Imports, releases and grading runs."""

import hashlib
import io
import json
from zipfile import ZipFile

import pytest

from curation.actions.releases.creation import export_to
from curation.actions.review.decisions import review_row
from curation.forms.releases import ReleaseForm
from curation.jobs import work
from curation.models import Batch, Choice, GradingRun, QueueName, Release, Row, State
from curation.views.api.releases import NewRelease
from grading.core.task import Language
from tests.curation.actions.releases.rows import approved
from tests.support.builders import GOLD_PATCH, make_row, swe_bench_row
from tests.support.graded import json_file, make_run, predictions_file


def test_an_import_runs_until_no_row_is_pending(lead):
    file = json_file(swe_bench_row(1), swe_bench_row(2, repo="acme/other"), swe_bench_row(3, base_commit="?"))
    started = lead.upload(
        "imports",
        file=file,
        origin="ours",
        repo=["acme/prices", "a/*"],
        dry_run="false",
        limit="",
        language="",
    )
    path = f"imports/{started.json()['id']}"
    assert (started.status_code, started.json()["status"]) == (202, "running")

    work(QueueName.QUICK)

    read = lead.get(path).json()
    assert (read["status"], read["added"], read["left_out"], read["states"]["pending"]) == (
        "running",
        1,
        1,
        1,
    )
    assert [(each["line"], "base_commit" in each["cause"]) for each in read["bad_rows"]] == [(3, True)]
    assert Row.objects.get().origin == "ours"
    Row.objects.update(state=State.BLOCKED)
    assert [each["status"] for each in lead.get("imports").json()["items"]] == ["finished"]


def test_a_bad_upload_names_the_field_and_stores_nothing(lead):
    for field, value in [("repo", "flask"), ("encoding", "none"), ("origin", "a\nb"), ("file", "text")]:
        response = lead.upload("imports", **{"file": json_file(swe_bench_row()), field: value})
        assert (response.status_code, list(response.json()["fields"])) == (400, [field])
    assert not Batch.objects.exists()


def test_a_release_is_made_and_downloaded(lead):
    row, disputed, _ = approved(), approved(disputed=True), approved(language=Language.GO)
    started = lead.post("releases", name="v1", language=["python"], publish_gold=False)
    path = f"releases/{started.json()['id']}"
    assert lead.get(f"{path}/files/tasks.jsonl").status_code == 409

    work(QueueName.QUICK)

    release = lead.get(path).json()
    assert (release["status"], release["row_count"]) == ("finished", 1)
    assert [(each["id"], each["hold"]) for each in release["left_out"]] == [(disputed.id, "disputed")]
    for file in release["files"]:
        assert (
            hashlib.sha256(lead.get(f"{path}/files/{file['name']}").getvalue()).hexdigest() == file["sha256"]
        )
    public = ZipFile(io.BytesIO(lead.get(f"{path}/files/public.zip").getvalue()))
    assert set(public.namelist()) == {file["name"] for file in release["files"] if file["public"]}
    assert "gold.jsonl" not in public.namelist()
    assert json.loads(public.read("tasks.jsonl"))["id"] == row.id
    assert lead.get(f"{path}/files/other.txt").status_code == 404


def test_a_release_keeps_to_ids_and_quotas_and_tells_what_fell_short(lead):
    ids = [approved().id for _ in range(3)]
    started = lead.post("releases", ids=ids[1:], quota={"python": 1, "go": 5})

    work(QueueName.QUICK)

    release = lead.get(f"releases/{started.json()['id']}").json()
    assert (release["row_count"], [each["hold"] for each in release["left_out"]]) == (1, ["quota"])
    assert any("Go" in warning for warning in release["warnings"])
    assert lead.post("releases", min_rating=1).status_code == 409


def test_a_release_takes_the_pages_choices_and_no_empty_filter(lead):
    approved()
    assert ReleaseForm.base_fields.keys() - NewRelease.model_fields.keys() == {"against", "read_only"}
    for field, value in [
        ("repo", []),
        ("repo", [""]),
        ("repo", [","]),
        ("language", []),
        ("ids", []),
        ("ids", [" "]),
        ("ids", ["gone"]),
        ("quota", {"c": 1}),
        ("quota", {"go": -1}),
        ("name", "a b"),
    ]:
        assert list(lead.post("releases", **{field: value}).json()["fields"]) == [field]
    assert lead.post("releases", language=["go"]).status_code == 409
    assert not Release.objects.exists()


def test_predictions_are_queued_and_their_report_waits_for_the_grades(lead, as_admin, tmp_path):
    row, release = approved(), export_to(None, tmp_path / "release")
    file = predictions_file({row.id: GOLD_PATCH})

    run = lead.upload("grading-runs", release=release.pk, file=file, network="false", attempts=2).json()

    assert (run["model"], run["status"], run["outcomes"]["waiting"]) == ("tiny", "running", 1)
    assert list(GradingRun.objects.values_list("network", "visible_tests", "attempts")) == [(False, None, 2)]
    assert lead.get(f"grading-runs/{run['id']}/report").status_code == 409
    graded = make_run(release, ["resolved"])
    make_run(release, ["error"])
    statuses = [each["status"] for each in lead.get("grading-runs").json()["items"]]
    assert statuses == ["running", "finished", "failed"]
    on_page = as_admin.get(f"/results/runs/{graded.pk}/report.json").json()
    assert lead.get(f"grading-runs/{graded.pk}/report").json() == on_page
    for field, value in [("release", 999), ("file", json_file([1])), ("training_cutoff", "soon")]:
        given = {"release": release.pk, "file": predictions_file({row.id: ""}), field: value}
        assert list(lead.upload("grading-runs", **given).json()["fields"]) == [field]


@pytest.mark.parametrize("wanted", [False, True])
def test_a_release_can_do_without_unread_rows(lead, annotator, wanted):
    review_row(annotator, make_row().id, Choice.ACCEPT, revision_seen=1)
    reply = lead.post("releases", without_unread=wanted).json()
    assert Release.objects.get(pk=reply["id"]).plan.read_only is wanted
