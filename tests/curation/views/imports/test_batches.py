import io

from curation.actions.imports.batches import removable, withdraw
from curation.actions.imports.files import import_file
from curation.actions.revisions.issue import edit_issue, restore_revision
from curation.jobs import work
from curation.models import Batch, QueueName, Row, State
from tests.support.builders import make_row, swe_bench_row, write_rows


def test_an_upload_keeps_its_filters_from_dry_run_to_import(as_admin, tmp_path):
    rows = [swe_bench_row(1, repo="other/shop"), swe_bench_row(2), swe_bench_row(3)]
    file = io.BytesIO(write_rows(tmp_path / "rows.jsonl", *rows).read_bytes())
    choices = {"repos": "acme/*", "languages": ["go"], "set_language": "go", "limit_per_repo": 1}

    report = as_admin.post("/imports/", {"file": file, "dry_run": "", **choices}).url
    work(QueueName.QUICK)
    as_admin.post(f"{report}confirm/")
    work(QueueName.QUICK)

    assert list(Row.objects.values_list("upstream_id", "language")) == [("acme__prices-2", "go")]
    assert Batch.objects.get().left_out == 2
    assert "acme/*; Go; at most 1 a repository" in as_admin.get(report).text


def test_a_bad_filter_is_explained(as_admin):
    reply = as_admin.post("/imports/", {"file": io.BytesIO(b"{}"), "repos": "flask"})

    assert (reply.status_code, "as owner/name" in reply.text) == (400, True)


def test_a_batch_is_paused_and_withdrawn_from_its_page(as_admin, tmp_path):
    batch = import_file(None, write_rows(tmp_path / "rows.jsonl", swe_bench_row()))
    page = f"/imports/{batch.pk}/"

    assert "Resume" in as_admin.post(f"{page}steer/", {"action": "pause"}, follow=True).text
    assert "1 row</strong>" in as_admin.get(f"{page}withdraw/").text
    assert "1 removed" in as_admin.post(f"{page}steer/", {"action": "withdraw"}, follow=True).text
    assert not Row.objects.exists()


def test_a_repeat_links_to_its_row(as_admin, tmp_path):
    path = write_rows(tmp_path / "rows.jsonl", swe_bench_row(), "{oops")
    _, again = import_file(None, path), import_file(None, path)

    assert Row.objects.get().get_absolute_url() in as_admin.get(f"/imports/{again.pk}/?repeats=1").text


def test_no_page_links_to_rows_that_were_withdrawn(as_admin, tmp_path):
    path = write_rows(tmp_path / "rows.jsonl", swe_bench_row())
    first, again = import_file(None, path), import_file(None, path)
    row = Row.objects.get()

    withdraw(None, first.pk)

    pages = [as_admin.get(f"/imports/{end}").text for end in ("", f"{first.pk}/", f"{again.pk}/")]
    assert not any("?batch=" in page or row.get_absolute_url() in page for page in pages)
    assert "1 removed" in pages[0]
    assert "since withdrawn" in pages[2]


def test_an_edit_that_was_taken_back_keeps_its_row_from_being_withdrawn(annotator):
    row = make_row()
    assert list(removable(row.batch)) == [row]

    edit_issue(annotator, row.pk, "Reworded", revision_seen=1)
    restore_revision(annotator, row.pk, 1, revision_seen=2)

    assert not removable(row.batch)


def test_only_a_draft_that_holds_something_keeps_its_row(annotator):
    row = make_row()
    row.unsent_notes.create(user=annotator)
    assert list(removable(row.batch)) == [row]

    row.unsent_notes.update(note="Half a thought")

    assert not removable(row.batch)


def test_each_count_of_a_batch_leads_to_its_rows(as_admin, django_assert_max_num_queries):
    batch = Batch.objects.create(name="rows.jsonl", added=6)
    for state in State:
        make_row(state, batch=batch)
        make_row(state)

    with django_assert_max_num_queries(8):
        fates = as_admin.get("/imports/").context["listed"][-1]

    counts = {
        name: (each.count, len(as_admin.get(each.url).context["page"])) for name, each in fates.outcomes
    }
    assert counts == {"pending": (1, 1), "verified": (3, 3), "blocked": (1, 1), "dropped": (1, 1)}
