"""Tokens for the API. Only their digests are stored."""

import hashlib
import secrets
from contextlib import suppress
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import DatabaseError, transaction
from django.utils import timezone

from curation.actions.history import record
from curation.errors import Refused
from curation.models import Event, Token

# It names the format's version, and lets a scanner find a token that was committed by mistake.
PREFIX = "pb1_"
# Use is noted no more often, so that reading does not wait for a turn to write.
USE_NOTED_EVERY = timedelta(hours=1)


def new_secret(seed: str | None = None) -> str:
    """From a seed in hexadecimal, if the same token must be had again."""
    return PREFIX + (seed or secrets.token_hex())[:48]


@transaction.atomic
def add_token(actor: User | None, person: User, name: str, secret: str) -> Token:
    person.refresh_from_db()
    if not person.is_active:
        raise Refused(f"{person} is deactivated, so a token would not work. Reactivate them first.")
    token = Token.objects.create(user=person, name=name, digest=_digest(secret))
    record(None, actor, Event.Kind.PEOPLE, f"Made the token “{token}” for {person}.")
    return token


@transaction.atomic
def revoke_token(actor: User, token: Token) -> str:
    sentence = f"Revoked the token “{token}” of {token.user}."
    if Token.objects.filter(pk=token.pk).delete()[0]:
        record(None, actor, Event.Kind.PEOPLE, sentence)
    return sentence


def find_token(secret: str) -> Token | None:
    return Token.objects.select_related("user").filter(digest=_digest(secret), user__is_active=True).first()


def note_use(token: Token) -> None:
    now = timezone.now()
    if token.used_at is None or token.used_at < now - USE_NOTED_EVERY:
        # A full disk must not stop a script that only reads.
        with suppress(DatabaseError):
            Token.objects.filter(pk=token.pk).update(used_at=now)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
