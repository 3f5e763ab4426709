"""Finding a word in any letter case. SQLite's LIKE, and PostgreSQL's in the C locale, fold only ASCII."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from typing import Any

from django.db.models import F, Lookup, Q

_ASCII_FIELDS = ("id", "repo")
_FREE_FIELDS = ("upstream_id", "title")
# No character beyond Unicode's first two planes has cases.
_END_OF_ALPHABETS = 0x20000


def has_word(word: str) -> Q:
    """For rows. An accent may be stored within its letter or after it, however it was typed."""
    if word.isascii():
        tests = [Q((f"{field}__icontains", word)) for field in (*_ASCII_FIELDS, *_FREE_FIELDS)]
    else:
        forms = sorted({word, unicodedata.normalize("NFC", word), unicodedata.normalize("NFD", word)})
        tests = [Q(_ContainsInAnyCase(F(field), form)) for field in _FREE_FIELDS for form in forms]
    return Q(*tests, _connector=Q.OR)


class _ContainsInAnyCase(Lookup[str]):
    """For a word that is not ASCII. `iregex` would have SQLite call Python for every row."""

    prepare_rhs = False

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, parameters = self.process_lhs(compiler, connection)
        pattern = "".join(_any_case(each) or (f"[{each}]" if each in "*?[" else each) for each in self.rhs)
        # Such a pattern is slow, and most texts are plain ASCII, which cannot match.
        is_not_ascii = f"length({column}) < length(CAST({column} AS BLOB))"
        return f"({is_not_ascii} AND {column} GLOB %s)", (*parameters * 3, f"*{pattern}*")

    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, parameters = self.process_lhs(compiler, connection)
        pattern = "".join(_any_case(each) or re.escape(each) for each in self.rhs)
        return f"{column} ~ %s", (*parameters, pattern)


def _any_case(character: str) -> str:
    """A class of characters, which both kinds of pattern write alike. Empty for one that has no cases."""
    cases = _cases().get(character.casefold())
    return f"[{cases}]" if cases else ""


@cache
def _cases() -> dict[str, str]:
    """By their folded form. A letter may have more than two, as the Greek sigma does."""
    cases: defaultdict[str, str] = defaultdict(str)
    for letter in map(chr, range(_END_OF_ALPHABETS)):
        if letter.lower() != letter.upper():
            cases[letter.casefold()] += letter
    return dict(cases)
