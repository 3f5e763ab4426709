import re

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from curation.actions.accounts import lockouts
from curation.models import Event, Row
from tests.support.builders import make_row


def change(client, person, what):
    return client.post(f"/people/{person.id}/", {"change": what}, follow=True)


def shown_password(response):
    assert "no-store" in response["Cache-Control"]
    return re.search(r'id="password">(\w+)<', response.text)[1]


def logged_in(username, password):
    client = Client()
    assert client.post("/login/", {"username": username, "password": password}).status_code == 302
    return client


def is_in(client):
    return client.get("/password/").status_code == 200


def history():
    return [f"{event.actor}: {event}" for event in Event.objects.filter(kind=Event.Kind.PEOPLE)]


@pytest.mark.parametrize(("role", "status"), [("annotator", 403), ("admin", 200)])
def test_an_added_person_logs_in_with_their_role(as_admin, role, status):
    password = shown_password(as_admin.post("/people/", {"username": "new", "role": role}))
    assert logged_in("new", password).get("/people/").status_code == status
    assert history() == [f"admin: Added new as an {role}."]


@pytest.mark.parametrize(("name", "cause"), [("ADMIN", "already an account"), ("<b>", "valid username")])
def test_a_bad_name_is_refused(as_admin, name, cause):
    response = as_admin.post("/people/", {"username": name, "role": "admin"})
    assert (response.status_code, User.objects.count()) == (400, 1)
    assert cause in response.text


def test_deactivating_ends_sessions_for_good_and_frees_claims(as_admin, admin, annotator):
    theirs = logged_in("annotator", "annotator-password")
    for person in (annotator, admin):
        make_row(claimed_by=person, claimed_until=timezone.now())

    change(as_admin, annotator, "deactivate")
    refused = Client().post("/login/", {"username": "annotator", "password": "annotator-password"})
    assert refused.context["form"].non_field_errors()
    assert [row.claimed_by for row in Row.objects.all()] == [None, admin]

    change(as_admin, annotator, "reactivate")
    assert not is_in(theirs)
    assert is_in(logged_in("annotator", "annotator-password"))
    assert history() == ["admin: Deactivated annotator.", "admin: Reactivated annotator."]


@pytest.mark.parametrize("what", ["annotator", "deactivate"])
def test_the_last_admin_who_can_log_in_stays(as_admin, admin, annotator, what):
    User.objects.create_superuser("left", password="password", is_active=False)
    User.objects.create_superuser("no-password")
    assert "only admin who can log in" in change(as_admin, admin, what).text
    assert history() == []

    change(as_admin, annotator, "admin")
    assert change(as_admin, admin, what).status_code == 200
    assert as_admin.get("/people/").status_code != 200


def test_a_reset_ends_the_old_password_and_its_sessions(as_admin, admin, annotator):
    theirs = logged_in("annotator", "annotator-password")
    password = shown_password(change(as_admin, annotator, "reset"))
    assert not is_in(theirs)
    assert is_in(logged_in("annotator", password))
    assert "would log you out" in change(as_admin, admin, "reset").text
    assert history() == ["admin: Reset the password of annotator."]


def test_an_annotator_changes_nobody(as_annotator, annotator):
    assert change(as_annotator, annotator, "admin").status_code == 403
    assert as_annotator.post("/people/", {"username": "new", "role": "admin"}).status_code == 403
    assert not User.objects.filter(is_superuser=True).exists()


def test_everyone_changes_their_own_password_and_stays_logged_in(as_annotator):
    def submit(old, new):
        fields = {"old_password": old, "new_password1": new, "new_password2": new}
        return as_annotator.post("/password/", fields).status_code

    elsewhere = logged_in("annotator", "annotator-password")
    assert submit("wrong", "a long new phrase") == submit("annotator-password", "short") == 400
    assert submit("annotator-password", "a long new phrase") == 302
    assert (is_in(as_annotator), is_in(elsewhere)) == (True, False)
    assert is_in(logged_in("annotator", "a long new phrase"))
    assert history() == ["annotator: annotator changed their password."]


def attempt(password, username="annotator"):
    return Client().post("/login/", {"username": username, "password": password})


def test_logging_out_frees_the_row(as_annotator, annotator, admin):
    for person in (annotator, admin):
        make_row(claimed_by=person, claimed_until=timezone.now())
    as_annotator.post("/logout/")
    assert [row.claimed_by for row in Row.objects.all()] == [None, admin]


@pytest.mark.parametrize("remedy", ["unlock", "reset"])
def test_a_lockout_is_shown_and_lifted(as_admin, annotator, remedy):
    for _ in range(lockouts.MOST_FOR_PAIR):
        assert as_admin.get("/people/").context["locked_out"] == []
        attempt("wrong", "Annotator")
    assert "admin can unlock" in attempt("annotator-password").text
    assert as_admin.get("/people/").text.count("Locked out") == 1

    reply = change(as_admin, annotator, remedy)
    assert "Locked out" not in as_admin.get("/people/").text
    assert is_in(logged_in("annotator", shown_password(reply) if remedy == "reset" else "annotator-password"))


def test_a_lockout_that_has_run_out_is_not_shown(as_admin, annotator, settings):
    for _ in range(lockouts.MOST_FOR_PAIR):
        attempt("wrong")
    AccessAttempt.objects.update(attempt_time=timezone.now() - settings.AXES_COOLOFF_TIME)
    assert "Locked out" not in as_admin.get("/people/").text


def test_a_locked_address_is_not_sent_to_an_admin(annotator, monkeypatch):
    monkeypatch.setattr(lockouts, "MOST_FOR_SOURCE", 1)
    attempt("wrong", "stranger")
    page = attempt("annotator-password").text
    assert ("from your address" in page, "unlock your account" in page) == (True, False)


def test_only_the_right_password_learns_of_a_deactivation(as_admin, annotator):
    change(as_admin, annotator, "deactivate")
    assert "has been deactivated" in attempt("annotator-password").text
    for _ in range(lockouts.MOST_FOR_PAIR):
        assert "deactivated" not in attempt("wrong").text
    assert "deactivated" not in attempt("annotator-password").text
    change(as_admin, annotator, "reactivate")
    assert is_in(logged_in("annotator", "annotator-password"))
