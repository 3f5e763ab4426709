"""What holds for every call: tokens, roles, and the shape of errors."""

import errno
import re
import subprocess
import sys
from pathlib import Path

import pytest
from django.contrib.auth.models import User

from curation.models import Decision, Job, SentForm
from grading.core.limits import ISSUE, UPLOAD
from tests.support.builders import make_row
from tests.support.graded import json_file

MANUAL = Path(__file__).resolve().parents[4] / "docs/reference/api.md"


def error_of(response, status):
    assert (response.status_code, response["Content-Type"]) == (status, "application/json"), response.text
    assert response.json().keys() == {"error", "fields"}
    return response.json()["error"]


@pytest.fixture
def calls(client):
    paths = client.get("/api/v1/openapi.json").json()["paths"]
    return [(method.upper(), path) for path, methods in paths.items() for method in methods]


def send(client, method, path, **options):
    return client.generic(method, re.sub(r"\{\w+\}", "1", path), **options)


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer pb1_wrong", "Bearer é\0", "Basic YWRtaW46eA=="])
def test_every_call_needs_a_token_even_from_a_browser_that_is_logged_in(as_admin, calls, header):
    for call in calls:
        response = send(as_admin, *call, headers={"Authorization": header})
        assert "token" in error_of(response, 401)
        assert response["WWW-Authenticate"].startswith("Bearer")


def test_the_manual_lists_every_call_and_who_may_make_it(reader, calls):
    listed = re.findall(r"^\| `(GET|POST) (\S+)` \| (\w+)", MANUAL.read_text(), re.MULTILINE)

    who = {call: "admins" if send(reader.client, *call).status_code == 403 else "anyone" for call in calls}

    assert {(method, f"/api/v1/{path}"): role for method, path, role in listed} == who
    assert all(role == "admins" for (_, path), role in who.items() if not path.startswith("/api/v1/rows"))


def test_a_token_has_its_owners_role_of_the_moment_whatever_the_cookie(reader, annotator, admin):
    reader.client.force_login(admin)
    assert "Only admins" in error_of(reader.get("imports"), 403)
    User.objects.filter(pk=annotator.pk).update(is_superuser=True)
    assert reader.get("imports").status_code == 200
    User.objects.filter(pk=annotator.pk).update(is_active=False)
    assert reader.get("rows").status_code == 401


def test_a_reply_sets_no_cookie_is_not_cached_and_needs_no_particular_slash(lead):
    row = make_row()
    for path in ("rows", "rows/", f"rows/{row.id}", f"rows/{row.id}/"):
        response = lead.get(path)
        assert (response.status_code, response["Cache-Control"], response.cookies) == (200, "no-store", {})


def test_what_the_pages_would_redirect_is_an_error(lead):
    assert "no such address" in error_of(lead.get("nothing"), 404)
    assert "no such address" in error_of(lead.client.get("/api/v2/rows"), 404)
    assert "/rows/gone" in error_of(lead.get("rows/gone"), 404)
    assert error_of(lead.get(f"imports/{10**30}"), 404)
    response = lead.get("rows/gone/edits")
    assert (error_of(response, 405), response["Allow"]) == ("This address takes only POST.", "POST")
    assert "PATCHBENCH_URL" in error_of(lead.client.get("/api/v1/rows", headers={"Host": "other.test"}), 400)


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ("stat=review", "stat"),
        ("page=2", "page"),
        ("state=done", "state"),
        ("state=", "state"),
        ("leak=leak&leak=clean", "leak"),
        ("sort=colour", "sort"),
        ("q=%00", "q"),
        (f"batch={10**30}", "batch"),
        ("reviewer=99", "reviewer"),
        ("reviewer=", "reviewer"),
        ("repo=", "repo"),
        ("limit=1001", "limit"),
        ("after=1", "after"),
    ],
)
def test_a_bad_filter_is_refused_by_name(lead, query, field):
    response = lead.client.get(f"/api/v1/rows?{query}")
    assert error_of(response, 400).startswith(f"{field}: ")
    assert list(response.json()["fields"]) == [field]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", "must be a JSON object"),
        ("[]", "must be a JSON object"),
        ("{", "not JSON"),
        (b"\xff", "not JSON"),
        pytest.param("[" * 100_000, "not JSON", id="deep"),
        ('{"choice": "accept"}', "revision: Field required."),
        ('{"choice": "accept", "revision": true}', "revision: "),
        ('{"choice": "accept", "revision": 1, "notes": ""}', "notes: There is no such field."),
        ('{"choice": "accept", "revision": 1, "note": "\\u0000"}', "note: It holds a NUL"),
        ('{"choice": "accept", "revision": 1, "note": "\\ud800"}', "note: It holds a NUL or a lone"),
        ('{"choice": "accept", "revision": 1, "\\ud800": 1}', "unicode"),
        ('{"choice": "accept", "revision": 1, "cause": "leak"}', "cause: Only a rejection"),
    ],
)
def test_a_bad_body_is_refused_with_its_cause(lead, body, cause):
    response = lead.client.post(f"/api/v1/rows/{make_row().id}/decisions", body, "application/json")
    assert cause in error_of(response, 400)
    assert not Decision.objects.exists()


def test_fields_are_refused_where_they_would_be_ignored(lead):
    row = make_row()
    assert "not in the address" in error_of(
        lead.post(f"rows/{row.id}/decisions?ruling=1", choice="accept", revision=1), 400
    )
    assert "takes none" in error_of(lead.get(f"rows/{row.id}", state="review"), 400)
    assert "form_id: " in error_of(lead.upload("imports", file=json_file({}), form_id="1"), 400)
    assert "origin: " in error_of(lead.upload("imports", file=json_file({}), origin=json_file({})), 400)
    assert not SentForm.objects.exists()
    assert not Job.objects.unfinished().exists()


def test_too_much_is_refused_by_its_stated_length(lead):
    edits = f"rows/{make_row().id}/edits"

    def stating(path, length, **more):
        return lead.client.generic("POST", f"/api/v1/{path}", "{}", CONTENT_LENGTH=str(length), **more)

    assert "upload limit" in error_of(stating("imports", UPLOAD.most + 1), 413)
    assert "20 MB" in error_of(stating(edits, 21 * ISSUE.most), 413)
    assert "Content-Length" in error_of(stating(edits, "", HTTP_TRANSFER_ENCODING="chunked"), 411)
    assert "at most" in error_of(lead.post(edits, revision=1, issue_text="x" * (ISSUE.most + 1)), 400)
    assert len(lead.post(edits, **{f"name{n}": 1 for n in range(1000)}).json()["fields"]) == 20


@pytest.mark.parametrize(("number", "status"), [(errno.ENOSPC, 507), (errno.EIO, 500)])
def test_a_failure_of_ours_is_told_in_the_same_shape_and_changes_nothing(lead, monkeypatch, number, status):
    def fail(*_):
        raise OSError(number, "a private detail")

    monkeypatch.setattr("curation.actions.review.decisions.record", fail)
    response = lead.post(f"rows/{make_row().id}/decisions", choice="accept", revision=1)

    assert "private" not in error_of(response, status)
    assert not Decision.objects.exists()


def test_only_a_request_to_the_api_loads_django_ninja():
    code = (
        "import sys, django.urls, patchbench_site.wsgi; django.urls.reverse('rows');"
        "print('curation.views.api.entrance' in sys.modules, 'ninja' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True False\n"
