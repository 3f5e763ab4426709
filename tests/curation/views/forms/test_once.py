"""A form counts once. CI runs these on both databases."""

import gzip
import json
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.utils import timezone

from curation.actions import sent_forms
from curation.actions.backups.dump import back_up
from curation.models import Batch, Event, Recipe, SentForm
from curation.views.recipes import editor
from tests.curation.actions.test_races import together
from tests.curation.views.accounts.test_people import logged_in, shown_password
from tests.support.builders import swe_bench_row

ID = {"form_id": "0123456789abcdef" * 2}
RECIPE = ID | {"repo": "acme/prices", "language": "python", "changes": ""}
PERSON = ID | {"username": "new", "role": "annotator"}
# Logging in or out, or starting to review, may be repeated. A row's forms name the version they are about.
OWN_PROTECTION = {
    "review/start.html",
    "accounts/login.html",
    "partials/masthead.html",
    "review/context.html",
    "review/decision.html",
    "review/parts/editor.html",
}


def upload(client, number=1, **fields):
    file = SimpleUploadedFile("rows.jsonl", json.dumps(swe_bench_row(number)).encode())
    return client.post("/imports/", ID | {"file": file} | fields)


def said(reply):
    return [str(message) for message in reply.context["messages"]]


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


def test_every_form_that_posts_has_the_tokens():
    folder = settings.TEMPLATES[0]["DIRS"][0]

    def has_tokens(text):
        parts = re.findall(r'{% include "(.+?)"', text)
        return "{% form_tokens %}" in text or any(has_tokens((folder / part).read_text()) for part in parts)

    without = {
        str(path.relative_to(folder))
        for path in folder.rglob("*.html")
        for form in re.findall(r'<form[^>]*method="post".*?</form>', path.read_text(), re.DOTALL)
        if not has_tokens(form)
    }
    assert without - OWN_PROTECTION == set()
    assert "accounts/login.html" in without, "the search finds forms"


def test_a_repeat_gets_the_first_redirect_and_its_messages_once(as_admin, admin):
    first = as_admin.post("/recipes/new/", RECIPE)
    # One browser took the first reply's cookies, and one did not.
    for client in (as_admin, client_of(admin)):
        again = client.post("/recipes/new/", RECIPE, follow=True)
        assert again.redirect_chain == [(first.url, 302)]
        assert said(again) == [
            "Saved. Jobs that start from now on will use it.",
            "No row is from acme/prices.",
        ]
    assert Event.objects.count() == 1


def test_a_late_repeat_says_that_it_is_one_and_a_record_expires(as_admin):
    upload(as_admin)
    SentForm.objects.update(finished_at=timezone.now() - timedelta(minutes=1))
    assert "sent before" in as_admin.get(upload(as_admin).url).text
    SentForm.objects.update(created_at=timezone.now() - sent_forms.KEPT)
    upload(as_admin)
    assert (Batch.objects.count(), SentForm.objects.count()) == (2, 1)


@pytest.mark.parametrize("other", [{"dry_run": ""}, {"limit": 2}, {"number": 2}, {"form_id": "other"}])
def test_another_button_value_file_or_form_is_new(as_admin, other):
    assert upload(as_admin).url == upload(as_admin).url != upload(as_admin, **other).url
    assert Batch.objects.count() == 2


def test_going_back_to_earlier_values_is_new(as_admin, annotator):
    for change in ("admin", "annotator", "admin"):
        as_admin.post(f"/people/{annotator.pk}/", ID | {"change": change})
    assert Event.objects.count() == 3


def test_a_record_is_one_persons_and_needs_an_id(as_admin):
    upload(as_admin)
    upload(client_of(User.objects.create_superuser("other")))
    upload(as_admin, form_id="")
    upload(as_admin, form_id="")
    assert Batch.objects.count() == 4


def test_a_refused_form_may_be_sent_again(as_admin, admin):
    rival = Recipe.objects.create(repo="acme/prices", language="python")
    assert as_admin.post("/recipes/new/", RECIPE).status_code == 400
    rival.delete()
    assert as_admin.post("/recipes/new/", RECIPE).status_code == 302

    step_down = f"/people/{admin.pk}/", ID | {"change": "annotator"}
    assert "only admin" in as_admin.post(*step_down, follow=True).text
    User.objects.create_superuser("other", password="password")
    assert "now an annotator" in as_admin.post(*step_down, follow=True).text


