"""Every page at a phone's width, but for the row page, which is made for a desk; and wide results."""

import pytest
from django.urls import reverse

from curation.actions.releases.creation import export_to
from curation.models import Batch, Licence, Recipe, Row, State
from curation.views.urls import urlpatterns
from tests.curation.actions.releases.rows import approved
from tests.curation.views.access import EXPECTED
from tests.curation.views.review.test_row_page_in_a_browser import log_in
from tests.support.builders import make_row
from tests.support.graded import make_run

REPO = "a-long-organisation/a-repository-with-a-long-name"
# Links and tick boxes may lie in a table that scrolls. Buttons and fields may not.
FAULTS = """() => {
  const width = document.documentElement.clientWidth;
  const box = (each) => each.getBoundingClientRect();
  const outside = (each) => box(each).left < 0 || box(each).right > width;
  const squeezed = (cell) => cell.clientWidth < 48 && cell.innerText.trim().length > 12;
  const find = (selector, fault) => [...document.querySelectorAll(selector)]
    .filter((each) => each.checkVisibility() && fault(each))
    .map((each) => `${fault.name}: ${each.innerText || each.name}`);
  return [
    ...(document.documentElement.scrollWidth > width ? ["the page scrolls sideways"] : []),
    ...find("button, .button, select, textarea, input:not([type=checkbox]), nav a", outside),
    ...find(".table td", squeezed),
  ];
}"""
SPILLING = "(all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.innerText)"


@pytest.fixture
def pages(site, admin, annotator, client, tmp_path):
    batch = Batch.objects.create(name="a-long-name-for-a-file-of-rows-to-import.jsonl")
    row, held, _ = (approved(repo=REPO, batch=batch) for _ in range(3))
    for state in (State.REVIEW, State.BLOCKED, State.DROPPED):
        make_row(state, repo=REPO, batch=batch)
    export_to(None, tmp_path / "old")
    Row.objects.filter(pk=held.pk).update(disputed=True)
    held.measurement.contract_version = 0
    held.measurement.save()
    row.revisions.update(issue_text="Another report")
    release = export_to(None, tmp_path / "new")
    runs = [make_run(release, ["resolved", "regressed"], f"lab/a-long-model-name-{n}") for n in range(6)]
    values = {
        "row_id": row.id,
        "job_id": row.jobs.get().id,
        "batch_id": batch.id,
        "release_id": release.id,
        "licence_id": Licence.objects.create(repo=REPO).id,
        "recipe_id": Recipe.objects.create(repo=REPO, language=row.language).id,
        "grading_run_id": runs[0].id,
        "prediction_id": runs[0].predictions.first().id,
    }
    urls = [
        reverse(each.name, kwargs={key: values[key] for key in each.pattern.converters})
        for area in urlpatterns
        for each in area.url_patterns
        if EXPECTED[each.name][::2] == ("get", 200) and each.name not in ("row", "results_page")
        if each.pattern.converters.keys() <= values.keys()
    ]
    urls.append(reverse("changed_row", args=[release.id, row.id]))
    client.force_login(admin)
    return [url for url in urls if client.get(url).getvalue().startswith(b"<!doctype")]


def test_every_page_fits_a_phone(site, pages, admin, tab):
    log_in(tab, site, admin)
    tab.set_viewport_size({"width": 390, "height": 800})
    faults = {}
    for url in pages:
        tab.goto(site + url)
        tab.evaluate("document.querySelectorAll('.fold').forEach((fold) => { fold.open = true; })")
        faults[url] = tab.evaluate(FAULTS)
    assert {"/imports/", "/people/", "/releases/", "/releases/gate/", "/results/"} <= faults.keys()
    assert {url: found for url, found in faults.items() if found} == {}


def test_many_runs_fit_a_laptop_and_a_sheet_of_a4(site, admin, tab, tmp_path):
    approved()
    release = export_to(None, tmp_path / "release")
    for number in range(7):
        make_run(release, ["resolved"], f"lab/a-long-model-name-{number}")
    log_in(tab, site, admin)
    tab.goto(f"{site}/results/")
    for media, width in (("screen", 1280), ("print", 718)):
        tab.emulate_media(media=media, color_scheme="dark")
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.locator("html, .card, td").evaluate_all(SPILLING) == []
    assert tab.evaluate("getComputedStyle(document.documentElement).colorScheme") == "light"
