import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from curation.actions.review.decisions import rule_on_row
from curation.models import Cause, Choice, Decision, Row, State, UnsentNote
from tests.support.builders import make_row
from tests.support.row_page import arrive, log_in, note, start, write

MARKUP = "<img src=x onerror=alert(1)></textarea><b>bold</b>"


@pytest.fixture
def rows(site):
    return [make_row(issue_text=f"Bug {number}\n\nThe total is wrong.") for number in range(3)]


def test_a_review_by_keyboard_alone(site, rows, annotator, tab):
    start(tab, site, annotator)
    arrive(tab, rows[0])
    assert tab.evaluate("document.documentElement.scrollHeight <= innerHeight")
    tab.keyboard.press("?")
    expect(tab.get_by_role("dialog", name="Keys")).to_contain_text("Skip to the next row")
    tab.keyboard.type("a?g")
    expect(tab.get_by_role("tabpanel", name="Guidelines")).to_contain_text("Fair tests")
    tab.keyboard.type("c1f0")
    write(tab, MARKUP)
    tab.get_by_text("Draft saved").wait_for()
    tab.reload()
    arrive(tab, rows[0])
    tab.keyboard.type("r3")
    arrive(tab, rows[1])
    rejection = Decision.objects.values_list("cause", "reason", "clarity", "fairness").get()
    assert rejection == (Cause.UNFAIR, MARKUP, 1, 0)
    expect(note(tab)).to_be_empty()

    tab.keyboard.press("u")
    arrive(tab, rows[0])
    expect(note(tab)).to_have_value(MARKUP)
    tab.keyboard.press("5")
    expect(tab.get_by_role("tabpanel", name="History")).to_contain_text(MARKUP)
    for key, following in [("a", rows[1]), ("s", rows[2]), ("a", rows[1])]:
        tab.keyboard.press(key)
        arrive(tab, following)
    tab.keyboard.press("a")
    tab.get_by_text("Your reviewing is finished").wait_for()
    assert Decision.objects.standing().filter(choice=Choice.ACCEPT).count() == 3


def test_two_annotators_at_once_never_share_a_row(site, rows, annotator, django_user_model, tab):
    other = tab.context.browser.new_page()
    start(tab, site, annotator)
    arrive(tab, rows[0])
    start(other, site, django_user_model.objects.create_user("colleague"))
    arrive(other, rows[1])
    tab.keyboard.press("a")
    arrive(tab, rows[2])
    other.keyboard.press("a")
    other.get_by_text("Colleagues hold every waiting row").wait_for()
    other.goto(site + rows[2].get_absolute_url())
    expect(other.get_by_text("annotator is reviewing this row now")).to_be_visible()
    decided = Decision.objects.values_list("row", "user__username")
    assert list(decided) == [(rows[0].pk, "annotator"), (rows[1].pk, "colleague")]


def test_a_double_submit_decides_one_row_once(site, rows, annotator, tab):
    start(tab, site, annotator)
    arrive(tab, rows[0])
    # Twice while the first is on its way, and again just as the next row appears.
    tab.evaluate("""() => {
        const accept = () => document.querySelector("[value=accept]").click();
        document.addEventListener("row:shown", accept, { once: true });
        accept();
        accept();
    }""")
    arrive(tab, rows[1])
    assert Decision.objects.get().row == rows[0]


def test_a_stale_tab_is_refused_and_loses_nothing(site, admin, tab):
    row = make_row(State.APPROVED)
    log_in(tab, site, admin)
    tab.goto(site + row.get_absolute_url())
    arrive(tab, row)
    rule_on_row(None, row.pk, Choice.REJECT, reason=MARKUP)
    tab.keyboard.type("c3")
    write(tab, "Looks sound")
    tab.keyboard.press("a")
    expect(tab.get_by_role("alert")).to_contain_text("changed after you opened it")
    expect(tab.get_by_role("region", name="Decision")).to_contain_text(MARKUP)
    expect(note(tab)).to_have_value("Looks sound")
    expect(tab.locator("[name=clarity]:checked")).to_have_value("3")
    assert Decision.objects.get().choice == Choice.REJECT


def test_a_note_outlives_a_network_failure_and_an_ended_login(site, rows, annotator, tab):
    start(tab, site, annotator)
    arrive(tab, rows[0])
    tab.context.set_offline(True)
    write(tab, "Hard won")
    tab.keyboard.press("a")
    expect(tab.get_by_role("alert")).to_contain_text("did not answer")
    Session.objects.all().delete()
    tab.context.set_offline(False)
    tab.keyboard.press("a")
    expect(tab.get_by_role("alert")).to_contain_text("login has ended")
    assert not UnsentNote.objects.exists()

    tab.reload()
    tab.get_by_label("Username").fill("annotator")
    tab.get_by_label("Password").fill("annotator-password")
    tab.keyboard.press("Enter")
    arrive(tab, rows[0])
    tab.keyboard.press("a")
    arrive(tab, rows[1])
    assert Decision.objects.get().reason == "Hard won"


def test_a_review_without_javascript(site, rows, annotator, tab):
    plain = tab.context.browser.new_page(java_script_enabled=False)
    log_in(plain, site, annotator)
    plain.goto(f"{site}/review/")
    plain.get_by_role("button", name="Start reviewing").click()
    plain.get_by_role("button", name="Reject").click()
    plain.get_by_role("button", name="Not a bug fix").click()
    expect(plain.get_by_role("heading", level=1)).to_have_text("Bug 1")
    plain.get_by_role("button", name="Undo").click()
    expect(plain.get_by_role("heading", level=1)).to_have_text("Bug 0")
    assert Decision.objects.values_list("cause", "undone").get() == (Cause.NOT_A_BUG, True)


def test_an_idle_page_stops_renewing_its_claim(site, rows, annotator, tab):
    tab.clock.install()
    start(tab, site, annotator)
    arrive(tab, rows[0])
    held = Row.objects.values_list("claimed_until", flat=True)
    until = held.first()
    with tab.expect_response("**/claim/"):
        tab.clock.fast_forward("06:00")
    assert held.first() == until
    with tab.expect_response("**/claim/"):
        tab.keyboard.press("g")
    assert held.first() > until


def test_the_digits_open_tabs_after_a_click_on_a_rating(site, rows, annotator, tab):
    start(tab, site, annotator)
    arrive(tab, rows[0])
    tab.locator("[name=clarity][value='1']").click()
    tab.keyboard.press("2")
    expect(tab.get_by_role("tabpanel", name="Tests")).to_be_visible()
    expect(tab.locator("[name=clarity]:checked")).to_have_value("1")


def test_every_tab_is_in_view_on_a_laptop_and_a_phone(site, rows, annotator, tab):
    start(tab, site, annotator)
    arrive(tab, rows[0])
    for width in (1280, 390):
        tab.set_viewport_size({"width": width, "height": 800})
        for box in (tab.get_by_role("tablist"), tab.locator("html")):
            assert box.evaluate("box => box.scrollWidth <= box.clientWidth")
