"""The one prompt. Scores compare only under the same words, so any change to them needs a new VERSION."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from curation.issue_drafts.markdown import fenced
from grading.core.task import SourceFile
from grading.patches.encoding import as_unicode
from grading.patches.gaps import gap_marker
from grading.release.row import PublicRow

VERSION = 1

_ROLE = (
    "You fix bugs in software. You are given an issue and some of a repository's code. "
    "Find the cause, and fix it without breaking anything else."
)
_GAPS = f"""\
Parts of a file may be left out. Each gap is marked by one comment line, such as:

{gap_marker("example.py", 10, 42)}

A gap marker is not in the real file. Never put one in an edit, and edit only lines that you can see."""
_TESTS = "Your fix must make these tests pass. Do not edit them: changes to tests are undone."
_ANSWER = """\
Give your fix as one or more SEARCH/REPLACE blocks, each under the path of its file:

path/to/file
<<<<<<< SEARCH
the lines as they are
=======
the lines as they should be
>>>>>>> REPLACE

- Copy the SEARCH lines exactly, as whole lines with their indentation.
- Include enough lines that they occur only once in the file.
- Blocks are applied in order. To create a file, leave SEARCH empty.
- You may explain first, but write each block once, and do not write a diff."""


class Message(TypedDict):
    role: Literal["system", "user"]
    content: str


def write_prompt(
    row: PublicRow, code: Sequence[SourceFile], tests: Sequence[SourceFile], *, has_gaps: bool
) -> list[Message]:
    parts = [f"# Issue in {row.repo}", _fenced(row.issue_text), "# Code"]
    if has_gaps:
        parts.append(_GAPS)
    parts += map(_file, code)
    if tests:
        parts += ["# Tests", _TESTS, *map(_file, tests)]
    # A request is UTF-8, which has no place for a file's stray bytes.
    text = as_unicode("\n\n".join([*parts, "# Answer", _ANSWER]))
    return [{"role": "system", "content": _ROLE}, {"role": "user", "content": text}]


def _file(file: SourceFile) -> str:
    return f"{file.path}\n{_fenced(file.content)}"


def _fenced(text: str) -> str:
    return fenced(text.removesuffix("\n"))
