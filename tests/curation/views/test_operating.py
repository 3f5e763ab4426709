import re
from uuid import uuid4

import psutil
import pytest
from playwright.sync_api import expect

from tests.curation.views.test_main_flow import log_in
from tests.support.builders import NEW_TESTS, OLD_TESTS, diff, prices_repository, swe_bench_row, write_rows
from tests.support.installation import PATIENCE_SECONDS, wait_for

HANGING_TEST = """

def test_hangs(capsys):
    import subprocess, sys
    sleep = [sys.executable, "-c", "import time; time.sleep(600)", "{mark}"]
    child = subprocess.Popen(sleep, start_new_session=True)
    with capsys.disabled():
        print("now hanging", flush=True)
    child.wait()
"""


@pytest.mark.slow
def test_a_live_run_is_cancelled_with_its_processes_and_retried_in_bulk(installation, tab):
    mark = uuid4().hex
    patch = diff("tests/test_prices.py", OLD_TESTS, NEW_TESTS + HANGING_TEST.format(mark=mark))
    row = swe_bench_row(base_commit=prices_repository(installation.git_base), test_patch=patch)
    installation.run("import", write_rows(installation.folder / "rows.jsonl", row))
    tab.set_default_timeout(PATIENCE_SECONDS * 1000)
    log_in(tab, installation.start("serve", "--port", 0, "--workers", 1))
    tab.wait_for_url("**/dashboard/")
    tab.goto(tab.url.replace("dashboard/", "rows/patchbench-python-real-0001/runs/1/"))

    def marked():
        return [each for each in psutil.process_iter(["cmdline"]) if mark in (each.info["cmdline"] or ())]

    tab.get_by_text("now hanging").wait_for()
    assert marked()
    tab.get_by_role("button", name="Cancel the job").click()
    wait_for(lambda: not marked())
    expect(tab.locator(".step.opened")).to_contain_text(re.compile("Stopped.*now hanging", re.DOTALL))

    tab.get_by_role("navigation", name="Main").get_by_role("link", name="Rows").click()
    tab.get_by_label("Tick every row on this page").check()
    expect(tab.locator("#ticked")).to_have_text("1 ticked")
    tab.get_by_role("button", name="Retry").click()
    tab.get_by_role("button", name="Retry 1 row").click()
    expect(tab.get_by_role("status")).to_have_text("Queued jobs for 1 row.")
