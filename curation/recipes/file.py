"""The recipes file, which carries recipes from one installation to another."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from io import BytesIO

import msgspec

from curation.recipes.changes import BadRecipe, checked, read_toml
from curation.sources.checks import check_repo, quoted
from curation.sources.record import InvalidRow
from grading.core.data_files import UnreadableFile, whole_text
from grading.core.recipes import ADD, Settings, as_toml
from grading.core.task import Language

FORMAT_VERSION = 1
MOST_BYTES = 5_000_000
LONGEST_MODEL = 200


@dataclass(frozen=True)
class RecipeEntry:
    repo: str
    language: Language
    first_day: date | None = None
    last_day: date | None = None
    learned: bool = False
    changes: Settings = field(default_factory=dict)
    # The model that suggested it, if one did.
    model: str = ""

    @property
    def scope(self) -> tuple[object, ...]:
        return self.repo.lower(), self.language, self.first_day, self.last_day, self.learned, self.model


def write_recipes(entries: Iterable[RecipeEntry]) -> str:
    return "\n".join([f"format_version = {FORMAT_VERSION}\n", *map(_as_table, entries)])


def _as_table(entry: RecipeEntry) -> str:
    """Left to itself, the writer would put a short entry on one line."""
    fields = vars(entry) | {"learned": entry.learned or None, "model": entry.model or None}
    return "[" + as_toml({"recipe": fields}).replace("]", "]]", 1)


def read_recipes(data: bytes) -> list[RecipeEntry]:
    document = read_toml(_decode(data))
    _check_version(document.pop("format_version", None))
    tables = document.pop("recipe", [])
    if document:
        raise BadRecipe(
            f"{quoted(next(iter(document)))} is unknown here. Each recipe starts with [[recipe]]."
        )
    if not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
        raise BadRecipe("Each recipe starts with [[recipe]], in double brackets.")
    entries: list[RecipeEntry] = []
    numbers: dict[object, int] = {}
    for number, table in enumerate(tables, 1):
        try:
            entry = checked_entry(_entry(table))
        except BadRecipe as error:
            raise BadRecipe(f"Recipe {number}, for {quoted(str(table.get('repo', '')))}: {error}") from error
        if numbers.setdefault(entry.scope, number) != number and not entry.learned:
            raise BadRecipe(
                f"Recipes {numbers[entry.scope]} and {number} are for the same commits. Keep one."
            )
        entries.append(entry)
    return entries


def checked_entry(entry: RecipeEntry) -> RecipeEntry:
    if entry.first_day and entry.last_day and entry.first_day > entry.last_day:
        raise BadRecipe(f"The first day, {entry.first_day}, is after the last, {entry.last_day}.")
    if entry.model and not entry.learned:
        raise BadRecipe("A model's recipe needs learned = true. To make it yours, remove its model line.")
    if len(entry.model) > LONGEST_MODEL or not entry.model.isprintable():
        raise BadRecipe(f"model must be a name of up to {LONGEST_MODEL} characters.")
    try:
        repo = check_repo(entry.repo)
    except InvalidRow as error:
        raise BadRecipe(str(error)) from error
    return replace(entry, repo=repo, changes=checked(entry.language, entry.changes))


def _decode(data: bytes) -> str:
    if len(data) > MOST_BYTES:
        raise BadRecipe(f"The file is over {MOST_BYTES // 1_000_000} MB, so it is not a recipes file.")
    try:
        return whole_text(BytesIO(data))
    except UnreadableFile as error:
        raise BadRecipe(str(error)) from error


def _check_version(version: object) -> None:
    if type(version) is int and version > FORMAT_VERSION:
        raise BadRecipe(f"This file has format_version {version}. Upgrade PatchBench to load it.")
    if version not in (FORMAT_VERSION, str(FORMAT_VERSION)):
        raise BadRecipe(f"A recipes file starts with the line: format_version = {FORMAT_VERSION}")


def _entry(table: Settings) -> RecipeEntry:
    known = RecipeEntry.__annotations__
    if unknown := [key for key in table if key not in known]:
        place = f"[recipe.changes.{ADD}]" if unknown[0] == ADD else "[recipe.changes]"
        raise BadRecipe(
            f"{quoted(unknown[0])} is not one of {', '.join(known)}. A recipe's own fields go under {place}."
        )
    language = str(table.get("language", "")).strip().lower()
    if language not in tuple(Language):
        raise BadRecipe(f"language must be one of {', '.join(Language)}, not {quoted(language)}.")
    try:
        return msgspec.convert(table | {"language": language}, RecipeEntry)
    except msgspec.ValidationError as error:
        hint = " Write a day as 2024-01-31." if "_day" in str(error) else ""
        raise BadRecipe(f"{error}.{hint}") from error
