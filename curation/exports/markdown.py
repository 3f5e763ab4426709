"""Markdown for the dataset cards, in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

# What is markup anywhere in a line, outside a word, and at the line's start.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![a-z])_|_(?![a-z])|^[-+]|(?<=\d)[.)](?= |$)")


def one_line(text: str) -> str:
    return "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in " ".join(text.split()))


def as_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def as_paragraphs(text: str) -> str:
    return "\n\n".join(map(as_text, re.split(r"\n\s*\n", text)))


def table(headings: Sequence[str], rows: Iterable[Iterable[str | int]]) -> str:
    """Numbers go to the right."""
    lines = [tuple(headings), *map(tuple, rows)]
    rule = "|".join("--:" if isinstance(cell, int) else "---" for cell in lines[-1])
    head, *body = (f"| {' | '.join(map(_cell, line))} |" for line in lines)
    return "\n".join([head, f"|{rule}|", *body])


def _cell(value: str | int) -> str:
    return f"{value:,}" if isinstance(value, int) else as_text(value)
