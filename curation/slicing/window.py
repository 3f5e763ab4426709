"""The steps of slicing, in the order that keeps the fix out of the ranking."""

from collections.abc import Sequence
from itertools import chain, zip_longest

from curation.slicing import related
from curation.slicing.buggy import UnitsBySource, missed, select_forced, select_ranked
from curation.slicing.callers import callers
from curation.slicing.codebase import Codebase
from curation.slicing.context import Context
from curation.slicing.edits import apply_fix, edited_units
from curation.slicing.filler import add_related, pad
from curation.slicing.links import Links
from curation.slicing.relevance import gather_clues, rank
from curation.slicing.shown_units import FEWEST_LINES, ShownUnits
from curation.slicing.source import CodeFile, Place
from grading.core.task import SourceFile
from grading.languages.syntax import Unit, UnitKind
from grading.workspace.git.tree import Tree


def slice_context(
    buggy: Tree,
    *,
    gold_patch: str,
    issue_text: str,
    test_files: Sequence[SourceFile],
    fail_to_pass: Sequence[str],
) -> Context:
    """Raises `Dropped` if the fix does not apply, or if what it edits cannot fit the window."""
    codebase = Codebase(buggy, test_files)
    fix, fixed = apply_fix(buggy, gold_patch)
    edited = edited_units(codebase, fix, fixed)
    sources = list(edited)
    links = Links(codebase)
    clues = gather_clues(links, sources, issue_text, fail_to_pass)
    ranked = {source: rank(source, clues) for source in sources}

    selection = select_ranked(ranked)
    shown = _best_first(ranked, selection)
    if forced := bool(missed(selection, edited)):
        selection = select_forced(ranked, edited, selection, seed=gold_patch)

    nearby = codebase.near([file.old_path or file.path for file in fix])
    kinds = [
        callers(links, shown, nearby),
        related.dependencies(links, shown),
        related.reached_by_tests(clues.distances),
    ]
    add_related(selection, codebase, sources, kinds)
    if selection.size < FEWEST_LINES:
        add_related(selection, codebase, sources, [callers(links, _beyond(sources, selection), nearby)])
    pad(selection, codebase, nearby)
    return Context(selection.files(), forced=forced, short=selection.size < FEWEST_LINES)


def _best_first(ranked: UnitsBySource, selection: ShownUnits) -> list[Place]:
    by_file = [
        [Place(source, unit) for unit in units if _is_code(unit) and selection.shows(source, unit)]
        for source, units in ranked.items()
    ]
    return list(filter(None, chain.from_iterable(zip_longest(*by_file))))


def _beyond(buggy: Sequence[CodeFile], selection: ShownUnits) -> list[Place]:
    others = (source for source in selection.units if source not in buggy)
    return _best_first({source: source.units for source in others}, selection)


def _is_code(unit: Unit) -> bool:
    return unit.kind not in (UnitKind.IMPORT, UnitKind.BLOCK) and not unit.test
