"""Why a model's text cannot be offered as a row's issue. What passes is still screened, and read."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import PurePosixPath

from curation.screening.english import is_compound, is_keyword
from curation.screening.findings import Evidence, Verdict
from curation.screening.fix import read_fix
from curation.screening.issue import REDACTION
from curation.screening.verdict import screen
from curation.sources.checks import quoted

# A text keeps the symptom if it has this share of the source's words, or else this many of them.
KEPT_SHARE, ENOUGH_WORDS = 0.25, 10
# A text in the model's own words shares little more than the inputs and outputs.
ENOUGH_WORDS_AFRESH = 3
FEWEST_WORDS = 5

_WORD = re.compile(r"\w+")
_ERROR = re.compile(r"\b(?!Assertion)[A-Z]\w+(?:Error|Exception)\b")
_LINK = re.compile(
    r"\b(?:[a-z]{2,10}://|www\.|mailto:)[^\s<>()\[\]\"'`]+|(?<=\]\()(?:/|\w+:)[^\s)]+"
    r"|\b[\w-]+\.(?:com|org|net|io|dev)/[^\s<>()\[\]\"'`]+|(?<![\w&])#\d{2,}\b",
    re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"\A\W*(?:(?:I'm |I am )?sorry\b|I apologi[sz]e|as an? (?:AI|language model)\b|(?:unfortunately, )?"
    r"I(?: can't| cannot| won't|(?:'m| am) (?:unable|not able) to) "
    r"(?:help|assist|comply|do th|fulfil|provide|rewrite|write))",
    re.IGNORECASE,
)
_CHAT = re.compile(
    r"\A\W*(?:(?:sure|certainly|of course|okay)[,!.]|(?:here(?:'s| is)|below is) (?:the|an?|your|my)\b"
    r"|I(?: have|'ve)? (?:rewr[io]t|removed))|\b(?:rewritten|revised) (?:issue|(?:bug )?report)\b"
    r"|\b(?:let me know if you|hope (?:this|that) helps|would you like me to)\b"
    r"|^\W*note\W+I(?: have|'ve)? (?:removed|left out|omitted)",
    re.IGNORECASE | re.MULTILINE,
)
_FILLER = re.compile(
    "the|and|but|for|not|are|was|has|have|had|this|that|with|from|when|then|than|what|which|there|should"
    "|would|could|can|you|its|into|also|does|example|issue|bug|redacted"
)


@dataclass(frozen=True)
class Grounds:
    """What a text is held against. The model saw only `source`."""

    source: str
    # The part of the source that tells what goes wrong.
    symptom: str
    longest: int
    gold_patch: str
    originals: Mapping[str, str]
    # It is a new issue, and no rewrite.
    afresh: bool = False


def fault_of(text: str, grounds: Grounds) -> str:
    """A sentence, or nothing if the text may be offered."""
    return next(chain(_faults_of_form(text, grounds), _faults_of_content(text, grounds)), "")


def without(text: str, evidence: Iterable[Evidence]) -> str:
    """The text less the lines that hold evidence. The rest of such a line mostly tells the fix too."""
    letters = list(text)
    for hit in evidence:
        start = text.rfind("\n", 0, hit.start) + 1
        end = len(text) if (found := text.find("\n", hit.end - 1)) < 0 else found
        letters[start:end] = " " * (end - start)
    return "".join(letters)


def _faults_of_form(text: str, grounds: Grounds) -> Iterator[str]:
    source = grounds.source
    if not text.strip():
        yield "The text is empty."
    if len(text) > grounds.longest:
        yield f"The text has {len(text):,} characters, and {grounds.longest:,} are allowed for this row."
    if text.split() == source.split():
        yield "The text is unchanged."
    if hidden := [letter for letter in sorted(set(text) - set(source)) if _is_invisible(letter)]:
        yield f"The text holds a character that a reviewer could not see, U+{ord(hidden[0]):04X}."
    if _new(_REFUSAL, text, source):
        yield "The model declined."
    if chat := _new(_CHAT, text, source):
        yield f"The model talks about the text, with {quoted(chat)}."
    if _is_in_a_block(text) and not _is_in_a_block(source):
        yield "The text is cut short in a block of code."


def _faults_of_content(text: str, grounds: Grounds) -> Iterator[str]:
    if link := _new(_LINK, text, grounds.source):
        yield f"The text has a link that the model was not given, {quoted(link)}."
    if words := next(_words_of_the_fix(text, grounds), ""):
        yield f"The text has words of the fix that the model was not given, {quoted(words)}."
    if lost := _lost(text, grounds.symptom, ENOUGH_WORDS_AFRESH if grounds.afresh else ENOUGH_WORDS):
        yield f"The text drops the symptom: {lost}."


def _is_invisible(letter: str) -> bool:
    return unicodedata.category(letter) in ("Cc", "Cf", "Cs", "Co") and letter not in "\n\r\t"


def _new(pattern: re.Pattern[str], text: str, source: str) -> str:
    """The first match that is not the source's own."""
    known = _plain(source)
    found = (each.rstrip(".,;:!?") for each in pattern.findall(text.replace("\u2019", "'")))
    return next((each for each in found if _plain(each) not in known), "")


def _plain(text: str) -> str:
    return "".join(text.replace("\u2019", "'").replace("`", "").lower().split())


def _is_in_a_block(text: str) -> bool:
    return len(re.findall("`{3,}", text)) % 2 == 1


def _words_of_the_fix(text: str, grounds: Grounds) -> Iterator[str]:
    """A model may remember a fix that it was never shown. Plain words are any sentence's, and pass."""
    new = set(_WORD.findall(text)) - set(_WORD.findall(grounds.source))
    for file in read_fix(grounds.gold_patch, grounds.originals):
        names = {*file.changed_names, *file.declarations, *(each.name for each in file.functions)}
        yield from (name for name in sorted(names & new) if is_compound(name) and not _ERROR.match(name))
        if (name := PurePosixPath(file.buggy_path).name) in text and name not in grounds.source:
            yield name
    known = _plain(grounds.source)
    for hit in screen(text, grounds.gold_patch, grounds.originals).evidence:
        if hit.verdict is Verdict.LEAK and _plain(hit.quote) not in known:
            yield hit.quote


def _lost(text: str, symptom: str, enough: int) -> str:
    if len(_WORD.findall(text.replace(REDACTION, ""))) < min(FEWEST_WORDS, len(_WORD.findall(symptom)) or 1):
        return "it has hardly any words"
    if (errors := _ERROR.findall(symptom)) and not any(each in text for each in errors):
        return f"it does not mention {errors[-1]}"
    told = _stems(symptom)
    if len(told & _stems(text)) < min(enough, KEPT_SHARE * len(told)):
        return "it has too little in common with what the model was given"
    if not _body(text) and len(_WORD.findall(_body(symptom))) >= FEWEST_WORDS:
        return "it is only a title"
    return ""


def _body(text: str) -> str:
    return text.strip().partition("\n")[2]


def _stems(text: str) -> set[str]:
    """Crude, so that "fails" and "failing" are one word."""
    words = (word for word in _WORD.findall(text.lower()) if not _FILLER.fullmatch(word))
    return {word[:4] for word in words if word.isdigit() or (len(word) > 2 and not is_keyword(word))}
