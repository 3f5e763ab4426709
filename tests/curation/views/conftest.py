import shutil

import pytest
from django.test.testcases import LiveServerThread
from playwright.sync_api import sync_playwright

from curation.models import Policy

BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
CHROMIUM_FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@pytest.fixture(scope="module")
def browser():
    """Starting one costs more than most tests do."""
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright runs an event loop in this thread, which Django would take for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        with playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS.split()) as launched:
            yield launched


@pytest.fixture
def tab(browser):
    """A page in headless Chromium. A script error or a breach of the content policy fails the test."""
    complaints = []
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("console", lambda line: "Content Security" in line.text and complaints.append(line.text))
    yield page
    for context in browser.contexts:
        context.close()
    assert complaints == []


@pytest.fixture
def site(browser, transactional_db):
    Policy.objects.create(pk=1, second_percent=0)
    server = LiveServerThread("127.0.0.1", static_handler=lambda application: application)
    server.daemon = True
    server.start()
    server.is_ready.wait()
    yield f"http://127.0.0.1:{server.port}"
    server.terminate()
