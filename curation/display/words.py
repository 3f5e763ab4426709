"""Which words differ between two texts."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from html import escape, unescape
from itertools import groupby

_WORD = re.compile(r"\w+|[ \t]+|.", re.DOTALL)
_COLOURED = re.compile(r'<span class="(\w+)">([^<]*)</span>|([^<]+)')
# Matching is quadratic.
MOST_WORDS = 500
# Marks on a line that was mostly rewritten would only be noise.
MOST_CHANGED = 0.7
# Fewer words than this between two changes are alike by chance.
FEWEST_KEPT_WORDS = 3
_SPACED_WORD = re.compile(r"(?:\w+|\S)[ \t]*|\s")


def mark_changed_words(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """Takes the coloured lines that a change removes and adds, and returns them in that order."""
    before, after = (_WORD.findall("\n".join(map(_plain, side))) for side in (old, new))
    if not (old and new):
        return [*old, *new]
    if max(len(before), len(after)) > MOST_WORDS:
        if not len(old) == len(new) > 1:
            return [*old, *new]
        pairs = [mark_changed_words([one], [other]) for one, other in zip(old, new, strict=True)]
        return [pair[side] for side in (0, 1) for pair in pairs]
    old_changed: list[bool] = []
    new_changed: list[bool] = []
    for same, removed, added in _compare(before, after):
        old_changed += [not same] * len(removed)
        new_changed += [not same] * len(added)
    return [*_marked(old, old_changed), *_marked(new, new_changed)]


def text_difference(old: str, new: str) -> str:
    """What went and what came, with the lines around it, as HTML."""
    html = []
    for same_lines, went, came in _compare(old.splitlines(True), new.splitlines(True), junk=True):
        if same_lines:
            html.append(_shortened(came))
            continue
        before, after = (re.findall(r"\[redacted\]|\w+|\r\n|.", text, re.DOTALL) for text in (went, came))
        whole = max(len(before), len(after)) > 4 * MOST_WORDS
        for same, removed, added in [(False, went, came)] if whole else _compare(before, after):
            html.append(escape(added) if same else _wrapped("del", removed) + _wrapped("ins", added))
    return "".join(html)


def rewrite_difference(old: str, new: str) -> str:
    """Both texts in full, as HTML. A reworded passage goes and comes in one piece, to be readable."""
    before, after = (_SPACED_WORD.findall(text.replace("\r\n", "\n").strip()) for text in (old, new))
    # Matching a word that occurs thousands of times would take seconds.
    matcher = SequenceMatcher(None, before, after, autojunk=len(before) > MOST_WORDS)
    html, went, came = [], 0, 0
    for a, b, length in matcher.get_matching_blocks():
        same = before[a : a + length]
        is_edge = a == b == 0 or (a + length, b + length) == (len(before), len(after))
        if is_edge or sum(word[0].isalnum() for word in same) >= FEWEST_KEPT_WORDS:
            html += [_wrapped("del", "".join(before[went:a])), _wrapped("ins", "".join(after[came:b]))]
            html.append(escape("".join(same)))
            went, came = a + length, b + length
    return "".join(html)


def count_changes(difference: str) -> int:
    return len(re.findall("<del>|(?<!</del>)<ins>", difference))


def _shortened(text: str) -> str:
    lines = text.splitlines(True)
    if len(lines) <= 6:
        return escape(text)
    gap = f'<span class="skipped">{len(lines) - 4} unchanged lines</span>'
    return escape("".join(lines[:2])) + gap + escape("".join(lines[-2:]))


def _wrapped(tag: str, text: str) -> str:
    return f"<{tag}>{escape(text)}</{tag}>" if text else ""


def _compare(old: list[str], new: list[str], *, junk: bool = False) -> Iterator[tuple[bool, str, str]]:
    for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=junk).get_opcodes():
        yield kind == "equal", "".join(old[a:b]), "".join(new[c:d])


def _plain(html: str) -> str:
    return unescape(re.sub("<[^>]+>", "", html))


def _marked(lines: Sequence[str], changed: list[bool]) -> Iterator[str]:
    at = 0
    for html in lines:
        text = _plain(html)
        flags = changed[at : at + len(text)]
        at += len(text) + 1
        inked = [flag for flag, letter in zip(flags, text, strict=True) if not letter.isspace()]
        yield _with_marks(html, flags) if any(flags) and sum(inked) <= MOST_CHANGED * len(inked) else html


def _with_marks(html: str, flags: list[bool]) -> str:
    changed, pieces = iter(flags), []
    for colour, coloured, plain in _COLOURED.findall(html):
        for flag, letters in groupby(unescape(coloured or plain), key=lambda _: next(changed)):
            text = escape("".join(letters), quote=False)
            names = f"{colour} {'w' if flag else ''}".strip()
            pieces.append(f'<span class="{names}">{text}</span>' if names else text)
    return "".join(pieces)
