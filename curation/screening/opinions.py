"""A model's quotes as evidence. They add to what the rules found, and can only make a verdict worse."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from curation.screening.findings import Evidence, Field, Screening, Verdict
from curation.screening.issue import MOST_MATCHES, REDACTION
from curation.screening.public.evidence import with_public
from curation.screening.tokens import Span

RULE = "second_opinion"
# Shorter than this, the start or end of a quote is too likely to stand beside a redaction by chance.
SHORTEST_REMAINDER = 12
# What may lie between two pieces of one passage.
_JOINT = re.compile(r"[^\w\n]*")


def with_quotes(screening: Screening, issue_text: str, model: str, quotes: Iterable[str]) -> Screening:
    """Evidence keeps its index, by which an open page may yet redact it, and spans still never overlap."""
    evidence = list(screening.evidence)

    def quoted(start: int, end: int) -> Evidence:
        explanation = "may give the fix away"
        return Evidence(
            RULE, Verdict.SUSPECT, explanation, start, end, issue_text[start:end], "", model=model
        )

    for quote in sorted(quotes, key=len, reverse=True):
        for start, end in _occurrences(quote, issue_text):
            met = [
                (each.start, each.end, index)
                for index, each in enumerate(evidence)
                if each.field is Field.ISSUE_TEXT and each.start < end and start < each.end
            ]
            for low, high, index in met:
                if evidence[index].verdict is Verdict.CLEAN:
                    evidence[index] = quoted(low, high)
            for low, high, _ in [*sorted(met), (end, end, 0)]:
                evidence += [quoted(*span) for span in _worded(issue_text, start, low)]
                start = high
    return with_public(Screening(screening.verdict, screening.score), evidence)


def with_whole_quotes(evidence: Sequence[Evidence], issue_text: str) -> list[Evidence]:
    """For reading only: each piece of a quote that the rules' evidence cut up is widened to the passage."""
    passages: list[list[Evidence]] = []
    for each in sorted((e for e in evidence if e.field is Field.ISSUE_TEXT), key=lambda e: e.start):
        if passages and _JOINT.fullmatch(issue_text, passages[-1][-1].end, each.start):
            passages[-1].append(each)
        else:
            passages.append([each])
    widened = {}
    for pieces in passages:
        start, end = pieces[0].start, pieces[-1].end
        if end <= len(issue_text) and not all(each.model for each in pieces):
            for each in (each for each in pieces if each.model):
                widened[each] = replace(each, start=start, end=end, quote=issue_text[start:end])
    return [widened.get(each, each) for each in evidence]


def _occurrences(quote: str, text: str) -> Iterator[Span]:
    """Also what is left of it beside a redaction, so that hiding a part does not clear the rest."""
    for match in islice(re.finditer(re.escape(quote), text), MOST_MATCHES):
        yield match.span()
    lengths = range(len(quote) - 1, SHORTEST_REMAINDER - 1, -1)
    for marker in islice(re.finditer(re.escape(REDACTION), text), MOST_MATCHES):
        before, after = marker.span()
        if head := next((size for size in lengths if text.endswith(quote[:size], 0, before)), 0):
            yield before - head, before
        if tail := next((size for size in lengths if text.startswith(quote[-size:], after)), 0):
            yield after, after + tail


def _worded(text: str, start: int, end: int) -> Iterator[Span]:
    """The stretches between redactions that say anything, without the space around them."""
    for part in text[start:end].split(REDACTION):
        if any(map(str.isalnum, part)):
            yield start + len(part) - len(part.lstrip()), start + len(part.rstrip())
        start += len(part) + len(REDACTION)
