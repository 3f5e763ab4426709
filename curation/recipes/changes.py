"""Reading and checking the changes that one recipe makes."""

import re
import tomllib
from collections.abc import Iterator
from datetime import date, time
from typing import Any

from curation.sources.checks import quoted
from grading.core.recipes import ADD, UNSET, Settings, changed
from grading.core.task import Language
from grading.languages.registry import ecosystem_for

MOST_DEPTH = 6
# What a word processor or a web page leaves in pasted text.
_LOOKALIKES = {
    "[\u2018\u2019\u201c\u201d]": " Quotes must be straight, not curly.",
    "\xa0": " Retype the no-break spaces as plain ones.",
    "(?m)^```": " Remove the lines of backticks.",
}


class BadRecipe(ValueError):
    """The message names the cause."""


def read_toml(text: str) -> Settings:
    try:
        return tomllib.loads(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")))
    except (ValueError, RecursionError) as error:
        hint = "".join(saved for sign, saved in _LOOKALIKES.items() if re.search(sign, text))
        raise BadRecipe(f"This is not valid TOML: {error}.{hint}") from error


def checked(language: Language, table: Settings) -> Settings:
    """The changes as plain JSON values, once the language has accepted them."""
    changes: Settings = _plain(table)
    ecosystem = ecosystem_for(language)
    try:
        ecosystem.recipe_type.check_keys(keys_of(changes))
        for key, more in changes.get(ADD, {}).items():
            _check_addition(key, more, ecosystem.example[key])
        ecosystem.check(changed(ecosystem.example, changes))
    except ValueError as error:
        raise BadRecipe(str(error)) from error
    return changes


def keys_of(changes: Settings) -> Iterator[str]:
    added, unset = changes.get(ADD, {}), changes.get(UNSET, [])
    if not isinstance(added, dict):
        raise BadRecipe(f"{ADD} must be a table: write [{ADD}], and below it the lists to extend.")
    if not (isinstance(unset, list) and all(isinstance(key, str) for key in unset)):
        raise BadRecipe(f"{UNSET} must be a list of field names.")
    if UNSET in added:
        raise BadRecipe(f"Write {UNSET} above [{ADD}].")
    yield from (key for key in [*changes, *added, *unset] if key not in (ADD, UNSET))


def _check_addition(key: str, more: object, typical: object) -> None:
    if not isinstance(typical, list | tuple | dict):
        raise BadRecipe(f"{key} holds one value, so nothing can be added to it. Set it above [{ADD}].")
    if not isinstance(more, dict if isinstance(typical, dict) else list):
        raise BadRecipe(
            f"{ADD}.{key} must be {'a table' if isinstance(typical, dict) else 'a list, in [ ]'}."
        )


def _plain(value: Any, depth: int = 0) -> Any:
    if depth > MOST_DEPTH:
        raise BadRecipe("The values are nested too deeply.")
    if isinstance(value, dict):
        return {_plain(key): _plain(each, depth + 1) for key, each in value.items()}
    if isinstance(value, list):
        return [_plain(each, depth + 1) for each in value]
    if isinstance(value, str) and "\0" in value:
        raise BadRecipe(f"{quoted(value)} holds a NUL character, which no command can take.")
    return value.isoformat() if isinstance(value, date | time) else value
