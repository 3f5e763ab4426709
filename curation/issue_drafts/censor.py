"""Takes out what would be a leak in a real issue, and what differs from one run to the next."""

import re
from collections.abc import Mapping

from curation.screening.findings import Evidence, Verdict
from curation.screening.issue import REDACTION
from curation.screening.names import PRIVATE
from curation.screening.verdict import screen
from grading.languages.suffixes import SOURCE_SUFFIX

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_SOURCE_PLACE = re.compile(
    rf"(?<![\w./@+-])[\w./@+-]+{SOURCE_SUFFIX}(?::|\"?,? line )(?:\d+(?::\d+)?|\[\d+,\d+\]):? ?"
)
# A server's error page quotes the stack in the middle of a line.
_QUOTED_FRAME = re.compile(r"\bat [\w$.<>\[\] ]{1,100} \([^()\s]{1,400}:\d+:\d+\)")
_ABSOLUTE_PATH = re.compile(r"(?<![\w./])(?<![\w/]-)(?:file://)?(?:/[\w.@+~-]+){2,}")
_ON_THE_MACHINE = re.compile(
    r"^(file://)?/(tmp|var|home|root|usr|opt|private|mnt|srv|Users)/|"
    r"/(\.?patchbench[^/]*|scratch|checkout|site-packages|node_modules)(/|$)"
)
_CHANCE = (
    (re.compile(r"\b0x[0-9a-f]{9,}\b"), "0x…"),
    (re.compile(r"(?<=[\w;])@[0-9a-f]{6,8}\b(?!\.\w)"), "@…"),
    (re.compile(r"(?<=id=')\d{9,}"), "…"),
    (re.compile(r"(?:(?<=127\.0\.0\.1:)|(?<=localhost:))\d{5}\b"), "…"),
    (re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"), "…"),
    (re.compile(r" \(\d+(?:\.\d+)? ?m?s\)"), ""),
    (re.compile(r"\b\d+\.\d+ ?m?s\b"), "…"),
)
_MOMENT = re.compile(r"\b(?:\w{3}, \d\d \w{3} )?(20\d\d)(?:[-/]\d\d[-/]\d\d)?[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?")


def words_of(name: str) -> list[str]:
    return _WORD.findall(name)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def steady(output: str, tests: str) -> str:
    """Without places in the source and accidents of one run. What the `tests` spell out is neither."""
    text = _QUOTED_FRAME.sub("…", output)
    text = _SOURCE_PLACE.sub(lambda found: found[0] if found[0] in tests else "", text)
    text = _ABSOLUTE_PATH.sub(
        lambda found: "…" if _ON_THE_MACHINE.search(found[0]) and found[0] not in tests else found[0], text
    )
    text = _MOMENT.sub(lambda found: found[0] if found[1] in tests else "…", text)
    for pattern, mark in _CHANCE:
        for found in sorted(set(pattern.findall(text)), key=len, reverse=True):
            if found not in tests:
                text = text.replace(found, mark)
    return printable(text)


class Censor:
    """Holds a draft to the standard of a real issue, by asking the same leak screen."""

    def __init__(self, gold_patch: str, originals: Mapping[str, str]) -> None:
        self._gold_patch, self._originals = gold_patch, originals

    def objections(self, text: str) -> list[Evidence]:
        found = screen(text, self._gold_patch, self._originals).evidence
        return [hit for hit in found if hit.verdict is not Verdict.CLEAN]

    def redacted(self, text: str) -> str:
        hits = self.objections(text)
        for hit in reversed(hits):
            # Fences and code spans keep their ends.
            text = text[: hit.start] + re.sub(r"[^`\n]+", REDACTION, hit.quote) + text[hit.end :]
        # A test is often named after the private function that it calls, which would undo the redaction.
        for name in sorted({hit.quote for hit in hits if hit.rule == PRIVATE.name}):
            spelled = "[_ ]?".join(map(re.escape, words_of(name)))
            text = re.sub(rf"(?i)(\btest\w*?|\A.*?){spelled}", rf"\1{REDACTION}", text) if spelled else text
        return text
