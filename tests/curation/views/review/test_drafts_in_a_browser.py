import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from curation.models import Decision, State, UnsentNote
from tests.support.builders import LEAKY_ISSUE, make_row
from tests.support.row_page import arrive, log_in, note, write


@pytest.fixture
def open_row(site, annotator, tab):
    """Opens the row in a new tab of one browser."""
    window = tab.context.browser.new_context()
    errors = []
    window.on("weberror", lambda error: errors.append(error.error))
    log_in(window.new_page(), site, annotator)

    def opened(row):
        page = window.new_page()
        page.goto(site + row.get_absolute_url())
        arrive(page, row)
        return page

    yield opened
    assert errors == []


def saved(page):
    page.get_by_text("Draft saved").wait_for()


def hold_back(page, address):
    """Requests to the address wait in the list, until a test lets them go."""
    waiting = []
    page.route(address, lambda route: waiting.append(route))
    return waiting


def come_back(page):
    with page.expect_response("**/draft/"):
        page.evaluate("dispatchEvent(new Event('focus'))")


def editor(page):
    return page.get_by_label("Issue text")


def test_two_tabs_that_diverge_keep_both_notes_and_say_so(open_row):
    row = make_row()
    first, second = open_row(row), open_row(row)
    write(first, "Left")
    saved(first)
    write(second, "Right")
    expect(note(second)).to_have_value("Left\nRight")
    expect(second.get_by_text("You also typed on this row in another tab")).to_be_visible()
    first.keyboard.press("a")
    expect(first.get_by_role("alert")).to_contain_text("changed in another tab")
    expect(note(first)).to_have_value("Left\nRight")
    assert not Decision.objects.exists()


def test_a_slow_reload_shows_the_latest_note_with_the_caret_at_its_end(open_row):
    row = make_row()
    page = open_row(row)
    older = page.request.get(page.url)
    write(page, "Typed late")
    saved(page)
    page.route(page.url, lambda route: route.fulfill(response=older))
    page.reload()
    expect(note(page)).to_have_value("Typed late")
    write(page, ", and more")
    page.reload()
    expect(note(page)).to_have_value("Typed late, and more")
    come_back(page)
    assert UnsentNote.objects.get().note == "Typed late, and more"


def test_a_prefetched_row_shows_what_another_tab_has_typed_since(open_row):
    first, second = make_row(), make_row()
    page, other = open_row(first), open_row(second)
    write(other, "Newer")
    saved(other)
    other.close()
    page.route(f"**/{second.pk}/", lambda route: route.abort(), times=1)
    page.keyboard.press("s")
    arrive(page, second)
    expect(note(page)).to_have_value("Newer")
    page.unroute_all()
    page.keyboard.press("s")
    arrive(page, first)
    assert UnsentNote.objects.holding_work().get().note == "Newer"


def test_the_tab_whose_login_ended_does_not_overwrite_the_new_one(open_row, site, annotator):
    row = make_row()
    old = open_row(row)
    Session.objects.all().delete()
    write(old, "First part")
    old.keyboard.press("a")
    expect(old.get_by_role("alert")).to_contain_text("login has ended")
    log_in(old, site, annotator)
    new = open_row(row)
    expect(note(new)).to_have_value("First part")
    come_back(new)
    note(new).fill("Rewritten")
    saved(new)
    come_back(old)
    expect(note(old)).to_have_value("Rewritten")
    assert UnsentNote.objects.get().note == "Rewritten"


def test_whoever_logs_in_next_gets_nothing_of_a_draft(open_row, site, annotator, admin):
    row = make_row()
    page = open_row(row)
    Session.objects.all().delete()
    write(page, "Private")
    page.keyboard.press("e")
    editor(page).fill("My rewrite")
    log_in(page, site, admin)
    editor(page).press("Control+Enter")
    expect(page.locator("[data-refusal]")).to_contain_text("login has ended")
    page.reload()
    come_back(page)
    expect(note(page)).to_be_empty()
    expect(editor(page)).to_have_value(row.current_revision().issue_text)
    assert (UnsentNote.objects.count(), row.revisions.count()) == (0, 1)

    log_in(page, site, annotator)
    page.reload()
    expect(editor(page)).to_be_visible()
    expect(editor(page)).to_have_value("My rewrite")
    expect(note(page)).to_have_value("Private")


