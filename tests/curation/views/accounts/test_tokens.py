import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from curation.actions.accounts.people import change_own_password, reset_password, set_active
from curation.actions.accounts.tokens import add_token, new_secret
from curation.models import Event, Token


def works(secret):
    return Client().get("/api/v1/rows", headers={"Authorization": f"Bearer {secret}"}).status_code == 200


def shown(response):
    return re.search(r'id="token">(\w+)<', response.text)[1]


def test_the_command_prints_a_token_and_nothing_else(command, annotator):
    printed = command("token", "annotator").stdout

    assert re.fullmatch(r"pb1_[0-9a-f]{48}\n", printed)
    assert works(printed.strip())
    assert Token.objects.get().used_at
    assert printed[4:20] not in repr([*Token.objects.values(), *Event.objects.values()])


@pytest.mark.parametrize(("name", "cause"), [("annotator", "is deactivated"), ("no\udcffbody", "no account")])
def test_the_command_prints_nothing_for_someone_who_cannot_log_in(command, admin, annotator, name, cause):
    set_active(admin, annotator, active=False)
    result = command("token", name)
    assert cause in result.error
    assert (result.stdout, Token.objects.count()) == ("", 0)


def test_a_token_is_shown_once_but_survives_a_double_click(as_annotator):
    form = {"name": "nightly", "form_id": "one"}
    first, second = (as_annotator.post("/tokens/", form) for _ in range(2))

    assert shown(first) == shown(second)
    assert "no-store" in first["Cache-Control"]
    assert works(shown(first))
    Token.objects.update(created_at=timezone.now() - timedelta(minutes=1))
    later = as_annotator.post("/tokens/", form, follow=True)
    assert "shown only once" in later.text
    assert shown(first) not in later.text
    assert Token.objects.count() == 1


def test_an_annotator_has_a_say_only_over_their_own(as_annotator, annotator, admin):
    other = add_token(None, admin, "the admin's secret plan", new_secret())
    secret = shown(as_annotator.post("/tokens/", {"name": "mine", "person": admin.pk}))
    own = Token.objects.get(user=annotator)

    assert "secret plan" not in as_annotator.get("/tokens/").text
    for token in (other, own):
        as_annotator.post("/tokens/revoke/", {"token": token.pk})

    assert list(Token.objects.all()) == [other]
    assert not works(secret)


def test_an_admin_makes_and_revokes_anyones_and_that_is_recorded(as_admin, annotator):
    as_admin.post("/tokens/", {"name": "bot", "person": annotator.pk})
    as_admin.post("/tokens/revoke/", {"token": annotator.tokens.get().pk})

    assert [(event.actor.username, event.text) for event in Event.objects.all()] == [
        ("admin", "Made the token “bot” for annotator."),
        ("admin", "Revoked the token “bot” of annotator."),
    ]


def test_reactivating_a_person_does_not_revive_their_tokens(admin, annotator):
    add_token(None, annotator, "old", secret := new_secret())
    for active in (False, True):
        set_active(admin, annotator, active=active)
        assert not works(secret)


def test_a_reset_revokes_tokens_and_a_change_of_ones_own_password_does_not(admin, annotator):
    add_token(None, annotator, "theirs", theirs := new_secret())
    add_token(None, admin, "another's", anothers := new_secret())

    change_own_password(annotator, "a long new password")
    assert works(theirs)
    reset_password(admin, annotator, "another long password")

    assert (works(theirs), works(anothers)) == (False, True)
    assert Event.objects.latest("pk").text == "Reset the password of annotator, and revoked their tokens."
