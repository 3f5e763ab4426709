"""Which rows show which fixes, and which to leave out so that none does."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Exposures:
    """Sets of rows are bits by place in `ids`, since planted bugs can make millions of pairs."""

    ids: tuple[str, ...]
    # For each row, the others that show its fix.
    shown_in: tuple[int, ...]

    def exposed(self, among: Collection[str]) -> dict[str, str]:
        """A sentence for each of these rows whose fix another of them shows."""
        present = self._bits(among)
        found = ((place, self.shown_in[place] & present) for place in _places(present))
        return {self.ids[place]: self._readable_in(viewers) for place, viewers in found if viewers}

    def to_leave_out(self, among: Collection[str]) -> dict[str, str]:
        """With a sentence for each. Either row of a pair may go, and none goes that could have stayed."""
        present = self._bits(among)
        shows = [0] * len(self.ids)
        for place in _places(present):
            for viewer in _places(self.shown_in[place] & present):
                shows[viewer] |= 1 << place
        kept = _apart([one | other for one, other in zip(self.shown_in, shows, strict=True)], present)
        return {
            self.ids[place]: self._readable_in(viewers)
            if (viewers := self.shown_in[place] & kept)
            else f"It shows the fix of {self._named(shows[place] & kept)}."
            for place in _places(present & ~kept)
        }

    def _bits(self, ids: Collection[str]) -> int:
        return sum(1 << place for place, row_id in enumerate(self.ids) if row_id in ids)

    def _readable_in(self, viewers: int) -> str:
        return f"Its fix can be read in {self._named(viewers)}."

    def _named(self, rows: int) -> str:
        first, more = self.ids[next(_places(rows))], rows.bit_count() - 1
        return f"{first} and {more:,} more" if more else first


def _apart(clashes: list[int], left: int) -> int:
    """Keeps the row that costs the fewest others, again and again. The very best choice is NP-hard."""
    kept = 0
    while left:
        costs = {place: (clashes[place] & left).bit_count() for place in _places(left)}
        free = [place for place, cost in costs.items() if not cost]
        for place in free or [min(costs, key=costs.__getitem__)]:
            kept |= 1 << place
            left &= ~(clashes[place] | 1 << place)
    return kept


def _places(bits: int) -> Iterator[int]:
    return (place for place, digit in enumerate(reversed(f"{bits:b}")) if digit == "1")
