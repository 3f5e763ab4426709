"""One file of the buggy state, parsed when its units are first needed."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from curation.slicing.licence_headers import licence_header
from grading.languages.file_roles import Role, role_of
from grading.languages.syntax import Import, Unit, UnitKind, split_lines, units_of

WORD = re.compile(r"[\w$]+")
# Rows of one repository share most of their files.
_parsed = lru_cache(maxsize=128)(units_of)


@dataclass(frozen=True, eq=False)
class CodeFile:
    path: str
    text: str

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @cached_property
    def role(self) -> Role:
        return role_of(self.path, self.text)

    @cached_property
    def words(self) -> frozenset[str]:
        """Much cheaper than the units, so it decides whether a file is worth parsing."""
        return frozenset(WORD.findall(self.text))

    @cached_property
    def units(self) -> tuple[Unit, ...]:
        # A bundle is often one function, which no window could hold: read as nameless, it falls into blocks.
        return _parsed("" if self.role is Role.GENERATED else self.path, self.text)

    @cached_property
    def licence_header(self) -> range:
        return licence_header(self.path, self.lines)

    @cached_property
    def import_units(self) -> list[Unit]:
        return [unit for unit in self.units if unit.kind is UnitKind.IMPORT]

    @cached_property
    def imports(self) -> list[Import]:
        """Each import once, those inside functions too."""
        return list(dict.fromkeys(found for unit in self.units for found in unit.imports))

    @cached_property
    def definitions(self) -> dict[str, list[Unit]]:
        by_name = defaultdict(list)
        for unit in self.units:
            for name in dict.fromkeys(filter(None, (unit.name, *unit.aliases))):
                by_name[name].append(unit)
        return dict(by_name)

    @cached_property
    def _children(self) -> dict[Unit | None, list[Unit]]:
        by_parent = defaultdict(list)
        for unit in self.units:
            by_parent[unit.parent].append(unit)
        return dict(by_parent)

    def top_level(self, name: str) -> list[Unit]:
        return [
            unit
            for unit in self.definitions.get(name, ())
            if not (unit.parent and unit.parent.qualified_name) and (not unit.owner or name in unit.aliases)
        ]

    def members(self, header: Unit) -> list[Unit]:
        return self._children.get(header, [])

    def opening(self, header: Unit) -> list[Unit]:
        """A class as far as its first function, which is usually the constructor."""
        members = [unit for unit in self.members(header) if unit.kind is not UnitKind.HEADER]
        functions = (index for index, unit in enumerate(members) if unit.kind is UnitKind.FUNCTION)
        return members[: next(functions, len(members)) + 1]

    def is_hollow(self, shown: Collection[Unit]) -> bool:
        """Whether these are only headers, imports and comments, and yet not all of the file."""
        return not any(map(self._says_something, shown)) and not all(
            unit in shown or unit.test for unit in self.units
        )

    def _says_something(self, unit: Unit) -> bool:
        match unit.kind:
            case UnitKind.STATEMENT:
                # A docstring has neither, nor has `pass`.
                return bool(unit.name or unit.references)
            case UnitKind.BLOCK:
                return all(each.kind is UnitKind.BLOCK for each in self.units)
        return unit.kind is UnitKind.FUNCTION

    def text_of(self, unit: Unit) -> str:
        return "".join(self.lines[unit.first - 1 : unit.last])

    def imports_around(self, units: Iterable[Unit]) -> list[Unit]:
        """The import units that reach these: not those of another class or inner module."""
        scopes = {"", *(header.qualified_name for unit in units for header in unit.ancestors())}
        return [unit for unit in self.import_units if not unit.parent or unit.parent.qualified_name in scopes]

    def with_support(self, units: Iterable[Unit]) -> set[Unit]:
        """The units, what encloses them, and the imports that any of those use."""
        shown = self._enclosed(units)
        names = {"*"}.union(*(unit.references for unit in shown))
        imports = self.imports_around(shown)
        return shown | self._enclosed(u for u in imports if any(found.alias in names for found in u.imports))

    def _enclosed(self, units: Iterable[Unit]) -> set[Unit]:
        shown = {each for unit in units for each in (unit, *unit.ancestors())}
        return shown | {
            last for unit in shown for last in self.members(unit)[-1:] if last.kind is UnitKind.FOOTER
        }


class Place(NamedTuple):
    source: CodeFile
    unit: Unit
