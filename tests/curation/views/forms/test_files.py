"""Files on a form that comes back, where no script keeps them."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from curation.actions.releases.creation import export_to
from curation.models import Release
from curation.models.releases import Plan
from tests.curation.actions.releases.rows import approved
from tests.support.graded import predictions_file

LOST = "held.jsonl could not be kept"


@pytest.mark.parametrize("url", ["/imports/", "/recipes/", "/results/new/"])
def test_a_needed_file_is_asked_for_again(as_admin, url):
    first = as_admin.post(url, {"file": SimpleUploadedFile("held.jsonl", b"{"), "limit": "none"})
    second = as_admin.post(url, {"file_chosen": "held.jsonl"})
    assert [(reply.status_code, reply.text.count(LOST)) for reply in (first, second)] == [(400, 1)] * 2


@pytest.mark.parametrize("again", [True, False])
def test_a_release_never_drops_its_evaluation_set_unasked(as_admin, again):
    approved()
    reply = as_admin.post("/releases/", {"name": "a b", "against": SimpleUploadedFile("held.jsonl", b"{}")})
    assert LOST in reply.text
    assert 'name="against_chosen" value="held.jsonl"' in reply.text
    mended = {"name": "v1", "against_chosen": "held.jsonl"}
    assert LOST in as_admin.post("/releases/", mended).text
    assert not Release.objects.exists()

    choice = {"against": SimpleUploadedFile("held.jsonl", b"{}")} if again else {"against_dropped": "on"}
    as_admin.post("/releases/", mended | choice)
    assert Release.objects.get().against == ("held.jsonl" if again else "")


def test_trying_a_failed_release_again_starts_from_its_choices(as_admin):
    plan = Plan(("go", "python"), "real", repo=("a/b", "c/*"), read_only=True, limit_per_repo=3, seed=0)
    failed = Release.objects.create(name="v1", plan=plan, against="held.jsonl", error="No room.")
    link = f"/releases/?again={failed.pk}"
    assert link in as_admin.get(failed.get_absolute_url()).text
    page = as_admin.get(link)
    assert (page.status_code, page.context["filters"].plan()) == (200, plan)
    assert LOST in page.text
    assert 'value="v1"' in page.text
    assert as_admin.get("/releases/?again=x").status_code == 200


@pytest.mark.parametrize(
    ("model", "cause"), [("one", "different patches at line 1 and line 3"), ("three", "no predictions by")]
)
def test_naming_one_of_a_files_two_models_gives_the_real_error(as_admin, tmp_path, model, cause):
    row, release = approved(), export_to(None, tmp_path / "release")
    answers = [("one", "a"), ("two", "b"), ("one", "c")]
    content = b"".join(predictions_file({row.pk: answer}, name).read() for name, answer in answers)
    fields = {"file": SimpleUploadedFile("two.jsonl", content), "release": release.pk, "model_name": model}
    assert cause in as_admin.post("/results/new/", fields).text
