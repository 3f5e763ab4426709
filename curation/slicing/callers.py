"""Find the code in other files that uses what is shown."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import PurePosixPath

from curation.slicing.codebase import Codebase
from curation.slicing.links import DEFAULT, Links
from curation.slicing.name_uses import Spelling
from curation.slicing.related import Related, is_definition, known_as, label
from curation.slicing.source import CodeFile, Place
from grading.languages.syntax import Unit, UnitKind

# The search reads the nearest files, and parses those of them that mention most.
FILES_TO_SEARCH = 300
FILES_TO_PARSE = 8
UNITS_TO_SEEK = 60
CALLING_FILES = 4
STRANGERS_SHARE = 0.25
CALLERS_PER_FILE = 3
SEVERAL_WORDS = re.compile(r"[a-z0-9](_[a-z]|[A-Z])")


def callers(links: Links, shown: Sequence[Place], nearby: Sequence[str]) -> Iterator[Related]:
    targets = _targets(shown)
    files = (list(_calls(links, source, targets)) for source in _mentioning(links.codebase, targets, nearby))
    for calls in islice(filter(None, files), CALLING_FILES):
        yield from calls[:CALLERS_PER_FILE]


def _targets(shown: Sequence[Place]) -> list[Place]:
    """The best-ranked definitions, each followed by the type that owns it."""
    places = (
        Place(source, each)
        for source, unit in shown[:UNITS_TO_SEEK]
        for each in (unit, *source.top_level(unit.owner)[:1], *unit.ancestors())
        if each.name or DEFAULT in each.aliases
    )
    return list(dict.fromkeys(filter(is_definition, places)))


def _mentioning(codebase: Codebase, targets: Sequence[Place], nearby: Sequence[str]) -> list[CodeFile]:
    weights: dict[PurePosixPath, dict[str, float]] = {}
    for rank, (source, unit) in enumerate(targets, 1):
        names = weights.setdefault(PurePosixPath(source.path), {})
        if not unit.owner or SEVERAL_WORDS.search(unit.name):
            names.setdefault(known_as(Place(source, unit)), 1 / rank)
    sources = filter(None, map(codebase.handwritten, nearby[:FILES_TO_SEARCH] if targets else ()))
    scores = {source: sum(_promise(source, *each) for each in weights.items()) for source in sources}
    return sorted(filter(scores.get, scores), key=lambda source: -scores[source])[:FILES_TO_PARSE]


def _promise(source: CodeFile, home: PurePosixPath, weights: Mapping[str, float]) -> float:
    """A file that names the other is likelier to mean its names, and may import its default under any."""
    score = sum(weight for name, weight in weights.items() if _mentions(source, name))
    return score + 1 / UNITS_TO_SEEK if _mentions(source, home.stem) else score * STRANGERS_SHARE


def _mentions(source: CodeFile, name: str) -> bool:
    return name in source.text and bool(
        re.search(rf"{re.escape(name)}\b(?<!\w{re.escape(name)})", source.text)
    )


def _calls(links: Links, source: CodeFile, targets: Sequence[Place]) -> Iterator[Related]:
    """A file's uses of the targets, best first. A namesake from elsewhere is no use of one."""
    names = {DEFAULT, *(name for _, unit in targets for name in (unit.name, unit.owner, *unit.aliases))}
    spelled = names | {wanted.alias for wanted in source.imports if wanted.name in ("", *names)}
    units = [unit for unit in source.units if unit.references & spelled]
    units = [unit for unit in units if unit.kind is not UnitKind.IMPORT and not unit.test]
    used = {unit: set(links.used_by(Place(source, unit), only=names)) for unit in units}
    known = {(place.source, place.unit.name) for places in used.values() for place in places}
    seen = set()
    for target in targets:
        knows_owner = (target.source, target.unit.owner) in known
        for unit in units:
            caller = Place(source, unit)
            if unit in seen:
                continue
            if target in used[unit]:
                verb = "calls" if _is_call(links.codebase, caller, target) else "uses"
            elif not (knows_owner and (verb := _method_use(caller, target.unit))):
                continue
            seen.add(unit)
            yield Related(source, [unit, *source.opening(unit)], f"{verb} {label(target, unit)}")


def _is_call(codebase: Codebase, caller: Place, target: Place) -> bool:
    aliases = (
        wanted.alias
        for wanted in caller.source.imports
        if wanted.name == target.unit.name
        or (not wanted.name and target.source.path in codebase.resolve(caller.source, wanted))
    )
    names = {known_as(target), *aliases}
    return target.unit.kind is UnitKind.FUNCTION and any(map(Spelling(caller).calls, names))


def _method_use(caller: Place, method: Unit) -> str:
    """Types are unknown, and a method called `get` could be anyone's. "" if nothing points at this one."""
    source, unit = caller
    if method.name not in unit.references:
        return ""
    spelling = Spelling(caller)
    qualifiers = spelling.qualifiers(method.name)
    if method.owner in qualifiers:
        return "calls" if spelling.calls(method.name) else "uses"
    on_a_value = any(not qualifier[:1].isupper() for qualifier in qualifiers)
    telling = method.owner in unit.references or SEVERAL_WORDS.search(method.name)
    if not (on_a_value and telling) or method.name in source.definitions:
        return ""
    return "may call" if spelling.calls(method.name) else "may use"
