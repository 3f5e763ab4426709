from playwright.sync_api import expect

from tests.support.builders import make_row


def test_a_call_can_be_tried_with_nothing_from_another_host(site, tab, reader):
    row, requested = make_row(), []
    tab.on("request", lambda request: requested.append(request.url))
    tab.goto(f"{site}/api/v1/")

    tab.get_by_role("button", name="Authorize", exact=True).click()
    tab.locator(".modal-ux input").fill(reader.token)
    tab.get_by_role("button", name="Apply credentials").click()
    tab.locator(".modal-ux .btn-done").click()
    tab.get_by_text("List Rows").click()
    tab.get_by_role("button", name="Execute").click()

    expect(tab.locator(".live-responses-table")).to_contain_text(row.id)
    assert [url for url in requested if not url.startswith((f"{site}/", "data:"))] == []
