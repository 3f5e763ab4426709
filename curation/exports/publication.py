"""What a release's maker chooses to publish, and says of it on the card."""

import unicodedata
from dataclasses import dataclass

from curation.exports.manifest import PRIVATE_FILES, PUBLIC_FILES

LONGEST_TEXT = 5_000
LONGEST_CANARY = 300


@dataclass(frozen=True)
class Publication:
    publish_gold: bool = False
    description: str = ""
    citation: str = ""
    canary: str = ""

    @property
    def public_files(self) -> tuple[str, ...]:
        return (*PUBLIC_FILES, *PRIVATE_FILES) if self.publish_gold else PUBLIC_FILES

    @property
    def private_files(self) -> tuple[str, ...]:
        return () if self.publish_gold else PRIVATE_FILES


def read_text(given: str, most: int = LONGEST_TEXT) -> str:
    """The same text from a browser, a terminal or `$(cat FILE)`. Raises ValueError."""
    text = "\n".join(given.removeprefix("\N{BYTE ORDER MARK}").splitlines()).strip()
    for letter in text:
        if unicodedata.category(letter) == "Cs":
            raise ValueError("This text is not UTF-8. Convert it, and give it again.")
        if unicodedata.category(letter) == "Cc" and letter not in "\n\t":
            raise ValueError(f"This text holds the control character U+{ord(letter):04X}. Remove it.")
    if len(text) > most:
        raise ValueError(f"This text has {len(text):,} characters, and the limit is {most:,}.")
    return text


def read_canary(given: str) -> str:
    text = read_text(given, LONGEST_CANARY)
    if "\n" in text:
        raise ValueError("A canary string is one line.")
    return text
