"""Asks an OpenAI-compatible server. The official client does the retrying, and waits as a rate limit asks."""

import logging
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, cast

import httpx2
import openai

from curation.predicting.endpoint import KEY, URL, Endpoint
from curation.predicting.replies import (
    Declined,
    Reply,
    RequestFailed,
    ServerUnusable,
    TooLong,
    read_complaint,
    read_reply,
)

CONNECT_SECONDS = 10
QUOTED_CHARACTERS = 300
# For the statuses that say nothing about one request in particular.
_REMEDIES = {
    401: f"Check {KEY}.",
    402: "Check the account's credit.",
    404: f"Check the model's name, and {URL}, which usually ends in /v1.",
    429: "Wait, or ask fewer rows at once.",
}
# Servers share no code for this refusal, so only its words tell it from the others.
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|maximum model length|(prompt|input) is too long|input token count", re.I
)


class ModelClient(AbstractContextManager["ModelClient"]):
    """Threads may share one."""

    def __init__(self, endpoint: Endpoint, *, timeout: float, retries: int) -> None:
        self._endpoint, self._timeout = endpoint, timeout
        # OPENAI_LOG would print the traffic, in which a server may repeat the key.
        logging.getLogger("openai").setLevel(logging.WARNING)
        with _without_openai_variables():
            self._client = openai.OpenAI(
                base_url=endpoint.url,
                # The client insists on a key. This one is never sent.
                api_key=endpoint.key or "none",
                timeout=httpx2.Timeout(timeout, connect=CONNECT_SECONDS),
                max_retries=retries,
                http_client=openai.DefaultHttpxClient(follow_redirects=False),
            )

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def ask(
        self, model: str, messages: Sequence[Mapping[str, object]], parameters: Mapping[str, object]
    ) -> Reply:
        """`parameters` join the request's body. Raises RequestFailed."""
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=model,
                messages=cast(Any, messages),
                extra_body=parameters,
                extra_headers={} if self._endpoint.key else {"Authorization": openai.omit},
            ).http_response
        # Without their causes, which hold the request and so the key.
        except openai.APIStatusError as error:
            raise self._refusal(error.response) from None
        except openai.APIConnectionError as error:
            raise self._silence(error) from None
        if reply := read_reply(response.content):
            return reply
        raise RequestFailed(f"The server's reply holds no finished answer: {self._quoted(response.text)}")

    def _refusal(self, response: httpx2.Response) -> RequestFailed:
        said = f"The server answered {response.status_code}: {self._quoted(read_complaint(response.text))}"
        moved = f"Redirects are not followed; correct {URL}." if response.is_redirect else ""
        if remedy := _REMEDIES.get(response.status_code, moved):
            return ServerUnusable(f"{said} {remedy}")
        if response.status_code in (400, 413, 422) and _TOO_LONG.search(said):
            return TooLong(said)
        return Declined(said, response.status_code)

    def _silence(self, error: openai.APIConnectionError) -> RequestFailed:
        cause = self._quoted(str(error.__cause__ or error))
        if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            return ServerUnusable(f"Cannot reach the server at {URL}: {cause}")
        if isinstance(error, openai.APITimeoutError):
            return RequestFailed(f"The server sent nothing for {self._timeout:g} s.")
        return RequestFailed(f"The reply broke off: {cause}")

    def _quoted(self, text: str) -> str:
        return f"{' '.join(self._endpoint.without_key(text).split())[:QUOTED_CHARACTERS].rstrip('.')}."


@contextmanager
def _without_openai_variables() -> Iterator[None]:
    """They are meant for another server, and no argument stops the client from reading some of them."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OPENAI_")}
    try:
        yield
    finally:
        os.environ.update(hidden)
