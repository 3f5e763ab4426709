"""Where the model is. There is no default, so that no row is sent anywhere by accident."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from grading.core.config import BadSetting

URL, KEY = "PATCHBENCH_MODEL_URL", "PATCHBENCH_MODEL_KEY"
# By default: the seconds to wait for a silent server, and the further tries of a request.
TIMEOUT, RETRIES = 600, 5


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        # Neither message repeats the value, which may hold a secret.
        if not _is_plain_address(self.url):
            raise BadSetting(
                f"Set {URL} to an OpenAI-compatible server's address, such as http://127.0.0.1:8080/v1, "
                f"with no password or query. A key goes in {KEY}."
            )
        if not (self.key.isascii() and self.key.isprintable()):
            raise BadSetting(f"{KEY} holds a character that cannot be sent; copy the key again.")

    @classmethod
    def from_environment(cls) -> "Endpoint":
        return cls(os.environ.get(URL, "").strip(), os.environ.get(KEY, "").strip())

    def without_key(self, text: str) -> str:
        return text.replace(self.key, "***") if self.key else text


def _is_plain_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return is_web and url.isprintable() and "@" not in parts.netloc and set(url).isdisjoint(" ?#")
