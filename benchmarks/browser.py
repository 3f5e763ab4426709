"""The measurements. Every time is taken by the browser's own clock."""

from collections.abc import Iterator, Sequence

from playwright.sync_api import Browser, Page, StorageState

from benchmarks.figures import Figure

KEY_PRESSES = 100
LOADS = 20
# The address, and the target for its response.
ADMIN_PAGES = {
    "Dashboard": ("/dashboard/", 100),
    "List": ("/rows/", 100),
    "List, filtered": ("/rows/?state=approved&language=python&page=3", 100),
    "List, searched": ("/rows/?q=error", 100),
    "Quality": ("/quality/", None),
}

# A timeout that is set inside an animation frame fires once that frame is painted.
WATCH = """
const afterPaint = (then) => requestAnimationFrame(() => setTimeout(() => then(performance.now())));
window.loaded = new Promise((done) => addEventListener("load", () => afterPaint(done)));
addEventListener("keydown", (key) => {
  window.shown = new Promise((done) => {
    const report = () => afterPaint((now) => done(now - key.timeStamp));
    document.addEventListener("row:shown", report, { once: true });
    setTimeout(() => done(null), 10000);
  });
}, true);
"""
RESPONSE_TIME = "performance.getEntriesByType('navigation')[0].responseEnd"
TRANSFERRED = "performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)"


class Visitor:
    def __init__(self, browser: Browser, address: str, password: str) -> None:
        self._browser, self._address, self._password = browser, address, password

    def cold_loads(self, username: str, row_ids: Sequence[str]) -> Iterator[Figure]:
        """Each in a new profile, of a row that the server has not shown before."""
        cookies, times, responses, sizes = self._log_in(username), [], [], []
        for row_id in row_ids:
            with self._tab(cookies) as tab:
                times.append(_load(tab, f"/rows/{row_id}/"))
                tab.wait_for_selector("main[data-ready]")
                responses.append(tab.evaluate(RESPONSE_TIME))
                sizes.append(tab.evaluate(TRANSFERRED) / 1000)
        yield Figure("Review page, cold load", times, 500)
        yield Figure("Review page, cold load: response", responses)
        yield Figure("Review page, transferred", sizes, 300, "kB")

    def key_presses(self, username: str) -> Iterator[Figure]:
        with self._tab(self._log_in(username)) as tab:
            _load(tab, "/review/")
            tab.get_by_role("button", name="Start reviewing").click()
            times = [_decide(tab, accept=number % 2 == 0) for number in range(KEY_PRESSES)]
        yield Figure("Key press to next row", times, 80)

    def admin_pages(self, username: str) -> Iterator[Figure]:
        with self._tab(self._log_in(username)) as tab:
            for name, (path, target) in ADMIN_PAGES.items():
                _load(tab, path)
                loads = [(_load(tab, path), tab.evaluate(RESPONSE_TIME)) for _ in range(LOADS)]
                yield Figure(f"{name}: response", [response for _, response in loads], target)
                yield Figure(f"{name}: on screen", [painted for painted, _ in loads])

    def _log_in(self, username: str) -> StorageState:
        with self._tab(None) as tab:
            tab.goto("/login/?next=/password/")
            tab.get_by_label("Username").fill(username)
            tab.get_by_label("Password").fill(self._password)
            tab.get_by_role("button", name="Log in").click()
            tab.wait_for_url(f"{self._address}password/")
            return tab.context.storage_state()

    def _tab(self, cookies: StorageState | None) -> Page:
        tab = self._browser.new_page(
            base_url=self._address, storage_state=cookies, viewport={"width": 1280, "height": 800}
        )
        tab.add_init_script(WATCH)
        return tab


def _load(tab: Page, path: str) -> float:
    response = tab.goto(path)
    if response is None or not response.ok or response.request.redirected_from:
        raise RuntimeError(f"{path} did not answer with its page.")
    return float(tab.evaluate("window.loaded"))


def _decide(tab: Page, *, accept: bool) -> float:
    tab.wait_for_selector("main[data-ready]")
    before = tab.get_attribute(".row-heading", "data-row")
    # The queue starts with leaks, and accepting one takes a note.
    tab.fill("#reason", "Decided by the benchmark.")
    for key in ("Escape", "a") if accept else ("Escape", "r", "2"):
        tab.keyboard.press(key)
    milliseconds = tab.evaluate("window.shown")
    if milliseconds is None or tab.get_attribute(".row-heading", "data-row") == before:
        raise RuntimeError(f"No row came after {before}.")
    return float(milliseconds)
