"""A second opinion on leaks. All that a reply can do is point at words that the issue really has."""

import re
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from curation.screening.issue import REDACTION
from curation.suggesting.questions import Question, clipped, compose

MOST_ISSUE_CHARACTERS = 12_000
MOST_FIX_CHARACTERS = 6_000
ANSWER_TOKENS = 600
MOST_QUOTES = 6
# Anything shorter occurs all over an issue.
SHORTEST_QUOTE = 4

_TASK = f"""
You check a bug report for a benchmark, in which a solver reads the report and must find and fix the bug.
You are given the report as `issue`, and the real fix as `fix`.

A passage leaks if it tells the solver how to fix the bug or where: it gives the new code, describes the
change in any words, explains the cause in the code, or names the internal function or line to change.
Symptoms, steps to reproduce, the public names that those steps call, and the expected behaviour do not leak.

List the passages of the issue that leak, at most {MOST_QUOTES}. Copy each one letter for letter from the
issue, never from the fix, and keep it to one sentence or one line. If nothing leaks, give an empty list.
"""
# The bounds are for the server. A reply that exceeds them is still read.
_Quote = Annotated[str, Meta(extra_json_schema={"maxLength": 300})]


@dataclass(frozen=True)
class Answer:
    quotes: Annotated[list[_Quote], Meta(extra_json_schema={"maxItems": MOST_QUOTES})]


@dataclass(frozen=True)
class Opinion:
    # Each is an exact span of the issue that was asked about.
    quotes: tuple[str, ...]
    discarded: int = 0
    # The issue was too long to be sent whole.
    partial: bool = False

    def __str__(self) -> str:
        count = len(self.quotes)
        found = f"{count} passage{'s' * (count > 1)}" if count else "nothing"
        sentences = [f"It found {found} that may give the fix away."]
        if self.discarded:
            sentences = sentences if count else ["None of its quotes was kept."]
            sentences.append(f"Quotes discarded as too short or not in the issue: {self.discarded}.")
        if self.partial:
            sentences.append(f"It read only the first {MOST_ISSUE_CHARACTERS:,} characters.")
        return " ".join(sentences)


def leaks_question(issue_text: str, gold_patch: str) -> Question[Answer]:
    issue, fix = clipped(issue_text, MOST_ISSUE_CHARACTERS), clipped(gold_patch, MOST_FIX_CHARACTERS)
    return compose(_TASK, {"fix": fix, "issue": issue}, Answer, answer_tokens=ANSWER_TOKENS)


def checked_opinion(answer: Answer, issue_text: str) -> Opinion:
    spans = [_span_of(quote, issue_text) for quote in dict.fromkeys(map(str.strip, answer.quotes))]
    quotes = tuple(dict.fromkeys(filter(None, spans)))
    return Opinion(quotes, discarded=spans.count(""), partial=len(issue_text) > MOST_ISSUE_CHARACTERS)


def _span_of(quote: str, issue_text: str) -> str:
    """The issue's own characters, or nothing. Only the kind of line end may differ, which no model sees."""
    said = quote.replace(REDACTION, "").strip()
    if len(said) < SHORTEST_QUOTE or not any(map(str.isalnum, said)):
        return ""
    found = re.search(r"\r?\n".join(map(re.escape, re.split(r"\r?\n", quote))), issue_text)
    return found[0] if found else ""
