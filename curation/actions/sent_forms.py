"""Of the requests that carry one form with the same values, the first acts and the others get its result."""

import socket
import time
from datetime import timedelta

import psutil
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from curation.errors import Refused
from curation.models import SentForm

KEPT = timedelta(days=1)
# Whether another host's server lives cannot be seen, so it is given this long.
LONGEST_REQUEST = timedelta(minutes=10)
PATIENCE_SECONDS = 50
PAUSE_SECONDS = 0.05


def claim_or_await(user: User, id_digest: str, values_digest: str) -> SentForm:
    """An unfinished record is the caller's, to finish or delete. A finished one holds the first result."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        sent, first = _claim(user, id_digest, values_digest)
        if first:
            return sent
        if finished := _await(sent, deadline):
            return finished


@transaction.atomic
def finish(sent: SentForm, location: str, messages: list[tuple[int, str]]) -> None:
    # Going back to earlier values, after others were sent, is a new wish.
    SentForm.objects.filter(user=sent.user_id, id_digest=sent.id_digest, finished_at__isnull=False).delete()
    SentForm.objects.filter(pk=sent.pk).update(
        finished_at=timezone.now(), location=location, messages=messages
    )


@transaction.atomic
def _claim(user: User, id_digest: str, values_digest: str) -> tuple[SentForm, bool]:
    SentForm.objects.filter(created_at__lt=timezone.now() - KEPT).delete()
    process = psutil.Process()
    server = {"host": socket.gethostname(), "pid": process.pid, "process_started": process.create_time()}
    return SentForm.objects.get_or_create(server, user=user, id_digest=id_digest, values_digest=values_digest)


def _await(sent: SentForm, deadline: float) -> SentForm | None:
    """None if the first request came to nothing, so that the next may try."""
    record = SentForm.objects.filter(pk=sent.pk)
    while (latest := record.first()) and not latest.finished_at:
        # It may have died before or after the change, so only the person can tell whether to repeat it.
        if _is_abandoned(latest) and record.filter(finished_at=None).delete()[0]:
            raise Refused(
                "The server stopped while it handled this form. "
                "Check whether it took effect, and send it again if it did not."
            )
        if time.monotonic() > deadline:
            raise Refused("The server is still at work on this form. Look again in a minute.")
        time.sleep(PAUSE_SECONDS)
    return latest


def _is_abandoned(sent: SentForm) -> bool:
    if sent.created_at < timezone.now() - LONGEST_REQUEST:
        return True
    if sent.host != socket.gethostname():
        return False
    try:
        process = psutil.Process(sent.pid)
        return process.create_time() != sent.process_started or process.status() == psutil.STATUS_ZOMBIE
    except psutil.Error:
        return True
