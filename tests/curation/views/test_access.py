import re

import pytest
from django.urls import reverse

from curation.actions.releases.creation import export_to
from curation.models import Job, Licence, Recipe, Release, State
from curation.views.urls import urlpatterns
from tests.curation.views.access import EXPECTED
from tests.support.builders import make_row
from tests.support.graded import make_run


@pytest.fixture
def urls(db, tmp_path, django_user_model):
    row = make_row(State.APPROVED)
    values = {
        "row_id": row.id,
        "suggestion_id": 1,
        "job_id": row.jobs.get().id,
        "batch_id": row.batch_id,
        "release_id": export_to(None, tmp_path / "release").id,
        "user_id": django_user_model.objects.create_user("colleague").id,
        "licence_id": Licence.objects.create(repo=row.repo).id,
        "recipe_id": Recipe.objects.create(repo=row.repo, language=row.language).id,
        "name": "gold.jsonl",
    }
    run = make_run(Release.objects.get(pk=values["release_id"]), ["resolved"])
    values |= {"grading_run_id": run.pk, "prediction_id": run.predictions.get().pk}
    return {
        each.name: reverse(each.name, kwargs={key: values[key] for key in each.pattern.converters})
        for area in urlpatterns
        for each in area.url_patterns
    }


def test_a_visitor_is_sent_to_log_in_from_every_url(client, urls):
    for url in set(urls.values()) - {urls["login"]}:
        assert client.get(url).url.startswith("/login/"), url
        assert client.post(url).url.startswith("/login/"), url


@pytest.mark.parametrize(("role", "column"), [("annotator", 1), ("admin", 2)])
def test_every_url_answers_by_role(client, urls, request, role, column):
    statuses = {}
    for name, url in urls.items():
        client.force_login(request.getfixturevalue(role))
        statuses[name] = getattr(client, EXPECTED[name][0])(url).status_code
    assert statuses == {name: expected[column] for name, expected in EXPECTED.items()}


def test_an_annotator_cannot_post_to_the_admins_pages(as_annotator, urls):
    for name in ("imports", "releases", "settings", "recipes", "new_recipe", "recipe"):
        response = as_annotator.post(urls[name], {"first_clean": 0, "sample_percent": 0})
        assert response.status_code == 403
        assert "Only admins" in response.text
    assert Release.objects.count() == 1
    assert not Job.objects.unfinished().exists()


def test_pages_forbid_inline_code_and_use_none(as_admin, urls):
    for name in [name for name, (method, _, status) in EXPECTED.items() if (method, status) == ("get", 200)]:
        response = as_admin.get(urls[name])
        assert "default-src 'none'" in response["Content-Security-Policy"]
        assert "unsafe" not in response["Content-Security-Policy"]
        if not response.streaming:
            assert not re.search(r"<style|<script(?![^>]* src=)| (style|on\w+)=", response.text), name


def test_logging_out_ends_the_session(as_annotator):
    as_annotator.post("/logout/")
    assert as_annotator.get("/rows/").url == "/login/?next=/rows/"
