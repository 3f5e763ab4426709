"""Makes each form with `{% form_tokens %}` count once, however often it is sent."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any, TypeVar

from django.contrib import messages
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from curation.actions.sent_forms import claim_or_await, finish
from curation.errors import Refused
from curation.models import SentForm
from curation.views.access import actor
from curation.views.forms.way_back import page_behind

View = TypeVar("View", bound=Callable[..., HttpResponse])

# A repeat that comes later than this was no double click, and things may have changed since the result.
DOUBLE_CLICK = timedelta(seconds=10)
SENT_BEFORE = "This form had been sent before, so nothing was done again. This is its result from then."


def repeated_by(show_again: Callable[..., HttpResponse]) -> Callable[[View], View]:
    """For a view that answers a change with a page, which is never stored, and not with a redirect."""

    def mark(view: View) -> View:
        vars(view)["show_again"] = show_again
        return view

    return mark


def form_secret(request: HttpRequest) -> str | None:
    """The same for each repeat of a form. It cannot be worked out without the id, which is never stored."""
    sent: SentForm | None = getattr(request, "sent_form", None)
    return _digest("secret", [request.POST["form_id"], str(sent.pk)]) if sent else None


class OnceMiddleware(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Any, arguments: Any, options: Any
    ) -> HttpResponse | None:
        if request.method != "POST" or not request.POST.get("form_id") or not request.user.is_authenticated:
            return None
        try:
            sent = claim_or_await(
                actor(request), _digest("id", request.POST["form_id"]), _digest("values", _values(request))
            )
        except Refused as refusal:
            messages.warning(request, str(refusal))
            return HttpResponseRedirect(page_behind(request))
        vars(request).update(sent_form=sent, earlier_messages=len(_unread(request)))
        if not sent.finished_at:
            return None
        if not sent.location:
            page: HttpResponse = view.show_again(request, *arguments, **options)
            return page
        if sent.finished_at < timezone.now() - DOUBLE_CLICK:
            messages.info(request, SENT_BEFORE)
        # The browser may have taken the first reply's cookie before it dropped that reply.
        unread = _unread(request)
        for level, text in sent.messages:
            if (level, text) not in unread:
                messages.add_message(request, level, text)
        return HttpResponseRedirect(sent.location)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        sent: SentForm | None = getattr(request, "sent_form", None)
        if sent and not sent.finished_at:
            # A change that was made must not be reported as a failure.
            with suppress(DatabaseError):
                _settle(request, sent, response)
        return response


def _settle(request: HttpRequest, sent: SentForm, response: HttpResponse) -> None:
    """Keeps a success. A form that was refused, or that only asked a question, may be sent again."""
    if isinstance(response, HttpResponseRedirect):
        location, said = response.url, _unread(request)[vars(request)["earlier_messages"] :]
        done = all(level < messages.ERROR for level, _ in said)
    else:
        location, said, view = "", [], getattr(request.resolver_match, "func", None)
        done = response.status_code == 200 and hasattr(view, "show_again")
    if done:
        finish(sent, location, said)
    else:
        sent.delete()


def _unread(request: HttpRequest) -> list[tuple[int, str]]:
    storage: Any = messages.get_messages(request)
    unread = [(each.level, str(each.message)) for each in storage]
    storage.used = False
    return unread


def _values(request: HttpRequest) -> list[object]:
    """With the id, so that a typed password cannot be guessed from the digest. A login changes the token."""
    values: list[object] = [request.get_full_path()]
    values += sorted(each for each in request.POST.lists() if each[0] != "csrfmiddlewaretoken")
    for name in sorted(request.FILES):
        for file in request.FILES.getlist(name):
            content = hashlib.sha256()
            for chunk in file.chunks():
                content.update(chunk)
            file.seek(0)
            values.append([name, file.name, content.hexdigest()])
    return values


def _digest(purpose: str, value: object) -> str:
    return salted_hmac(f"form {purpose}", json.dumps(value), algorithm="sha256").hexdigest()
