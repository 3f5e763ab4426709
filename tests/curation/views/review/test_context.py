import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from curation import jobs
from curation.actions.jobs.recovery import hand_back
from curation.actions.releases.creation import export_to
from curation.actions.review.decisions import rule_on_row
from curation.actions.revisions import catalogues
from curation.actions.revisions.issue import edit_issue
from curation.actions.verification.job import _pass_row
from curation.models import Catalogue, CatalogueFile, Choice, Job, JobKind, Measurement, QueueName, State
from curation.queue.claims import claim_next
from curation.queue.controls import enqueue
from curation.slicing.adjustments import lines_used
from curation.slicing.context import Context, ContextFile
from grading.core.config import Config
from tests.support.builders import CONTEXT, ORIGINALS, VERIFICATION, diff, make_row
from tests.support.repos import Repo

TAX = "def tax(total):\n    return total * 0.2\n"
LONG = "".join(f"def step_{n}(x):\n" + "    x += 1\n" * 20 + "    return x\n\n\n" for n in range(20))
METHOD = "    def {}(self):\n" + "        os.sync()\n" * 5 + "\n"
FILES = ORIGINALS | {
    "tax.py": TAX,
    "shop/long.py": LONG + "def coupon(x):\n" + "    x -= 1\n" * 20 + LONG.replace("step", "stage"),
    "shop/app.py": "import os\n\n\nclass App:\n" + "".join(METHOD.format(n) for n in ("run", "register")),
    "tests/test_tax.py": "def test_tax():\n    pass\n",
    "logo.png": b"\x89PNG\0",
    "empty.py": "",
}


def filled(lines):
    """A context of so many lines."""
    count = lines - lines_used(CONTEXT.files)
    filler = ContextFile("filler.py", "x = 1\n" * count, ((1, count),), count, "calls checkout()")
    return Context((*CONTEXT.files, filler))


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    base = tmp_path_factory.mktemp("context")
    commit = Repo(base, "acme/prices").commit(FILES)
    return replace(Config.from_environment(), home=base / "home", git_base=str(base)), commit


@pytest.fixture
def row(db, settings, repository):
    settings.HARNESS, commit = repository
    return make_row(verification=replace(VERIFICATION, base_commit=commit), context=filled(600))


@pytest.fixture
def holder(client, annotator):
    client.force_login(annotator)
    return client


def change(client, row, **fields):
    reply = client.post(f"/rows/{row.id}/context/change/", {"revision": row.revision_number, **fields})
    row.refresh_from_db()
    return reply.json()


def work(row):
    jobs._attempt(claim_next(QueueName.FETCH))
    row.refresh_from_db()


def seen(client, row):
    files = client.get(f"/rows/{row.id}/model/?json").json()["context_files"]
    return {file["path"]: file["content"] for file in files}


def find(client, row, query, **more):
    return client.get(f"/rows/{row.id}/context/search/", {"q": query, **more})


def read_code(client, row):
    find(client, row, "")
    work(row)


def test_the_code_is_read_once_by_a_worker_and_the_wait_is_explained(holder, row):
    assert "No worker is alive" in find(holder, row, "tax").text
    assert "A worker has yet to read" in change(holder, row, path="tax.py")["error"]
    claim_next(QueueName.FETCH)
    assert "A worker is reading" in find(holder, row, "tax").text
    hand_back("")
    work(row)
    found = find(holder, row, "tax").context["offers"]
    assert [(each.path, each.span.name) for each in found] == [("tax.py", "tax"), ("tax.py", "tax.py")]
    assert not Job.objects.unfinished().exists() and not row.additions.exists()
    assert "“&lt;b&gt;”" in find(holder, row, "<b>").text


def test_a_missing_repository_is_named_and_can_be_tried_again(holder, row):
    task = row.submission.task
    row.submission.task = replace(task, repo="acme/gone")
    row.submission.save()
    read_code(holder, row)
    assert "acme/gone" in find(holder, row, "tax").text
    row.submission.task = task
    row.submission.save()
    assert "data-awaited" in find(holder, row, "tax", retry="on").text
    work(row)
    assert "Add tax" in find(holder, row, "tax").text


def test_catalogues_share_their_files_and_the_oldest_is_forgotten(holder, row, monkeypatch):
    monkeypatch.setattr(catalogues, "MOST_CATALOGUES", 1)
    read_code(holder, row)
    stored = CatalogueFile.objects.count()
    other = make_row(verification=row.measurement.verification, context=filled(600))
    other.submission.task = replace(other.submission.task, bug_patch=diff("tax.py", TAX, f"# Bug\n{TAX}"))
    other.submission.save()
    read_code(holder, other)
    assert (Catalogue.objects.get().row, CatalogueFile.objects.count()) == (other, stored)
    change(holder, other, path="tax.py")
    assert seen(holder, other)["tax.py"] == f"# Bug\n{TAX}"
    read_code(holder, row)
    change(holder, row, path="tax.py")
    assert seen(holder, row)["tax.py"] == TAX


