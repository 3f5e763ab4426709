"""People. An admin is a superuser, and everyone else is an annotator."""

import secrets

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils import timezone

from curation.actions.accounts.lockouts import forget_failures
from curation.actions.history import record
from curation.errors import Refused
from curation.models import Event, Row, Token

FIRST_ADMIN = "admin"


@transaction.atomic
def create_first_admin() -> str | None:
    """Returns the generated password, or None if there was no need for one."""
    if User.objects.filter(is_superuser=True).exists() or User.objects.filter(username=FIRST_ADMIN).exists():
        return None
    password = new_password()
    User.objects.create_superuser(FIRST_ADMIN, password=password)
    return password


@transaction.atomic
def add_person(actor: User, username: str, password: str, *, admin: bool) -> None:
    if taken := User.objects.filter(username__iexact=username).first():
        hint = "Choose another name." if taken.is_active else "You can reactivate it."
        raise Refused(f"There is already an account named {taken}. {hint}")
    person = User.objects.create_user(username, password=password, is_superuser=admin)
    forget_failures(person)
    record(None, actor, Event.Kind.PEOPLE, f"Added {person} as {role_of(person)}.")


@transaction.atomic
def set_role(actor: User, person: User, *, admin: bool) -> None:
    person.refresh_from_db()
    if person.is_superuser == admin:
        return
    _keep_an_admin(person)
    person.is_superuser = admin
    person.save(update_fields=["is_superuser"])
    record(None, actor, Event.Kind.PEOPLE, f"Made {person} {role_of(person)}.")


@transaction.atomic
def set_active(actor: User, person: User, *, active: bool) -> None:
    """Accounts are never deleted, because decisions and history name them."""
    person.refresh_from_db()
    if person.is_active == active:
        return
    if not active:
        _keep_an_admin(person)
        _end_sessions(person)
        Token.objects.filter(user=person).delete()
        Row.objects.filter(claimed_by=person).update(claimed_by=None, claimed_until=None)
    else:
        # Attempts to log in meanwhile counted as failures.
        forget_failures(person)
    person.is_active = active
    person.save(update_fields=["is_active"])
    record(None, actor, Event.Kind.PEOPLE, f"{'Reactivated' if active else 'Deactivated'} {person}.")


@transaction.atomic
def reset_password(actor: User, person: User, password: str) -> None:
    """Django ends the sessions that the old password began. Any of them could have made a token."""
    if person == actor:
        raise Refused("A reset would log you out. Change your own password on the Password page.")
    _set_password(person, password)
    forget_failures(person)
    revoked, _ = Token.objects.filter(user=person).delete()
    also = ", and revoked their tokens" if revoked else ""
    record(None, actor, Event.Kind.PEOPLE, f"Reset the password of {person}{also}.")


@transaction.atomic
def unlock(actor: User, person: User) -> None:
    forget_failures(person)
    record(None, actor, Event.Kind.PEOPLE, f"Unlocked {person}.")


@transaction.atomic
def change_own_password(actor: User, password: str) -> None:
    _set_password(actor, password)
    record(None, actor, Event.Kind.PEOPLE, f"{actor} changed their password.")


def role_of(person: User) -> str:
    return "an admin" if person.is_superuser else "an annotator"


def new_password(secret: str | None = None) -> str:
    """From a secret in hexadecimal, if the same password must be had again."""
    return (secret or secrets.token_hex())[:16]


def _set_password(person: User, password: str) -> None:
    person.set_password(password)
    person.save(update_fields=["password"])


def _keep_an_admin(person: User) -> None:
    others = User.objects.filter(is_superuser=True, is_active=True).exclude(pk=person.pk)
    if person.is_superuser and not any(other.has_usable_password() for other in others):
        raise Refused(f"{person} is the only admin who can log in. Make someone else an admin first.")


def _end_sessions(person: User) -> None:
    """Django only ignores an inactive account's sessions, so reactivating it would revive them."""
    for session in Session.objects.filter(expire_date__gt=timezone.now()):
        if session.get_decoded().get(SESSION_KEY) == str(person.pk):
            session.delete()
