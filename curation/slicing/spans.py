"""The stretches of a file that a person can add to a context or drop: definitions, and the units between."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from curation.slicing.links import DEFAULT
from curation.slicing.related import known_as
from curation.slicing.source import CodeFile, Place
from grading.languages.syntax import Unit, UnitKind

LONGEST_NAME = 45


@dataclass(frozen=True)
class Span:
    # Counted from 1, both ends included.
    first: int
    last: int
    name: str = ""

    @property
    def lines(self) -> range:
        return range(self.first, self.last + 1)

    def overlaps(self, first: int, last: int) -> bool:
        return self.first <= last and first <= self.last


def definitions(source: CodeFile) -> Iterator[Span]:
    """One for each name that the file defines, tests aside. A class reaches as far as its last member."""
    ends = {header: unit.last for unit in source.units for header in unit.ancestors()}
    for unit in source.units:
        if not unit.test and unit.kind is not UnitKind.IMPORT:
            own = unit.qualified_name if unit.name else ""
            others = (known_as(Place(source, unit)) if name == DEFAULT else name for name in unit.aliases)
            for name in dict.fromkeys(filter(None, [own, *others])):
                yield Span(_first_line(source, unit), ends.get(unit, unit.last), name)


def units_in(source: CodeFile, span: Span) -> list[Unit]:
    """Closing braces follow their headers, and tests inside a file stay out of the context."""
    units = (unit for unit in source.units if span.overlaps(unit.first, unit.last))
    return [unit for unit in units if not unit.test and unit.kind is not UnitKind.FOOTER]


def parts_of(source: CodeFile, span: Span) -> Iterator[Span]:
    """Its units, each with a name. Imports in a row count as one."""
    for are_imports, run in groupby(units_in(source, span), key=lambda unit: unit.kind is UnitKind.IMPORT):
        units = list(run)
        if are_imports:
            yield Span(_first_line(source, units[0]), units[-1].last, "imports")
        else:
            yield from (Span(_first_line(source, unit), unit.last, _name(source, unit)) for unit in units)


def snapped(source: CodeFile, span: Span) -> Span | None:
    """Widened to whole units, and named for a sentence. None if it holds none."""
    if not (units := units_in(source, span)):
        return None
    first = min(max(span.first, 1), _first_line(source, units[0]))
    last = max(min(span.last, len(source.lines)), units[-1].last)
    if (first, last) == (1, len(source.lines)):
        return Span(first, last, source.path)
    names = (each.name for each in definitions(source) if (each.first, each.last) == (first, last))
    return Span(first, last, f"{next(names, f'lines {first} to {last}')} of {source.path}")


def _first_line(source: CodeFile, unit: Unit) -> int:
    header = source.licence_header
    return header.stop if unit.first in header and unit.last not in header else unit.first


def _name(source: CodeFile, unit: Unit) -> str:
    if unit.name:
        return f"{unit.qualified_name} (header)" if unit.kind is UnitKind.HEADER else unit.qualified_name
    lines = (line.strip() for line in source.lines[_first_line(source, unit) - 1 : unit.last])
    return next((line for line in lines if any(map(str.isalnum, line))), "…")[:LONGEST_NAME]
