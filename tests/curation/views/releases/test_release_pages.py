import io
import json
import sys
import threading
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone

from curation.actions.jobs.recovery import sweep
from curation.actions.releases import frozen_rows
from curation.actions.releases.creation import export_to
from curation.jobs import work
from curation.models import FrozenRow, Job, Piece, QueueName, Release, Revision, Row, State
from curation.models.jobs import LEASE
from tests.curation.actions.releases.rows import approved, files_of

pytestmark = pytest.mark.django_db


def unzipped(response):
    archive = ZipFile(io.BytesIO(response.getvalue()))
    return {name: archive.read(name) for name in archive.namelist()}


def test_a_release_is_built_by_a_worker_and_served_from_the_database(as_admin, django_assert_num_queries):
    kept, shared = approved(), approved(repo="seen/before")
    against = SimpleUploadedFile("lite.jsonl", b'{"instance_id": "x-1", "repo": "seen/before"}\n')
    url = as_admin.post("/releases/", {"name": "v1", "against": against}).url
    assert "Building" in as_admin.get(url).text
    assert as_admin.get(url + "tasks.jsonl").status_code == 404
    work(QueueName.QUICK)

    release = Release.objects.get()
    assert [row.released.id for row in release.rows.all()] == [kept.id]
    assert {piece.path for piece in release.pieces.all()} == release.contents.files.keys()
    with django_assert_num_queries(6):
        page = as_admin.get(url).text
    assert all(text in page for text in (shared.id, "its repository with x-1", "overlapping lite.jsonl: 1"))
    assert release.contents.files["gold.jsonl"].sha256 in page
    with django_assert_num_queries(10):
        assert "2 rows would go in" in as_admin.get("/releases/").text

    public, gold = (unzipped(as_admin.get(url + name)) for name in ("public.zip", "gold.zip"))
    assert public.keys() & gold.keys() == {"manifest.json"}
    assert json.loads(public["manifest.json"])["name"] == "v1"
    assert gold["gold.jsonl"] == as_admin.get(url + "gold.jsonl").getvalue()
    assert as_admin.get(url + "notes.txt").status_code == 404

    release.pieces.filter(path="tasks.jsonl").delete()
    assert "is damaged" in as_admin.get(url + "public.zip", follow=True).text


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"name": "../v1"}, "A name has"),
        ({"name": "7"}, "A name has"),
        ({"language": "go"}, "matches the filters"),
    ],
)
def test_a_refused_form_says_why_and_keeps_what_was_typed(as_admin, given, cause):
    approved()
    response = as_admin.post("/releases/", given | {"repo": "acme/*"})
    assert (response.status_code, Release.objects.count()) == (400, 0)
    assert cause in response.text
    assert 'value="acme/*"' in response.text


def test_the_preview_follows_the_filters(as_admin):
    approved(), approved()
    assert (
        "1 row would go in</strong>, and 1 stays out"
        in as_admin.get("/releases/preview/?limit_per_repo=1").text
    )
    assert "owner/name" in as_admin.get("/releases/preview/?repo=x").text


def test_a_failed_release_keeps_nothing_and_frees_its_name(as_admin):
    approved()
    url = as_admin.post("/releases/", {"name": "v1", "against": SimpleUploadedFile("a.jsonl", b"{oops")}).url
    assert "already a release" in as_admin.post("/releases/", {"name": "V1"}).text
    work(QueueName.QUICK)
    assert "a.jsonl cannot be used" in as_admin.get(url).text
    assert not Piece.objects.exists()
    assert as_admin.post("/releases/", {"name": "v1"}).status_code == 302


def test_a_worker_that_dies_halfway_leaves_no_trace_in_the_next_attempt(as_admin, monkeypatch):
    approved()
    url = as_admin.post("/releases/").url
    with monkeypatch.context() as dying, pytest.raises(SystemExit):
        dying.setattr(frozen_rows, "finishing", sys.exit)
        work(QueueName.QUICK)
    assert Piece.objects.exists()
    assert not Release.objects.ready()
    Job.objects.running().update(heartbeat_at=timezone.now() - 2 * LEASE)
    sweep("another group")
    work(QueueName.QUICK)
    assert FrozenRow.objects.count() == len(as_admin.get(url + "tasks.jsonl").getvalue().splitlines()) == 1


def test_a_release_can_be_deleted_unless_it_has_results_or_is_being_built(as_admin):
    approved()
    url = as_admin.post("/releases/", {"name": "v1"}).url + "delete/"
    assert "still being built" in as_admin.post(url, follow=True).text
    work(QueueName.QUICK)
    run = Release.objects.get().grading_runs.create(model_name="a model")
    assert "has results" in as_admin.get(url).text
    assert "has results" in as_admin.post(url, follow=True).text

    run.delete()
    assert "Deleted release v1" in as_admin.post(url, follow=True).text
    assert not any(model.objects.exists() for model in (Release, Piece, FrozenRow))
    assert Row.objects.get().state == State.APPROVED


def test_an_export_that_cannot_be_stored_leaves_no_folder(tmp_path, monkeypatch):
    approved()
    monkeypatch.setattr(frozen_rows, "finishing", sys.exit)
    with pytest.raises(SystemExit):
        export_to(None, tmp_path / "v1")
    assert not (Release.objects.exists() or any(tmp_path.iterdir()))


@pytest.mark.django_db(transaction=True)
def test_edits_during_a_build_neither_wait_nor_get_in(tmp_path, monkeypatch):
    approved()
    describe = frozen_rows.describe

    def edit():
        Revision.objects.update(issue_text="Edited meanwhile")
        Row.objects.update(state=State.REVIEW)
        connection.close()

    def describe_after_an_edit(*arguments):
        editor = threading.Thread(target=edit)
        editor.start()
        editor.join()
        return describe(*arguments)

    monkeypatch.setattr(frozen_rows, "describe", describe_after_an_edit)
    export_to(None, tmp_path / "release")
    assert Revision.objects.get().issue_text == "Edited meanwhile"
    assert b"Discounts are far too large" in files_of(tmp_path / "release")["tasks.jsonl"]
