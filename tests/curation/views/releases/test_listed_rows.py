import pytest
from playwright.sync_api import expect

from curation.models import Release, State
from curation.models.releases import Plan
from tests.curation.actions.releases.rows import approved
from tests.curation.views.forms.test_forms_in_a_browser import log_in
from tests.support.builders import make_row


@pytest.mark.django_db(transaction=True)
def test_the_form_takes_a_list_too_long_for_an_address(tab, site, admin):
    row, _, waiting = approved(), approved(), make_row(State.REVIEW)
    tab.goto(f"{site}/releases/")
    log_in(tab)
    tab.get_by_text("Filters and cap").click()
    tab.get_by_label("Only these rows").fill(f"{row.upstream_id}{' ' * 70_000}\n{waiting.id}")
    tab.get_by_label("Quota for each language").fill("python=2")
    preview = tab.locator("#preview")
    expect(preview).to_contain_text("Python is not filled: 1 of 2.")
    preview.get_by_text("Listed, but not approved: 1").click()
    expect(preview.get_by_role("link", name=waiting.id)).to_be_visible()
    tab.get_by_role("button", name="Export").click()
    expect(tab.get_by_text("Building.")).to_be_visible()
    assert Release.objects.get().plan == Plan(ids=(row.id, waiting.id), quota=(("python", 2),))