def test_a_note_that_is_saved_late_leaves_no_draft_after_a_double_click(open_row):
    row, following = make_row(), make_row()
    page = open_row(row)
    waiting = hold_back(page, f"**/{row.pk}/draft/")
    with page.expect_request("**/draft/"):
        write(page, "Sound")
    page.get_by_role("button", name="Accept").dblclick()
    arrive(page, following)
    with page.expect_response("**/draft/"):
        waiting[0].continue_()
    assert Decision.objects.values_list("row", "reason").get() == (row.pk, "Sound")
    assert not UnsentNote.objects.holding_work().exists()


def test_a_long_note_is_kept_whole(open_row):
    page = open_row(make_row())
    note(page).focus()
    page.keyboard.insert_text("x" * 6000)
    expect(page.get_by_text("over the limit of 5,000 characters")).to_be_visible()
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_role("alert")).to_contain_text("has 6,000 characters")
    expect(note(page)).to_have_value("x" * 6000)


def test_a_note_in_the_first_storage_format_opens(open_row, annotator):
    row = make_row()
    page = open_row(row)
    key = f"draft:1:{annotator.pk}:/rows/{row.pk}/draft/"
    page.evaluate("key => localStorage.setItem(key, JSON.stringify(['Left over', '0', '']))", key)
    page.reload()
    expect(note(page)).to_have_value("Left over")
    come_back(page)
    assert UnsentNote.objects.values_list("note", "clarity").get() == ("Left over", 0)


def test_an_unsaved_edit_stops_a_decision_until_it_is_saved(open_row):
    row, following = make_row(issue_text=LEAKY_ISSUE), make_row()
    page = open_row(row)
    page.keyboard.press("e")
    editor(page).fill("Totals are wrong")
    page.keyboard.press("Escape")
    write(page, "Reworded")
    page.keyboard.press("a")
    expect(page.locator("#refusal")).to_contain_text("your edit of the issue is not saved")
    expect(editor(page)).to_be_focused()
    page.keyboard.press("Control+Enter")
    expect(page.locator("[data-saved]")).to_be_visible()
    expect(page.locator("[data-unsaved]")).to_be_hidden()
    page.keyboard.press("a")
    arrive(page, following)
    assert Decision.objects.values_list("revision__issue_text", "reason").get() == (
        "Totals are wrong",
        "Reworded",
    )


def test_a_discarded_edit_stops_no_decision(open_row):
    row, following = make_row(), make_row()
    page = open_row(row)
    page.keyboard.type("eA slip")
    saved(page)
    page.get_by_role("button", name="Discard").click()
    page.keyboard.press("a")
    arrive(page, following)
    assert not UnsentNote.objects.holding_work().exists()


def test_a_decision_during_a_redaction_is_refused_and_undo_takes_back_the_redaction(open_row):
    row = make_row(issue_text=LEAKY_ISSUE)
    page = open_row(row)
    write(page, "Read")
    waiting = hold_back(page, "**/issue/")
    with page.expect_request("**/issue/"):
        page.keyboard.press("X")
    page.keyboard.press("a")
    expect(page.locator("#refusal")).to_contain_text("still being saved")
    waiting[0].continue_()
    expect(page.locator("[data-saved]")).to_be_visible()
    page.unroute_all()
    expect(page.locator("#refusal")).to_contain_text("still being saved")
    page.keyboard.press("u")
    expect(page.locator(".issue .prose")).not_to_contain_text("[redacted]")
    assert not Decision.objects.exists()


def test_an_edit_to_a_decided_row_asks_first(open_row):
    row = make_row(State.APPROVED)
    page = open_row(row)
    page.keyboard.press("e")
    editor(page).fill("Reworded")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("dialog")).to_contain_text(f"{row} is approved")
    page.keyboard.press("Escape")
    expect(page.locator("[data-refusal]")).to_contain_text("Nothing was changed")
    assert (row.revisions.count(), UnsentNote.objects.get().edit["text"]) == (1, "Reworded")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("y")
    expect(page.locator(".row-heading")).to_contain_text("Reworded")
    assert not UnsentNote.objects.holding_work().exists()


def test_an_edit_too_large_for_the_server_can_be_discarded_after_a_reload(open_row, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 5000
    row = make_row()
    page = open_row(row)
    page.keyboard.press("e")
    editor(page).fill("long " * 2000)
    page.reload()
    page.get_by_text("not yet on the server").wait_for()
    page.get_by_role("button", name="Discard").click()
    saved(page)
    page.keyboard.press("a")
    page.wait_for_url("**/review/")
    assert Decision.objects.get().revision.number == 1
