"""The units chosen so far, and how many lines they take."""

from collections.abc import Collection, Iterable

from curation.slicing.context import ContextFile
from curation.slicing.ranges import Range, size_of, without
from curation.slicing.source import CodeFile
from grading.languages.syntax import Unit
from grading.patches.gaps import with_gaps

FEWEST_LINES = 500
MOST_LINES = 1500
# Fewer lines than this read better than the marker that would replace them.
SHORTEST_GAP = 4


class ShownUnits:
    def __init__(self, buggy: Collection[CodeFile]) -> None:
        self._buggy = buggy
        self.units: dict[CodeFile, set[Unit]] = {}
        self._sizes: dict[CodeFile, int] = {}
        self._whys: dict[CodeFile, str] = {}

    @property
    def size(self) -> int:
        """Lines in all, gap markers included."""
        return sum(self._sizes.values())

    def size_of(self, source: CodeFile) -> int:
        return self._sizes.get(source, 0)

    def add(self, source: CodeFile, units: Iterable[Unit], why: str, limit: float) -> bool:
        """Add all of the units with their headers and imports, or none if the size would pass `limit`.

        A related file goes without its licence header, and is not begun with units that say nothing.
        """
        shown = self.units.get(source, set()) | source.with_support(units)
        ranges = self._ranges(source, shown)
        if source not in self._buggy and (not ranges or source.is_hollow(shown)):
            return False
        size = size_of(ranges, len(source.lines))
        if self.size - self.size_of(source) + size > limit:
            return False
        self.units[source], self._sizes[source] = shown, size
        self._whys.setdefault(source, why)
        return True

    def shows(self, source: CodeFile, unit: Unit) -> bool:
        ranges = self._ranges(source, self.units.get(source, ()))
        own = [(unit.first, unit.last)]
        wanted = own if source in self._buggy else without(own, source.licence_header)
        return all(any(first <= start and end <= last for first, last in ranges) for start, end in wanted)

    def files(self) -> tuple[ContextFile, ...]:
        ordered = sorted(self.units, key=lambda source: (source not in self._buggy, source.path))
        return tuple(self._file(source) for source in ordered)

    def _file(self, source: CodeFile) -> ContextFile:
        ranges = tuple(self._ranges(source, self.units[source]))
        content = with_gaps(source.path, source.lines, ranges)
        return ContextFile(source.path, content, ranges, len(source.lines), self._whys[source])

    def _ranges(self, source: CodeFile, units: Iterable[Unit]) -> list[Range]:
        ranges: list[Range] = []
        for first, last in sorted((unit.first, unit.last) for unit in units):
            if ranges and first - ranges[-1][1] <= SHORTEST_GAP:
                first = ranges.pop()[0]
            reaches_end = len(source.lines) - last < SHORTEST_GAP
            ranges.append((1 if first <= SHORTEST_GAP else first, len(source.lines) if reaches_end else last))
        return ranges if source in self._buggy else without(ranges, source.licence_header)
