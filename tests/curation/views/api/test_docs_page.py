from playwright.sync_api import expect

from curation.models import Batch
from curation.sources.selection import Selection
from tests.support.builders import make_row, swe_bench_row, write_rows


def test_a_call_can_be_tried_with_nothing_from_another_host(site, tab, lead, tmp_path):
    row, requested = make_row(), []
    tab.on("request", lambda request: requested.append(request.url))
    tab.goto(f"{site}/api/v1/")

    tab.get_by_role("button", name="Authorize", exact=True).click()
    tab.locator(".modal-ux input").fill(lead.token)
    tab.get_by_role("button", name="Apply credentials").click()
    tab.locator(".modal-ux .btn-done").click()
    tab.get_by_text("List Rows").click()
    tab.get_by_role("button", name="Execute").click()

    expect(tab.locator(".live-responses-table")).to_contain_text(row.id)
    tab.get_by_text("List Rows").click()
    tab.get_by_text("Start Import").click()
    tab.locator("input[type=file]").set_input_files(write_rows(tmp_path / "rows.jsonl", swe_bench_row()))
    tab.get_by_role("button", name="Execute").click()
    expect(tab.locator(".live-responses-table")).to_contain_text("rows.jsonl")
    assert (Batch.objects.first().selection, Batch.objects.first().language) == (Selection(), "")
    assert [url for url in requested if not url.startswith((f"{site}/", "data:"))] == []