def test_a_form_that_crashed_may_be_sent_again(as_admin, monkeypatch):
    as_admin.raise_request_exception = False
    with monkeypatch.context() as broken:
        broken.setattr(editor, "save_recipe", None)
        assert as_admin.post("/recipes/new/", RECIPE).status_code == 500
    assert as_admin.post("/recipes/new/", RECIPE).url == Recipe.objects.get().get_absolute_url()


@pytest.mark.parametrize("death", ["process gone", "number reused", "silent host"])
def test_after_a_server_died_the_person_is_asked_to_check_and_may_send_again(as_admin, death):
    with subprocess.Popen([sys.executable, "-c", ""]) as gone:
        pass
    left = {
        "process gone": {"pid": gone.pid},
        "number reused": {"process_started": 0},
        "silent host": {"host": "elsewhere", "created_at": timezone.now() - sent_forms.LONGEST_REQUEST},
    }
    upload(as_admin)
    SentForm.objects.update(finished_at=None, **left[death])
    assert "Check whether it took effect" in as_admin.get(upload(as_admin).url).text
    assert Batch.objects.count() == 1
    upload(as_admin)
    assert Batch.objects.count() == 2


def test_a_repeat_does_not_wait_for_ever(as_admin, monkeypatch):
    monkeypatch.setattr(sent_forms, "PATIENCE_SECONDS", 0)
    upload(as_admin)
    SentForm.objects.update(finished_at=None)
    assert "still at work" in as_admin.get(upload(as_admin).url).text
    assert Batch.objects.count() == 1


def test_requests_at_the_same_moment_act_once(transactional_db, admin):
    clients = [client_of(admin) for _ in range(4)]
    assert len(set(together(lambda client: upload(client).url, clients))) == Batch.objects.count() == 1
    [password] = set(together(lambda client: shown_password(client.post("/people/", PERSON)), clients))
    assert User.objects.get(username="new").check_password(password)


def test_a_second_request_waits_for_the_first(transactional_db, admin, monkeypatch):
    waiting, entered = threading.Event(), threading.Event()
    real_await, real_save = sent_forms._await, editor._save
    monkeypatch.setattr(sent_forms, "_await", lambda *given: waiting.set() or real_await(*given))
    monkeypatch.setattr(
        editor, "_save", lambda *given: entered.set() or (waiting.wait(30) and real_save(*given))
    )

    def send(client):
        try:
            return client.post("/recipes/new/", RECIPE).url
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(send, client_of(admin))
        assert entered.wait(30)
        second = pool.submit(send, client_of(admin))
        assert first.result() == second.result() == Recipe.objects.get().get_absolute_url()


def test_a_password_is_shown_again_until_it_is_replaced(as_admin, annotator):
    def reset(**fields):
        return as_admin.post(f"/people/{annotator.pk}/", ID | {"change": "reset"} | fields, follow=True)

    password = shown_password(reset())
    assert shown_password(reset()) == password
    logged_in("annotator", password)
    assert shown_password(reset(form_id="other")) != password
    late = reset().text
    assert ("has been replaced" in late, password in late, Event.objects.count()) == (True, False, 2)


def test_a_password_is_not_shown_again_to_one_who_is_no_longer_an_admin(as_admin):
    as_admin.post("/people/", PERSON)
    User.objects.update(is_superuser=False)
    assert as_admin.post("/people/", PERSON).status_code == 403


def test_neither_password_nor_id_is_stored_and_backups_have_no_records(transactional_db, as_admin, tmp_path):
    password = shown_password(as_admin.post("/people/", PERSON))
    stored = str(SentForm.objects.values().get())
    back_up(tmp_path / "backup")
    backup = gzip.decompress((tmp_path / "backup").read_bytes()).decode()
    assert [text for text in (password, ID["form_id"], "curation_sentform") if text in stored + backup] == []
