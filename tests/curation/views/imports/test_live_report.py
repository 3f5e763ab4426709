"""A report that is left open, in a browser whose clock the test winds on."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from curation.actions.imports.files import import_file
from curation.models import Row, State
from tests.support.builders import swe_bench_row, write_rows
from tests.support.row_page import log_in

PAUSE_MS = 2000


@pytest.fixture
def report(tab, site, admin, tmp_path):
    batch = import_file(None, write_rows(tmp_path / "rows.jsonl", *map(swe_bench_row, (1, 2, 3))))
    log_in(tab, site, admin)
    tab.clock.install()
    tab.goto(f"{site}/imports/{batch.pk}/")
    return tab


def soon(tab, locator):
    tab.clock.run_for(PAUSE_MS)
    expect(locator).to_be_visible()


def end(number, state, reason=""):
    Row.objects.filter(position=number).update(state=state, reason=reason)


def test_the_report_follows_its_rows_until_none_is_pending(report):
    expect(report.get_by_role("link", name="3 pending")).to_be_visible()
    expect(report.get_by_role("note").filter(has_text="No worker is alive")).to_be_visible()

    end(1, State.REVIEW)
    soon(report, report.get_by_role("link", name="1 verified"))
    expect(report.locator("[data-live]")).to_have_count(1)

    end(2, State.BLOCKED, "install_failed")
    end(3, State.DROPPED, "flaky")
    soon(report, report.get_by_role("link", name="1 flaky"))
    expect(report.locator("[data-live]")).to_have_count(0)

    report.get_by_role("link", name="1 install failed").click()
    expect(report.locator("tbody tr")).to_contain_text(["acme__prices-2"])


def test_the_report_says_why_it_stands_still_and_then_goes_on(report, site, admin):
    report.context.set_offline(True)
    soon(report, report.get_by_role("alert").filter(has_text="The server does not answer"))
    report.context.set_offline(False)

    Session.objects.all().delete()
    soon(report, report.get_by_role("alert").filter(has_text="Your login has ended"))

    log_in(report, site, admin)
    end(1, State.REVIEW)
    soon(report, report.get_by_role("link", name="1 verified"))
    expect(report.get_by_role("alert")).to_have_count(0)
