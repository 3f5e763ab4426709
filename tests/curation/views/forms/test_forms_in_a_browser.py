import json
import threading
from io import BytesIO
from itertools import islice

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from curation.actions import sent_forms
from curation.actions.imports.files import queue_upload
from curation.actions.releases.creation import export_to
from curation.forms.imports import UploadForm
from curation.jobs import work
from curation.models import Batch, Decision, Event, GradingRun, Job, Recipe, Release, State
from curation.views.forms import once
from tests.curation.actions.releases.rows import approved
from tests.curation.recipes.test_file import FILE
from tests.support.builders import GOLD_PATCH, make_row, swe_bench_row
from tests.support.graded import predictions_file

ROWS = json.dumps(swe_bench_row()).encode()


def log_in(tab, name="admin"):
    tab.get_by_label("Username").fill(name)
    tab.get_by_label("Password").fill(f"{name}-password")
    with tab.expect_navigation():
        button(tab, "Log in").click()


def button(tab, name):
    return tab.get_by_role("button", name=name, exact=True)


def choose(tab, content, name="chosen.jsonl"):
    tab.locator("[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})


@pytest.fixture
def visit(tab, site, admin):
    tab.goto(f"{site}/login/?next=/password/")
    log_in(tab)
    return lambda path: tab.goto(site + path)


@pytest.fixture
def release(site, tmp_path):
    approved()
    return export_to(None, tmp_path / "release")


def predictions(release):
    return predictions_file({release.rows.get().row_id: GOLD_PATCH}).read()


def forms(tab, visit, release):
    """Fills in each form, and gives its button, what it makes one more of, and the words of its result."""
    visit("/imports/")
    choose(tab, ROWS)
    yield "Import", Batch.objects, "chosen.jsonl"
    for page, name in (("mine", "Mine"), ("inject", "Inject")):
        visit(f"/imports/{page}/")
        tab.locator("[name=repo]").fill("acme/prices")
        yield name, Batch.objects, "acme/prices"
    batch = queue_upload(None, "dry.jsonl", BytesIO(ROWS), dry_run=True)
    Job.objects.exclude(batch=batch).delete()
    work(batch.jobs.get().queue)
    visit(f"/imports/{batch.pk}/")
    yield "Import 1 row", Job.objects, "dry.jsonl"
    row = make_row(State.BLOCKED)
    visit(f"/rows/{row.pk}/runs/{row.jobs.get().pk}/")
    yield "Retry", Job.objects, row.pk
    visit("/people/")
    tab.get_by_label("Username").fill("new")
    yield "Add and show a password", User.objects, "Pass on these details"
    visit("/people/")
    yield "Reset password", Event.objects, "Pass on these details"
    visit("/recipes/new/")
    tab.get_by_label("Repository").fill("acme/prices")
    yield "Save", Recipe.objects, "Jobs that start from now on"
    tab.get_by_role("link", name="Delete").click()
    yield "Delete the recipe", Event.objects, "Deleted the recipe"
    visit("/recipes/")
    choose(tab, FILE.encode(), "recipes.toml")
    yield "Load", Recipe.objects, "1 new"
    make_row()
    visit("/rows/?state=review")
    tab.locator("#tick-all").check()
    button(tab, "Accept…").click()
    yield "Accept 1 row", Decision.objects, "Accepted 1 row."
    visit("/releases/")
    yield "Export", Release.objects, "Building."
    visit("/results/new/")
    choose(tab, predictions(release))
    yield "Grade", GradingRun.objects, "tiny"
    visit(f"{GradingRun.objects.get().get_absolute_url()}delete/")
    yield "Delete the run", Event.objects, "Deleted tiny"
    visit(f"{release.get_absolute_url()}delete/")
    yield "Delete the release", Event.objects, "Deleted"


def middle_of(target):
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_without_the_script_a_double_click_on_each_form_acts_once(tab, visit, release, monkeypatch):
    acted, repeated = threading.Event(), threading.Event()
    real_await, real_finish = sent_forms._await, once.finish

    def finish_after_the_repeat(*given):
        acted.set()
        assert repeated.wait(30)
        real_finish(*given)

    monkeypatch.setattr(sent_forms, "_await", lambda *given: repeated.set() or real_await(*given))
    monkeypatch.setattr(once, "finish", finish_after_the_repeat)
    tab.context.new_cdp_session(tab).send("Emulation.setScriptExecutionDisabled", {"value": True})
    for name, made, words in forms(tab, visit, release):
        before, place = made.count(), middle_of(button(tab, name))
        acted.clear()
        repeated.clear()
        with tab.expect_event("load"):
            tab.mouse.click(*place)
            assert acted.wait(30), name
            tab.mouse.click(*place)
        expect(tab.locator("body")).to_contain_text(words)
        assert (repeated.is_set(), made.count()) == (True, before + 1), name


def test_with_the_script_a_double_click_sends_a_form_once(tab, visit, release):
    sent = []
    tab.on("request", lambda request: request.method == "POST" and sent.append(request))
    # One with a file, and one without.
    for name, made, words in islice(forms(tab, visit, release), 2):
        target, before = button(tab, name), made.count()
        target.wait_for()
        tab.wait_for_load_state()
        sent.clear()
        with tab.expect_navigation():
            target.evaluate("button => { button.click(); button.click(); }")
        expect(tab.locator("body")).to_contain_text(words)
        assert (len(sent), made.count()) == (1, before + 1), name


def test_a_busy_form_ignores_a_submit_until_the_browser_brings_its_page_back(tab, visit):
    visit("/settings/")
    ignored = """form => {
        const event = new SubmitEvent("submit", { bubbles: true, cancelable: true });
        return !form.dispatchEvent(event);
    }"""
    form = tab.locator("form.settings")
    assert [form.evaluate(ignored), form.evaluate(ignored)] == [False, True]
    # Playwright turns off the cache that would send this.
    tab.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))")
    assert not form.evaluate(ignored)


