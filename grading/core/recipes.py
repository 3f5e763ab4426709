"""Recipes that people wrote or that worked before, held as changes to what the rules propose.

Changes are a recipe's own keys with their new values, and two more: `add` extends lists and tables, and
`unset` returns keys to their defaults. So each row keeps whatever its own manifests say about the rest.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any

import msgspec
import tomli_w

Settings = dict[str, Any]

ADD, UNSET = "add", "unset"
# How many days outside its period a learned recipe is still worth the first try.
REACH = 180

_FLAT_LIST = re.compile(r"(?<= = )\[\n((?:  [^\s\[].*,\n)+)\]")
_SHORT_LIST = 60


@dataclass(frozen=True)
class SavedRecipe:
    """Changes for the commits of a period. Either end may be open."""

    changes: Settings
    first_day: date | None = None
    last_day: date | None = None
    learned: bool = False
    id: int | None = None
    # The model that suggested it, if one did.
    model: str = ""

    @property
    def is_firm(self) -> bool:
        """It was written for the repository, so the rules may mend the rest but not what it sets."""
        return not self.learned or bool(self.model)

    @property
    def span(self) -> int:
        return ((self.last_day or date.max) - (self.first_day or date.min)).days

    def distance(self, day: date) -> int:
        return max(((self.first_day or day) - day).days, (day - (self.last_day or day)).days, 0)

    def covers(self, day: date) -> bool:
        return self.distance(day) <= (REACH if self.learned else 0)


class Attempt(msgspec.Struct, frozen=True):
    """A recipe that a run tried."""

    # The day of the row's commit.
    day: date
    recipe: Settings
    # What of it could serve another row.
    changes: Settings = {}
    # What it started from, if not from the rules alone. Stored values call it `advice`.
    saved: SavedRecipe | None = msgspec.field(default=None, name="advice")


def choose(offers: Iterable[SavedRecipe], day: date) -> SavedRecipe | None:
    """An admin's before a learned one, then the nearest, then a model's or the narrowest, then the first."""
    fitting = (saved for saved in offers if saved.covers(day))
    return min(
        fitting,
        key=lambda saved: (saved.learned, saved.distance(day), -1 if saved.model else saved.span),
        default=None,
    )


def settings_of(recipe: object) -> Settings:
    """A language's recipe as plain JSON values."""
    return msgspec.json.decode(msgspec.json.encode(recipe), type=Settings)


def changed(recipe: Settings, changes: Settings) -> Settings:
    """Making the same changes again changes nothing more."""
    result = {key: value for key, value in recipe.items() if key not in changes.get(UNSET, ())}
    result |= {key: value for key, value in changes.items() if key not in (ADD, UNSET)}
    for key, more in changes.get(ADD, {}).items():
        present = result.get(key)
        if isinstance(more, dict):
            result[key] = (present if isinstance(present, dict) else {}) | more
        elif not isinstance(present, list | tuple):
            result[key] = more
        elif any(item not in present for item in more):
            # Appended whole, since a list of options may need a flag twice.
            result[key] = [*present, *more]
    return result


def difference(old: Settings, new: Settings, ignoring: Collection[str] = ()) -> Settings:
    """The changes that turn one recipe into the other."""
    old, new = without_nulls(old), without_nulls(new)
    changes: Settings = {}
    for key in old | new:
        if key in ignoring or old.get(key) == new.get(key):
            continue
        if key not in new:
            changes.setdefault(UNSET, []).append(key)
        elif more := _growth(old.get(key), new[key]):
            changes.setdefault(ADD, {})[key] = more
        else:
            changes[key] = new[key]
    return changes


def _growth(old: Any, new: Any) -> Any:
    if isinstance(old, list) and isinstance(new, list) and new[: len(old)] == old:
        more = new[len(old) :]
        return more if any(item not in old for item in more) else None
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() <= new.keys():
        return {key: value for key, value in new.items() if old.get(key) != value}
    return None


def without_nulls(value: Any) -> Any:
    """TOML has none: an absent key takes its default."""
    if isinstance(value, dict):
        return {key: without_nulls(each) for key, each in value.items() if each is not None}
    if isinstance(value, list | tuple):
        return [without_nulls(each) for each in value if each is not None]
    return value


def as_toml(settings: Settings) -> str:
    return _FLAT_LIST.sub(_on_one_line, tomli_w.dumps(without_nulls(settings), indent=2))


def _on_one_line(found: re.Match[str]) -> str:
    """The writer gives each item a line, however short the list."""
    items = " ".join(line.strip() for line in found[1].split("\n")).removesuffix(", ")
    return f"[{items}]" if len(items) <= _SHORT_LIST else found[0]