def test_a_large_repository_keeps_the_files_nearest_to_the_fix(holder, row, monkeypatch):
    monkeypatch.setattr(catalogues, "MOST_CHARACTERS", 1)
    monkeypatch.setattr(catalogues, "FILES_AT_ONCE", 3)
    read_code(holder, row)
    page = find(holder, row, ".py")
    assert {each.path for each in page.context["offers"]} == {"prices.py", "tax.py"}
    assert "furthest from the fix cannot be searched" in page.text


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"path": "tests/test_tax.py"}, "Tests are left out"),
        ({"path": "logo.png"}, "logo.png is not among"),
        ({"path": "prices.py"}, "has prices.py already"),
        ({"path": "prices.py", "drop": "on"}, "The fix edits prices.py"),
        ({"path": "prices.py", "drop": "on", "first": 1, "last": 9}, "The fix edits"),
        ({"path": "filler.py", "drop": "on"}, "would leave 9 lines"),
        ({"path": "tax.py", "drop": "on"}, "not in the context"),
        ({"path": "tax.py", "first": 7, "last": 9}, "no code in lines 7 to 9"),
        ({"path": "tax.py", "first": 2}, "Give both"),
        ({"path": "shop/long.py"}, "Lines needed: 981. Lines free: 900 of 1,500"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(holder, row, fields, cause):
    read_code(holder, row)
    assert cause in change(holder, row, **fields)["error"]
    assert row.revisions.count() == 1


def test_an_annotators_change_outlives_an_edit_and_a_new_run(holder, admin, row, tmp_path):
    read_code(holder, row)
    change(holder, row, path="./tax.py")
    assert row.events.last().text.startswith("Added tax.py to the context (2 lines).")
    edit_issue(admin, row.pk, "Other words", revision_seen=row.revision_number)
    row.refresh_from_db()
    Measurement.objects.update(context=filled(700))
    _pass_row(row, Measurement.objects.get())
    assert row.events.filter(text__startswith="Kept the context").exists()
    rule_on_row(admin, row.pk, Choice.ACCEPT)
    assert "only an admin" in change(holder, row, path="tax.py", drop="on")["error"]
    export_to(admin, tmp_path / "out")
    task, provenance = (
        json.loads((tmp_path / f"out/{n}.jsonl").read_text()) for n in ("tasks", "provenance")
    )
    assert task["context_files"][-1] == {"path": "tax.py", "content": TAX}
    assert provenance["slice"]["files"][-1]["ranges"] == [[1, 2]]


def test_a_decided_row_is_asked_about_and_gets_its_decision_back(as_admin, admin, row):
    rule_on_row(admin, row.pk, Choice.ACCEPT)
    read_code(as_admin, row)
    method = {"path": "shop/app.py", "first": 12, "last": 18}
    assert change(as_admin, row, **method)["reopens"]
    change(as_admin, row, **method, reopen="on")
    assert row.state == State.REVIEW and "Added App.register of shop/app.py" in row.events.last().text
    change(as_admin, row, **method, drop="on")
    assert (row.state, row.current_revision().context) == (State.APPROVED, None)


def test_additions_that_an_earlier_version_queued_are_finished(holder, admin, row):
    for path in ("tax.py", "<b>.py"):
        enqueue(JobKind.ADDITION, [row.additions.create(path=path, requested_by=admin, revision_number=1).pk])
        assert "A worker has yet to add" in holder.get(f"/rows/{row.id}/context/").text
        work(row)
    assert seen(holder, row)["tax.py"] == TAX
    assert "&lt;b&gt;.py is not among" in holder.get(f"/rows/{row.id}/context/").text


def test_finding_previewing_adding_dropping_and_opening_a_gap(site, tab, annotator, row):
    Measurement.objects.update(context=filled(1470))
    tab.goto(f"{site}{row.get_absolute_url()}")
    tab.fill("[name=username]", annotator.username)
    tab.fill("[name=password]", f"{annotator.username}-password")
    tab.keyboard.press("Enter")
    tab.wait_for_selector("main[data-ready]")
    window, found = tab.locator(".window"), tab.locator("[data-found]")

    tab.keyboard.press("3")
    tab.keyboard.press("Tab")
    tab.keyboard.type("register")
    expect(found).to_contain_text("No worker is alive")
    work(row)
    expect(found).to_contain_text("App.register")
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    expect(found).to_contain_text("takes 12 lines with its headers and imports, and 30 are free")
    expect(found).to_contain_text("def register(self):")
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    expect(window).to_contain_text("1,482 lines")
    expect(found.get_by_label("Drop App.register")).to_be_focused()
    expect(found.locator(".code")).to_be_visible()

    file = tab.get_by_role("region", name="shop/app.py")
    tab.locator("[data-place='file shop/app.py'] > summary").press("Enter")
    file.get_by_text("omitted").press("Enter")
    file.get_by_label("Add all of App.run").press("Enter")
    expect(window).to_contain_text("1,488 lines")
    expect(file.locator(".gap")).to_have_count(0)
    expect(file).to_contain_text("def run(self):")

    tab.get_by_role("searchbox").fill("coupon")
    found.get_by_label("Add coupon").press("Enter")
    expect(tab.locator("[data-context-refusal]")).to_contain_text("Lines needed: 23. Lines free: 12")
    tab.locator(".room").get_by_label("Drop App.run").press("Enter")
    expect(window).to_contain_text("1,482 lines")
    expect(tab.locator(".room > summary")).to_be_focused()
    tab.locator(".room").get_by_label("Drop App.register").press("Enter")
    expect(window).to_contain_text("1,470 lines")
    expect(window).not_to_contain_text("Changed")
    found.get_by_label("Add coupon").press("Enter")
    expect(found.get_by_label("Drop coupon")).to_be_focused()
    tab.keyboard.press("u")
    expect(window).to_contain_text("1,470 lines")