def test_reloading_a_new_password_shows_the_same_one(tab, visit, annotator):
    visit("/people/")
    button(tab, "Reset password").click()
    password = tab.locator("#password").inner_text()
    tab.reload()
    expect(tab.locator("#password")).to_have_text(password)
    assert User.objects.get(pk=annotator.pk).check_password(password)


@pytest.mark.parametrize("who", ["admin", "other"])
def test_an_ended_login_leads_back_and_gives_its_owner_what_was_typed(tab, site, visit, who):
    User.objects.create_superuser("other", password="other-password")
    visit("/recipes/new/")
    tab.get_by_label("Repository").fill("acme/prices")
    tab.get_by_label("Language").select_option("go")
    tab.get_by_label("Changes").fill("# mine")
    tab.context.clear_cookies()
    button(tab, "Save").click()
    expect(tab.get_by_text("Your login had ended")).to_be_visible()
    log_in(tab, who)
    expect(tab).to_have_url(f"{site}/recipes/new/")
    expect(tab.get_by_label("Changes")).to_have_value("# mine" if who == "admin" else "")
    expect(tab.get_by_label("Language")).to_have_value("go" if who == "admin" else "python")
    assert not Recipe.objects.exists()


def test_an_ended_login_keeps_ticks_and_the_note_of_a_confirmation(tab, site, visit):
    def after_a_login(name):
        Session.objects.all().delete()
        button(tab, name).click()
        log_in(tab)
        expect(tab).to_have_url(f"{site}/rows/?state=review")

    make_row()
    visit("/rows/?state=review")
    after_a_login("Log out")
    tab.locator("[name=row]").check()
    after_a_login("Accept…")
    expect(tab.locator("[name=row]")).to_be_checked()
    button(tab, "Accept…").click()
    tab.get_by_label("Note").fill("Read them all.")
    after_a_login("Accept 1 row")
    tab.locator("[name=row]").check()
    button(tab, "Accept…").click()
    expect(tab.get_by_label("Note")).to_have_value("Read them all.")


def test_a_file_outlasts_an_ended_login_and_the_old_tab_works_after_the_new_one(tab, site, visit):
    visit("/imports/")
    choose(tab, ROWS)
    Session.objects.all().delete()
    button(tab, "Dry run").click()
    with tab.context.expect_page() as opened:
        tab.get_by_role("link", name="Log in again in a new tab").click()
    log_in(opened.value)
    with tab.expect_navigation():
        button(tab, "Dry run").click()
    assert list(Batch.objects.values_list("name", "dry_run")) == [("chosen.jsonl", True)]


def test_a_form_that_comes_back_with_an_error_keeps_its_file(tab, visit, release):
    cases = (
        ("/imports/", ROWS, "repos", "a b c", "Import"),
        ("/releases/", ROWS, "name", "a b", "Export"),
        ("/results/new/", predictions(release), "training_cutoff", "soon", "Grade"),
    )
    for page, content, field, wrong, name in cases:
        visit(page)
        choose(tab, content)
        tab.locator(f"[name={field}]").evaluate("(input, value) => input.value = value", wrong)
        button(tab, name).click()
        expect(tab.locator(f"[name={field}][aria-invalid]")).to_be_focused()
        expect(tab.get_by_text("could not be kept")).to_have_count(0)
        tab.locator(f"[name={field}]").fill("")
        with tab.expect_navigation():
            button(tab, name).click()
    kept = (
        Batch.objects.latest("pk").name,
        Release.objects.first().against,
        GradingRun.objects.get().file_name,
    )
    assert kept == ("chosen.jsonl",) * 3

    visit("/recipes/")
    choose(tab, b"[", "recipes.toml")
    button(tab, "Load").click()
    expect(tab.get_by_role("alert")).to_contain_text("not valid TOML")
    assert tab.get_by_label("Recipes file").input_value().endswith("recipes.toml")


def test_a_file_outlasts_a_server_that_is_away_or_refuses_it(tab, visit, monkeypatch):
    visit("/imports/")
    choose(tab, ROWS)
    tab.route("**/imports/", lambda route: route.abort(), times=1)
    button(tab, "Import").click()
    expect(tab.get_by_role("alert")).to_contain_text("did not get through")
    with monkeypatch.context() as broken:
        broken.setattr(UploadForm, "selection", None)
        button(tab, "Import").click()
        expect(tab.get_by_role("alert")).to_contain_text("Something broke on our side")
    with tab.expect_navigation():
        button(tab, "Import").click()
    assert Batch.objects.get().name == "chosen.jsonl"
