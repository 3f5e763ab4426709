"""What the context's pane offers to add or drop."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from curation.display.listings import Stretch, stretch_of
from curation.errors import Refused
from curation.slicing.adjustments import add_span, lines_used
from curation.slicing.catalogue import CodeIndex
from curation.slicing.context import Context
from curation.slicing.shown_units import SHORTEST_GAP
from curation.slicing.source import CodeFile
from curation.slicing.spans import Span, parts_of, units_in
from grading.languages.syntax import UnitKind

# A longer span is shown as a list of its units, each of which can be opened.
LONGEST_PREVIEW = 60


@dataclass(frozen=True)
class Offer:
    path: str
    span: Span
    shown_lines: int
    # All of it, or all that may be: tests inside it stay out.
    shown: bool
    # The fix edits some of it, and dropping it would not merely take an addition back.
    edited: bool

    @property
    def length(self) -> int:
        return len(self.span.lines)


@dataclass(frozen=True)
class Preview:
    offer: Offer
    # What adding it takes, with its headers, imports and gap markers. None if there is nothing to add.
    cost: int | None
    code: Stretch | None
    parts: list[Offer]


def offer(context: Context, contents: CodeIndex, path: str, span: Span) -> Offer:
    file = context.file(path)
    overlaps = (
        (min(last, span.last) - max(first, span.first) + 1 for first, last in file.ranges) if file else ()
    )
    was_added = file and file.mending and (span.first, span.last) in file.mending.added
    edited = any(span.overlaps(*each) for each in contents.edited.get(path, ()))
    shown_lines = sum(max(lines, 0) for lines in overlaps)
    shown = bool(was_added) or shown_lines == len(span.lines)
    return Offer(path, span, shown_lines, shown, edited and not was_added)


def preview(context: Context, contents: CodeIndex, source: CodeFile, span: Span) -> Preview:
    try:
        cost = lines_used(add_span(context, source, span).files) - lines_used(context.files)
    except Refused:
        cost = None
    parts = [offer(context, contents, source.path, part) for part in parts_of(source, span)]
    has_tests = any(unit.test and span.overlaps(unit.first, unit.last) for unit in source.units)
    is_short = len(span.lines) <= LONGEST_PREVIEW and not has_tests
    code = stretch_of(source, span) if is_short or (len(parts) == 1 and not has_tests) else None
    whole = offer(context, contents, source.path, span)
    return Preview(whole, cost, code, [] if code and len(parts) == 1 else parts)


def room_makers(context: Context, contents: CodeIndex, sources: Iterable[CodeFile]) -> list[Offer]:
    """The units in the context that can be dropped, the longest first."""
    offers = (offer(context, contents, each.path, part) for each in sources for part in _bodies(each))
    droppable = (each for each in offers if each.shown and not each.edited and each.length >= SHORTEST_GAP)
    return sorted(droppable, key=lambda each: -each.length)


def _bodies(source: CodeFile) -> Iterator[Span]:
    whole = Span(1, len(source.lines))
    supports = (UnitKind.IMPORT, UnitKind.HEADER)
    ends = {unit.last for unit in units_in(source, whole) if unit.kind not in supports}
    return (part for part in parts_of(source, whole) if part.last in ends)
