"""From the trees before and after a fix to a candidate, or to the reason why it makes none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from curation.discovery.leads import Found, Skipped
from curation.discovery.mining.inert_edits import is_inert
from curation.discovery.mining.patch_split import Split, split, test_side
from curation.slicing.buggy import select_core
from curation.slicing.codebase import Codebase
from curation.slicing.edits import edited_units
from curation.slicing.shown_units import MOST_LINES
from curation.sources.candidate import Candidate, TextKind
from curation.sources.language import infer_language
from curation.sources.parsed_row import ParsedRow, make_candidate
from curation.sources.record import InvalidRow, LongIssue, OtherLanguage
from grading.core.dates import RowDate
from grading.core.errors import Dropped
from grading.core.limits import PATCH
from grading.languages.file_roles import Role, inline_tests_of, role_of
from grading.languages.suffixes import language_name
from grading.patches import FilePatch, LineChange, PatchError, read_patch
from grading.workspace.git.store import GitFailed
from grading.workspace.git.tree import Tree

# Each kind of search decides these three for itself.
TOO_OLD = "Too old"
REVERT = "A revert, or reverted"
NO_ISSUE = "Refers to no issue"

INCOMPLETE = "Not whole in this copy"
NO_CODE = "Changes no code"
ONLY_COMMENTS = "Changes only comments or white space"
NO_TEST = "Changes no test"
OTHER_LANGUAGE = "In another language"
TOO_LARGE = "Too large for the window"
UNREADABLE = "Cannot be made a patch"
LONG_ISSUE = "Its text is over the issue limit"
STEPS = (INCOMPLETE, NO_CODE, NO_TEST, ONLY_COMMENTS, OTHER_LANGUAGE, TOO_LARGE, UNREADABLE, LONG_ISSUE)

MOST_FILES = 300
_BESIDE_THE_PRODUCT = re.compile(r"(docs?|examples?|bench(es|marks?)?|\.github)/")
_NO_OBJECT = re.compile(r"unable to read|could not read|bad (tree )?object|not a tree object", re.IGNORECASE)


@dataclass(frozen=True)
class Fix:
    """What is known of a fix besides its files."""

    key: str
    upstream_id: str
    title: str
    text: str
    text_kind: TextKind
    origin: str
    date: RowDate | None


class _Unfit(Exception):
    """Its argument is the step of the funnel."""


def lead_from(base: Tree, fixed: Tree, about: Fix) -> Found | Skipped:
    try:
        return Found(about.key, _candidate(base, fixed, about))
    except _Unfit as unfit:
        step = str(unfit)
    except OtherLanguage:
        step = OTHER_LANGUAGE
    except LongIssue:
        step = LONG_ISSUE
    except Dropped:
        step = TOO_LARGE
    except (InvalidRow, PatchError):
        step = UNREADABLE
    except GitFailed as failure:
        if not _NO_OBJECT.search(failure.complaint):
            raise
        step = INCOMPLETE
    return Skipped(about.key, step, about.title, lasting=step != INCOMPLETE)


def is_code(path: str) -> bool:
    """A source file that the bug could be in."""
    is_aside = _BESIDE_THE_PRODUCT.match(path) or role_of(path) is Role.GENERATED
    return bool(language_name(path)) and not is_aside


def _candidate(base: Tree, fixed: Tree, about: Fix) -> Candidate:
    parts = _parts(base, fixed)
    fix, tests = (read_patch(patch) if patch else [] for patch in (parts.gold_patch, parts.test_patch))
    code = [file for file in fix if is_code(file.path) and file.hunks]
    _require(code, NO_CODE)
    _require(any(file.new_path and (file.hunks or file.binary) for file in tests), NO_TEST)
    _require(not all(_is_inert(file, parts) for file in fix if is_code(file.path)), ONLY_COMMENTS)
    language = infer_language(code, [file.path for file in tests], "")
    _require(_added_lines(code) <= MOST_LINES, TOO_LARGE)
    select_core(edited_units(Codebase(parts.buggy, ()), fix, parts.fixed))
    row = ParsedRow(
        origin=about.origin,
        repo=base.repo,
        base_commit=base.commit,
        issue_text=about.text,
        gold_patch=parts.gold_patch,
        upstream_id=about.upstream_id,
        text_kind=about.text_kind,
        test_patch=parts.test_patch,
        date=about.date,
    )
    return make_candidate(row, 0, "", language)


def _parts(base: Tree, fixed: Tree) -> Split:
    """Most changes fall out here, before any diff is made."""
    paths = base.changed_paths(fixed)
    _require(any(map(is_code, paths)), NO_CODE)
    _require(len(paths) <= MOST_FILES, TOO_LARGE)
    sizes = [tree.size_of(paths) for tree in (base, fixed)]
    _require(None not in sizes, INCOMPLETE)
    _require(max(size or 0 for size in sizes) <= PATCH.most, TOO_LARGE)
    tests = test_side(base, fixed, paths)
    code = [path for path in paths if is_code(path) and path not in tests]
    _require(code, NO_CODE)
    _require(tests or any(map(inline_tests_of, code)), NO_TEST)
    return split(base, fixed, paths, tests)


def _is_inert(file: FilePatch, parts: Split) -> bool:
    """That a file comes, goes or moves can matter, whatever it holds."""
    before, after = parts.buggy.text(file.path), parts.fixed.text(file.path)
    return before is not None and after is not None and is_inert(file.path, before, after)


def _added_lines(files: Sequence[FilePatch]) -> int:
    return sum(
        line.change is LineChange.ADDED for file in files for hunk in file.hunks for line in hunk.lines
    )


def _require(holds: object, step: str) -> None:
    if not holds:
        raise _Unfit(step)
