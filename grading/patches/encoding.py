"""Between bytes and text. Only `as_unicode` loses anything."""

import re

from grading.patches.model import PatchError

_SURROGATE = re.compile("[\ud800-\udfff]")


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError as error:
        raise PatchError(f"The text holds {text[error.start]!r}, which is half of a character.") from error


def as_unicode(text: str) -> str:
    """For where only UTF-8 will do: each stray byte becomes U+FFFD."""
    return text if text.isascii() else _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", text)
