"""Add lines to a finished context, or drop some, within the window."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from curation.errors import Refused
from curation.slicing.context import Context, ContextFile, Mending
from curation.slicing.ranges import Range, gaps_in, lines_in, ranges_of, without
from curation.slicing.shown_units import FEWEST_LINES, MOST_LINES, SHORTEST_GAP
from curation.slicing.source import CodeFile
from curation.slicing.spans import Span, snapped, units_in
from grading.languages.syntax import Unit, UnitKind, split_lines
from grading.patches.gaps import with_gaps

WHY = "added by a reviewer"


class WindowFull(Refused):
    """The lines would fit if others were dropped."""


def lines_used(files: Sequence[ContextFile]) -> int:
    """Gap markers count, as a model reads them too."""
    return sum(len(split_lines(file.content)) for file in files)


def lines_free(used: int) -> int:
    return max(MOST_LINES - used, 0)


def whole_units(source: CodeFile, span: Span | None) -> Span:
    """What a change is about. Without a span, that is all of the file."""
    span = span or Span(1, len(source.lines))
    if (units := snapped(source, span)) is None:
        raise Refused(f"{source.path} has no code in lines {span.first} to {span.last}, tests aside.")
    return units


def add_span(context: Context, source: CodeFile, span: Span) -> Context:
    """With the headers and imports that it needs. `check_window` says whether it fits."""
    before = context.file(source.path)
    mending = _mending_of(before)
    after = _mended(source, replace(mending, added=(*mending.added, (span.first, span.last))), before)
    if after == before:
        raise Refused(f"The context has {span.name} already.")
    return _with_file(context, source.path, after)


def drop_span(
    context: Context, source: CodeFile, span: Span, edited: Mapping[str, Sequence[Range]]
) -> Context:
    """What was added as one piece goes as it came, and leaves the file as it was before."""
    before = context.file(source.path)
    if before is None or not any(span.overlaps(*each) for each in before.ranges):
        raise Refused(f"The context does not have {span.name}.")
    mending = _mending_of(before)
    others = tuple(each for each in mending.added if each != (span.first, span.last))
    after = _mended(source, replace(mending, added=others), before) if others != mending.added else before
    if after == before:
        if any(span.overlaps(*each) for each in edited.get(source.path, ())):
            raise Refused(f"The fix edits {span.name}, so it cannot be dropped.")
        after = _mended(source, _cut(source, mending, span), before)
        if source.path not in edited and source.is_hollow(_units_within(source, after.ranges)):
            return _with_file(context, source.path, None)
    if after == before or (source.path in edited and not after.ranges):
        raise Refused(f"The code around {span.name} needs it, so it cannot be dropped alone.")
    return _with_file(context, source.path, after if after.ranges else None)


def drop_file(context: Context, path: str, edited: Collection[str]) -> Context:
    if context.file(path) is None:
        raise Refused(f"{path} is not in the context.")
    if path in edited:
        raise Refused(f"The fix edits {path}, so it cannot be dropped.")
    return _with_file(context, path, None)


def check_window(before: Context, after: Context, measured: Context, name: str) -> None:
    """A context that was measured short may always go back to that length."""
    used, wanted = lines_used(before.files), lines_used(after.files)
    if wanted > max(used, MOST_LINES):
        free = lines_free(used)
        advice = "Add only a part of it" if wanted - used > MOST_LINES // 2 else "Drop something first"
        raise WindowFull(
            f"There is no room for {name}. Lines needed: {wanted - used:,}. "
            f"Lines free: {free:,} of {MOST_LINES:,}. {advice}."
        )
    if wanted < min(used, fewest := min(FEWEST_LINES, lines_used(measured.files))):
        raise Refused(
            f"Dropping {name} would leave {wanted:,} lines, and this context needs {fewest:,}. "
            "Add something else first."
        )


def _with_file(context: Context, path: str, file: ContextFile | None) -> Context:
    by_path = {each.path: each for each in context.files} | {path: file}
    files = tuple(filter(None, by_path.values()))
    return replace(context, files=files, short=lines_used(files) < FEWEST_LINES)


def _mending_of(file: ContextFile | None) -> Mending:
    return (file.mending or Mending(file.ranges)) if file else Mending(())


def _cut(source: CodeFile, mending: Mending, span: Span) -> Mending:
    """The headers, braces and imports of the remaining units stay."""
    units = _units_within(source, mending.sliced)
    remaining = [unit for unit in units if not span.overlaps(unit.first, unit.last)]
    needed = _lines_with_support(source, [unit for unit in remaining if unit.kind is not UnitKind.FOOTER])
    sliced = lines_in(mending.sliced) - (set(span.lines) - needed)
    return Mending(ranges_of(sliced), tuple(without(mending.added, span.lines)))


def _mended(source: CodeFile, mending: Mending, before: ContextFile | None) -> ContextFile:
    units = [unit for each in mending.added for unit in units_in(source, Span(*each))]
    unasked_licence = set(source.licence_header) - lines_in(mending.added)
    sliced = lines_in(mending.sliced)
    lines = sliced | (_lines_with_support(source, units) - unasked_licence)
    new = lines - sliced
    for first, last in gaps_in(ranges_of(lines), len(source.lines)):
        if last - first + 1 < SHORTEST_GAP and (first - 1 in new or last + 1 in new):
            lines |= set(range(first, last + 1)) - unasked_licence
    ranges = ranges_of(lines)
    content = with_gaps(source.path, source.lines, ranges)
    why = before.why if before else WHY
    return ContextFile(source.path, content, ranges, len(source.lines), why, mending)


def _units_within(source: CodeFile, ranges: Sequence[Range]) -> list[Unit]:
    lines = lines_in(ranges)
    return [unit for unit in source.units if unit.last in lines]


def _lines_with_support(source: CodeFile, units: Sequence[Unit]) -> set[int]:
    return {line for unit in source.with_support(units) for line in unit.lines} if units else set()
