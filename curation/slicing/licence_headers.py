"""Find the copyright and licence notice at the top of a file."""

import re
from collections.abc import Iterator, Sequence

from grading.languages.syntax import comments_of

LINES_TO_READ = 150
# A notice may follow a shebang, a build tag or a package clause, but not real code.
MOST_LINES_BEFORE = 3
# A longer docstring is documentation that happens to name its licence.
LONGEST_DOCSTRING = 15
NOTICE = re.compile(
    r"copyright\b.*(\d{4}|©|\(c\)|authors|contributors)|(©|\(c\)) *\d{4}|all rights reserved|SPDX-License"
    r"|[:@](copyright|licen[sc]e)\b|licen[sc]ed (under|to the)|\bMIT licen[sc]e|is free software"
    r"|(under|governed by|subject to) (a|an|the)\b.*\blicen[sc]e|permission is hereby granted",
    re.IGNORECASE,
)
# These are part of the program, or of its manual.
_MEANINGFUL = ("#!", "//go:", "// +build", "//!", "/// ")


def licence_header(path: str, lines: Sequence[str]) -> range:
    """Its lines, with the blank ones below. Empty if there is none, or if a marker would be as long."""
    head = lines[:LINES_TO_READ]
    if not NOTICE.search("".join(head)):
        return range(0)
    header = range(0)
    code_lines = done = 0
    for paragraph in _comment_paragraphs(path, head):
        code_lines += sum(bool(line.strip()) for line in head[done : paragraph.start - 1])
        done = paragraph.stop - 1
        if code_lines > MOST_LINES_BEFORE or (header and header.stop != paragraph.start):
            break
        if _is_notice(head[paragraph.start - 1 : done]):
            header = range(header.start if header else paragraph.start, paragraph.stop)
    return header if len(header) > 1 else range(0)


def _is_notice(lines: Sequence[str]) -> bool:
    text = "".join(lines)
    is_manual = not text.lstrip().startswith(("#", "/")) and len(lines) > LONGEST_DOCSTRING
    # Such a comment documents the definition below it.
    has_signature = "@param" in text or "@return" in text
    return bool(NOTICE.search(text)) and not is_manual and not has_signature


def _comment_paragraphs(path: str, lines: Sequence[str]) -> Iterator[range]:
    """Each block comment or run of line comments that has its lines to itself, with the blank lines below."""
    text = "".join(lines)
    runs: list[tuple[int, int, str]] = []
    for comment in comments_of(path, text):
        first = text.count("\n", 0, comment.start) + 1
        last = first + comment.text.count("\n")
        is_alone = "".join(lines[first - 1 : last]).strip("\ufeff \t\r\n") == comment.text.strip()
        if is_alone and not comment.text.startswith(_MEANINGFUL):
            style = comment.text[0] if first == last and comment.text[:2] != "/*" else ""
            continues = style and runs and runs[-1][1:] == (first - 1, style)
            runs.append((runs.pop()[0] if continues else first, last, style))
    for first, last, _ in runs:
        blank = next((count for count, line in enumerate(lines[last:]) if line.strip()), len(lines) - last)
        yield range(first, last + blank + 1)
