"""Choose what is shown of the buggy files: first blind to the fix, and only then with a check of it."""

import math
from collections.abc import Mapping, Sequence
from random import Random

from curation.slicing.shown_units import MOST_LINES, ShownUnits
from curation.slicing.source import CodeFile, Place
from grading.core.errors import Dropped, Reason
from grading.languages.file_roles import Role
from grading.languages.syntax import Unit, UnitKind

WHOLE_LINES = 1200
# Files that do not fit get a little more, since each line left out is a chance to miss the fix.
RANKED_LINES = 1350
# Beside code, other edited files get at most this each, and none of the code's first 1,200 lines.
SIDE_LINES = {Role.CHANGELOG: 80, Role.DOCUMENT: 300, Role.GENERATED: 200}
LONGEST_LANDMARK = 150
DECOYS_PER_UNIT = 4
WHY = "the fix edits it"

UnitsBySource = Mapping[CodeFile, Sequence[Unit]]


def select_ranked(ranked: UnitsBySource) -> ShownUnits:
    selection = ShownUnits(ranked)
    if sum(len(source.lines) for source in ranked) <= WHOLE_LINES:
        for source in ranked:
            selection.add(source, source.units, WHY, math.inf)
    else:
        _add_ranked(selection, ranked, RANKED_LINES)
    return selection


def missed(selection: ShownUnits, edited: UnitsBySource) -> list[Place]:
    places = (Place(source, unit) for source, units in edited.items() for unit in units)
    return [place for place in places if not selection.shows(*place)]


def select_forced(ranked: UnitsBySource, edited: UnitsBySource, blind: ShownUnits, seed: str) -> ShownUnits:
    """The core, then units that are as out of place as its missed ones, then the best of the ranking."""
    selection = select_core(edited)
    limit = min(MOST_LINES, max(RANKED_LINES, selection.size + RANKED_LINES // 2))
    decoy_limit = (selection.size + limit) // 2
    random = Random(seed.encode(errors="replace"))
    choices = [(place.source, _decoys(place, blind, edited, random)) for place in missed(blind, edited)]
    for turn in range(DECOYS_PER_UNIT):
        for source, decoys in choices:
            room = SIDE_LINES.get(source.role, MOST_LINES) - selection.size_of(source)
            selection.add(source, decoys[turn : turn + 1], WHY, min(decoy_limit, selection.size + room))
    _add_ranked(selection, ranked, limit)
    return selection


def select_core(edited: UnitsBySource) -> ShownUnits:
    selection = ShownUnits(edited)
    for source, units in edited.items():
        if units:
            selection.add(source, units, WHY, math.inf)
    if selection.size > MOST_LINES:
        largest = max(edited, key=lambda source: sum(len(unit.lines) for unit in edited[source]))
        raise Dropped(
            Reason.CORE_TOO_LARGE,
            f"The code that the fix edits takes {selection.size:,} lines with its imports and headers "
            f"(most of all in {largest.path}), and the context holds at most {MOST_LINES:,}.",
        )
    return selection


def _decoys(place: Place, blind: ShownUnits, edited: UnitsBySource, random: Random) -> list[Unit]:
    """Units that ranking also left out, drawn from those most like this one in kind and length."""
    source, model = place
    others = [unit for unit in source.units if not blind.shows(source, unit) and unit not in edited[source]]
    random.shuffle(others)
    others.sort(
        key=lambda unit: (
            unit.kind != model.kind or unit.test != model.test,
            abs(math.log(len(unit.lines) / len(model.lines))),
        )
    )
    alike = others[: DECOYS_PER_UNIT * 3]
    return random.sample(alike, len(alike))


def _add_ranked(selection: ShownUnits, ranked: UnitsBySource, limit: int) -> None:
    """Code comes before changelogs, documents and generated files."""
    code = {source: units for source, units in ranked.items() if source.role.is_source} or ranked
    others = (source for source in ranked if source not in code)
    sides = {source: max(SIDE_LINES[source.role] - selection.size_of(source), 0) for source in others}
    wanted = sum(min(len(source.lines), most) for source, most in sides.items())
    reserve = min(wanted, limit - WHOLE_LINES)
    _share(selection, ranked, dict.fromkeys(code, limit), limit - reserve)
    _share(selection, ranked, sides, limit)


def _share(selection: ShownUnits, ranked: UnitsBySource, most: Mapping[CodeFile, int], limit: int) -> None:
    """Each file gets an even share, and short files leave what they do not need to the longer ones."""
    sources = sorted(most, key=lambda source: (min(len(source.lines), most[source]), source.path))
    for done, source in enumerate(sources):
        share = min((limit - selection.size) // (len(sources) - done), most[source])
        _fill(selection, source, ranked[source], share)


def _fill(selection: ShownUnits, source: CodeFile, ranked: Sequence[Unit], share: int) -> None:
    start = selection.size
    units = [unit for unit in ranked if not unit.test] or ranked
    if selection.add(source, units, WHY, start + share):
        return
    # Fixes often add an import, and that is no likelier to rank well than any other.
    selection.add(source, source.imports_around([]), WHY, start + share // 4)
    for unit in [*_landmarks(source), *units]:
        if selection.size + len(unit.lines) <= start + share:
            selection.add(source, [unit], WHY, start + share)


def _landmarks(source: CodeFile) -> list[Unit]:
    """With the file's first, last and largest function on show, guessing those gains nothing from a slice."""
    functions = [unit for unit in source.units if unit.kind is UnitKind.FUNCTION and not unit.test]
    largest = sorted(functions, key=lambda unit: -len(unit.lines))[:1]
    return [
        unit for unit in (*functions[:1], *functions[-1:], *largest) if len(unit.lines) <= LONGEST_LANDMARK
    ]
