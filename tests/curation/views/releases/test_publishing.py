import json

import pytest
from playwright.sync_api import expect

from curation.exports.publication import Publication
from curation.jobs import work
from curation.models import QueueName, Release
from grading.release.folder import open_release
from tests.curation.actions.releases.rows import approved, files_of
from tests.curation.actions.releases.test_cautions import later_row
from tests.curation.views.forms.test_forms_in_a_browser import log_in
from tests.curation.views.releases.test_release_pages import unzipped

pytestmark = pytest.mark.django_db

CITATION = "@misc{bugs,\n  title = {Bügs}\n}"


def test_the_page_and_the_command_publish_the_same_files(as_admin, command, tmp_path):
    row, texts = approved(), {"description": "Real bugs.", "canary": "canary 7f3a"}
    given = texts | {"publish_gold": "on", "citation": CITATION.replace("\n", "\r\n")}
    url = as_admin.post("/releases/", given).url
    work(QueueName.QUICK)
    flags = [f"--{name}={text}" for name, text in texts.items()]
    done = command("export", tmp_path / "v1", "--publish-gold", "--citation", f"\ufeff{CITATION}\n", *flags)

    public = unzipped(as_admin.get(url + "public.zip"))
    assert public == files_of(tmp_path / "v1")
    assert [each.id for each in open_release(tmp_path / "v1")] == [row.id]
    manifest = json.loads(public["manifest.json"])
    assert (set(manifest["public"]), manifest["private"]) == (set(public), [])
    assert manifest["canary"] == "canary 7f3a"
    assert "Keep these private" not in done.stderr and "Never publish" not in as_admin.get(url).text
    assert "takes no other flag" in command("export", tmp_path / "v2", "--again", 1, "--publish-gold").error


def test_trying_again_keeps_what_was_to_be_published(as_admin):
    failed = Release.objects.create(error="Full.", publication=Publication(True, citation=CITATION))
    form = as_admin.get(f"/releases/?again={failed.pk}").context["form"]
    assert form.is_valid() and form.publication() == failed.publication


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("description", "a" * 5001, "the limit is 5,000"),
        ("canary", "one\ntwo", "one line"),
        ("citation", "a\x1b[0m", "U+001B"),
    ],
    ids=["long", "lines", "control"],
)
def test_unfit_text_is_refused(as_admin, command, tmp_path, name, text, cause):
    approved()
    assert cause in as_admin.post("/releases/", {name: text}).text
    assert cause in command("export", tmp_path, f"--{name}", text).error
    assert not Release.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_the_form_counts_exposed_rows_once_it_has_loaded(tab, site, admin):
    approved()
    later_row()
    tab.goto(f"{site}/releases/")
    log_in(tab)
    preview = tab.locator("#preview")
    expect(preview).to_contain_text("another row shows the fix: 1")
    tab.get_by_text("Filters and cap").click()
    tab.get_by_label("No row whose fix another shows").check()
    expect(preview).to_contain_text("1 row would go in, and 1 stays out")
