"""Add a file to a finished context, or drop one, within the window."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import PurePosixPath

from curation.errors import Refused
from curation.slicing.codebase import Codebase
from curation.slicing.context import Context, ContextFile
from curation.slicing.links import Links
from curation.slicing.relevance import Clues, gather_clues, rank
from curation.slicing.shown_units import FEWEST_LINES, MOST_LINES, ShownUnits
from curation.slicing.source import CodeFile
from grading.core.task import SourceFile
from grading.languages.syntax import Unit, UnitKind, split_lines
from grading.workspace.git.tree import Tree

WHY = "added by an admin"
MOST_SUGGESTIONS = 200


def lines_used(files: Sequence[ContextFile]) -> int:
    """Gap markers count, as a model reads them too."""
    return sum(len(split_lines(file.content)) for file in files)


def suggest_paths(buggy: Tree, edited: Sequence[str], test_files: Sequence[SourceFile]) -> tuple[str, ...]:
    return tuple(Codebase(buggy, test_files).near(edited)[:MOST_SUGGESTIONS])


def drop_file(context: Context, path: str, edited: Collection[str]) -> Context:
    files = tuple(file for file in context.files if file.path != path)
    if files == context.files:
        raise Refused(f"{path} is not in the context.")
    if path in edited:
        raise Refused(f"The fix edits {path}, so it cannot be dropped.")
    if (left := lines_used(files)) < FEWEST_LINES:
        raise Refused(
            f"Dropping {path} would leave {left:,} lines, and a context needs {FEWEST_LINES:,}. "
            "Add another file first."
        )
    return replace(context, files=files)


def add_file(
    context: Context,
    buggy: Tree,
    path: str,
    *,
    issue_text: str,
    test_files: Sequence[SourceFile],
    fail_to_pass: Sequence[str],
) -> Context:
    """Whole if it fits, else its best-ranked units. A file shown in part keeps its lines and grows."""
    codebase = Codebase(buggy, test_files)
    shown = next((file for file in context.files if file.path == path), None)
    source = (shown and codebase.source(path)) or _addable(codebase, path)
    if shown and shown.content == source.text:
        raise Refused(f"All of {path} is in the context already.")
    room = MOST_LINES - lines_used([file for file in context.files if file is not shown])
    file = _fitted(source, shown, room, gather_clues(Links(codebase), [source], issue_text, fail_to_pass))
    if file is None:
        free = max(MOST_LINES - lines_used(context.files), 0)
        raise Refused(
            f"No {'further ' if shown else ''}part of {path} fits: {free:,} of the window's {MOST_LINES:,} "
            f"lines {'is' if free == 1 else 'are'} free. Drop a file first."
        )
    files = tuple({each.path: each for each in (*context.files, file)}.values())
    return replace(context, files=files, short=lines_used(files) < FEWEST_LINES)


def _addable(codebase: Codebase, path: str) -> CodeFile:
    if path in codebase.tests or (path in codebase.paths and codebase.is_test(path)):
        raise Refused(f"{path} is a test file, and tests stay outside the context.")
    if path not in codebase.paths:
        raise Refused(f"{path} is not a file in the buggy state.{_hint(codebase, path)}")
    if codebase.tree.read(path) is None:
        raise Refused(f"The copy of the repository lacks the content of {path}.")
    if codebase.source(path) is None:
        raise Refused(f"{path} is a binary file.")
    if (source := codebase.neighbour(path)) is None:
        raise Refused(f"{path} is too large to be source code.")
    if not source.text.strip():
        raise Refused(f"{path} is empty.")
    return source


def _hint(codebase: Codebase, path: str) -> str:
    paths = [each for each in sorted(codebase.paths) if not codebase.is_test(each)]
    namesakes = [each for each in paths if PurePosixPath(each).name == PurePosixPath(path).name]
    close = get_close_matches(path, namesakes or paths, n=1, cutoff=0 if namesakes else 0.8)
    return f" Did you mean {close[0]}?" if close else ""


def _fitted(source: CodeFile, shown: ContextFile | None, room: int, clues: Clues) -> ContextFile | None:
    selection, why = ShownUnits([source]), shown.why if shown else WHY
    if not selection.add(source, source.units, why, room):
        kept = [unit for unit in source.units if shown and _overlaps(unit, shown)]
        if kept and not selection.add(source, kept, why, room):
            return None
        # Imports come with the units that use them, and alone would tell a model nothing.
        new = [unit for unit in rank(source, clues) if unit.kind is not UnitKind.IMPORT and unit not in kept]
        if not [unit for unit in new if selection.add(source, [unit], why, room)]:
            return None
    return selection.files()[0]


def _overlaps(unit: Unit, file: ContextFile) -> bool:
    return any(unit.first <= last and first <= unit.last for first, last in file.ranges)
