import pytest
from django.utils import timezone

from curation.actions.imports import uploads
from curation.jobs import work
from curation.models import Batch, Job, Piece, QueueName, Row
from tests.support.builders import swe_bench_row, write_rows


@pytest.fixture
def dry_run(as_admin, tmp_path):
    def upload():
        path = write_rows(
            tmp_path / "rows.jsonl", swe_bench_row(1), "{<b>", swe_bench_row(2), swe_bench_row(2)
        )
        with path.open("rb") as file:
            url = as_admin.post("/imports/", {"file": file, "dry_run": "", "origin": "mine"}).url
        work(QueueName.QUICK)
        return url

    return upload


def test_a_dry_run_is_imported_once_without_a_second_upload(
    as_admin, dry_run, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        url = dry_run()
    page = as_admin.get(url).text
    assert "Import 2 rows" in page
    assert ">2</td><td></td><td>The line is not valid JSON" in page
    assert not Row.objects.exists()

    assert 'value="0" max="4"' in as_admin.post(url + "confirm/", follow=True).text
    assert "already being imported" in as_admin.post(url + "confirm/", follow=True).text
    with django_capture_on_commit_callbacks(execute=True):
        work(QueueName.QUICK)

    batch = Batch.objects.get()
    assert (batch.added, batch.repeats, batch.refused, batch.rows_read) == (2, 1, 1, batch.total)
    assert [row.origin for row in Row.objects.all()] == ["mine"] * 2
    assert not Piece.objects.exists()


def test_a_dry_runs_file_is_not_kept_for_ever(as_admin, dry_run):
    url = dry_run()
    Batch.objects.update(finished_at=timezone.now() - 2 * uploads.KEPT)
    dry_run()
    assert "no longer kept" in as_admin.post(url + "confirm/", follow=True).text
    assert not Job.objects.unfinished().exists()
