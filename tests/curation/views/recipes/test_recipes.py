from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from curation.models import Event, Recipe, Row, State, TriedRecipe
from grading.core.recipes import Attempt
from tests.curation.recipes.test_file import CHANGES, FILE
from tests.support.builders import make_row

SIX = {"add": {"requirements": ["six"]}}
FORM = {"repo": "acme/prices", "language": "python", "changes": '[add]\r\nrequirements = ["six"]'}


def blocked_row(day=date(2020, 6, 1), state=State.BLOCKED, **fields):
    row = make_row(state, **fields)
    attempt = Attempt(day, {"requirements": ["<b>tried</b>"], "project": None}, {"extras": ["dev"]})
    TriedRecipe.objects.create(job=row.jobs.get(), day=day, attempt=attempt)
    return row


def pending():
    return list(Row.objects.filter(state=State.PENDING))


def test_from_a_blocked_group_to_a_new_run_of_one_row(as_admin, admin):
    other, row = blocked_row(), blocked_row()
    link = f"/rows/{row.id}/recipe/"
    log = as_admin.get(f"/rows/{row.id}/runs/{row.jobs.get().id}/").text
    assert link in as_admin.get("/blocked/").text
    assert (link in log, "&lt;b&gt;tried" in log) == (True, True)
    editor = as_admin.get(link, follow=True).text
    assert all(text in editor for text in ("&lt;b&gt;tried", "&quot;dev&quot;", "retry 2 blocked rows"))

    reply = as_admin.post("/recipes/new/", FORM | {"then": "try", "row": row.id})
    assert (reply.url, pending()) == (f"/rows/{row.id}/runs/{row.jobs.last().id}/", [row])
    recipe = Recipe.objects.get()
    assert (recipe.changes, recipe.author, recipe.learned) == (SIX, admin, False)
    assert as_admin.get(f"/rows/{other.id}/recipe/").url.startswith(recipe.get_absolute_url())


def test_the_group_is_the_blocked_rows_that_the_recipe_covers(as_admin):
    covered = [blocked_row(), make_row(State.BLOCKED)]
    blocked_row(date(2021, 1, 1))
    blocked_row(repo="acme/other")
    blocked_row(language="go")
    blocked_row(state=State.DROPPED)
    as_admin.post("/recipes/new/", FORM | {"then": "retry", "last_day": "2020-12-31"})
    assert pending() == covered


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"changes": "# mine\nextras = [dev]"}, "line 2"),
        ({"changes": "# mine\nextra = []"}, "Did you mean extras"),
        ({"first_day": "2021-01-01", "last_day": "2020-01-01"}, "before the first day"),
        ({"first_day": "2020-01-01", "last_day": "2020-12-31"}, "already a recipe"),
        ({"then": "try", "first_day": "2021-01-01"}, "not among those"),
        ({"then": "retry", "repo": "acme/prcies"}, "No row is from acme/prcies. Did you mean acme/prices?"),
        ({"then": "retry", "first_day": "2021-01-01"}, "No blocked row is among"),
        ({"changes": '# mine\nrunner = "nose"'}, "runner must be one of "),
        ({"changes": '# mine\ntool = "make"', "language": "java"}, "one of ant, gradle, maven, not"),
        ({"changes": '# mine\nlayout = "flat"', "language": "go"}, "layout must be one of "),
        ({"then": "try"}, "would use the recipe for"),
    ],
)
def test_a_refusal_names_the_cause_and_keeps_what_was_typed(as_admin, fields, cause):
    days = {"first_day": date(2020, 1, 1), "last_day": date(2020, 12, 31)}
    Recipe.objects.create(repo="acme/prices", language="python", **days)
    reply = as_admin.post("/recipes/new/", FORM | {"changes": "# mine", "row": blocked_row().id} | fields)
    assert (reply.status_code, cause in reply.text, "# mine" in reply.text) == (400, True, True)
    assert (Recipe.objects.count(), pending()) == (1, [])


def test_a_stale_tab_is_warned_once(as_admin):
    url = as_admin.post("/recipes/new/", FORM).url
    opened = FORM | {"seen": Recipe.objects.get().stamp}
    as_admin.post(url, opened | {"changes": 'extras = ["theirs"]'})
    reply = as_admin.post(url, opened)
    assert "Somebody changed" in reply.text
    assert Recipe.objects.get().changes == {"extras": ["theirs"]}
    as_admin.post(url, opened | {"seen": reply.context["form"]["seen"].value()})
    assert Recipe.objects.get().changes == SIX


def test_a_learned_recipe_is_adopted_and_deleted_on_the_record(as_admin, admin):
    url = Recipe.objects.create(repo="acme/prices", language="python", learned=True).get_absolute_url()
    as_admin.post(url, FORM)
    assert not Recipe.objects.get().learned
    assert f'href="{url}delete/"' in as_admin.get(url).text
    assert "Keep it" in as_admin.get(url + "delete/").text
    as_admin.post(url + "delete/")
    assert not Recipe.objects.exists()
    events = [(event.actor, event.text.split()[0]) for event in Event.objects.all()]
    assert events == [(admin, "Saved"), (admin, "Deleted")]
    assert as_admin.get("/recipes/history/").text.count("&quot;six&quot;") == 2


def test_a_file_is_loaded_and_downloaded(as_admin):
    def load(content):
        return as_admin.post("/recipes/", {"file": SimpleUploadedFile("r.toml", content)}, follow=True).text

    assert "Line 2 is not UTF-8" in load(b"\xef\xbb\xbf\n\xe9")
    assert "1 new" in load(FILE.encode())
    assert "1 unchanged" in load(as_admin.get("/recipes/recipes.toml").content)
    assert Recipe.objects.get().changes == CHANGES
