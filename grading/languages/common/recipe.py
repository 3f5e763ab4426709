"""What the recipes of all languages share."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from difflib import get_close_matches
from itertools import chain
from typing import ClassVar, Self

import msgspec

from grading.core.recipes import settings_of
from grading.core.results import Environment
from grading.languages.common.placeholders import placeholder_problems
from grading.languages.common.services import service_problems
from grading.workspace.toolchains.conda import check_conda_packages

_WRONG_TYPE = re.compile(r"Expected `(str|array|bool)`, got `\w+` - at `\$\.(.+)`")
_WRONG_CHOICE = re.compile(r"Invalid enum value (.*) - at `\$\.(\w+)`", re.DOTALL)
# TOML reads a bare version as a number, and 3.10 as 3.1.
_TYPES = {"str": 'a text in quotes, as in "3.10"', "array": "a list of texts", "bool": "true or false"}


class BaseRecipe(msgspec.Struct, frozen=True, kw_only=True):
    """Field names are stored keys, and the `repr` is part of the keys of cached environments."""

    # The fields that belong to one row, such as its date. They never carry over to another.
    row_fields: ClassVar[tuple[str, ...]] = ()
    # These are written only when not empty, so that a recipe without them is stored and cached as it was.
    optional_fields: ClassVar[tuple[str, ...]] = (
        "run_command",
        "run_reports",
        "run_files",
        "services",
        "generate",
    )

    # A shell command that takes the place of the language's runner. See docs/curating/any-runner.md.
    run_command: str = ""
    # Globs for the reports of a runner that chooses where to write them.
    run_reports: tuple[str, ...] = ()
    # Globs for the test files that the command takes, where the language's rules would choose others.
    run_files: tuple[str, ...] = ()
    # What must be listening on the loopback while the tests run. See docs/curating/services.md.
    services: tuple[str, ...] = ()
    # Shell lines, run offline in each state, whose files join it. See docs/curating/own-commands.md.
    generate: tuple[str, ...] = ()

    def __repr__(self) -> str:
        shown = filter(self._is_written, self.__struct_fields__)
        return f"{type(self).__name__}({', '.join(f'{key}={getattr(self, key)!r}' for key in shown)})"

    @classmethod
    def read(cls, values: Mapping[str, object]) -> Self:
        """Raises ValueError with the cause."""
        cls.check_keys(values)
        try:
            recipe = msgspec.convert(values, cls)
        except msgspec.ValidationError as error:
            if found := _WRONG_TYPE.fullmatch(str(error)):
                raise ValueError(f"{found[2]} must be {_TYPES[found[1]]}.") from error
            if found := _WRONG_CHOICE.fullmatch(str(error)):
                choices = ", ".join(cls._choices(found[2]))
                raise ValueError(f"{found[2]} must be one of {choices}, not {found[1][:60]}.") from error
            raise
        # These two fields mean the same in every language that has them.
        check_conda_packages(getattr(recipe, "conda_packages", ()))
        for name in getattr(recipe, "env", ()):
            if not re.fullmatch(r"[A-Za-z_]\w*", name):
                raise ValueError(f"In env, {name!r} cannot be the name of an environment variable.")
        if problem := next(chain(recipe.problems(), recipe._shared_problems()), None):
            raise ValueError(problem)
        return recipe

    @classmethod
    def check_keys(cls, keys: Iterable[str]) -> None:
        for key in keys:
            if key not in cls.__struct_fields__:
                near = get_close_matches(key.lower(), cls.__struct_fields__, 1)
                hint = f"Did you mean {near[0]}?" if near else f"It has {', '.join(cls.__struct_fields__)}."
                raise ValueError(f"The recipe has no field {key[:60]!r}. {hint}")

    @classmethod
    def _choices(cls, key: str) -> list[str]:
        kind = next(field.type for field in msgspec.structs.fields(cls) if field.name == key)
        [schema], named = msgspec.json.schema_components([kind])
        parts = [schema, *schema.get("anyOf", ()), *named.values()]
        return [choice or '""' for part in parts for choice in part.get("enum", ())]

    def problems(self) -> Iterator[str]:
        """A sentence for each value that has the right type, yet cannot be used."""
        yield from ()

    def _shared_problems(self) -> Iterator[str]:
        if "\0" in self.run_command or self.run_command.isspace():
            yield 'run_command must be a shell command, such as "bats --tap {files}".'
        yield from placeholder_problems(self.run_command)
        for key in ("run_reports", "run_files"):
            for pattern in getattr(self, key):
                if not self.run_command:
                    yield f"{key} belongs to a run_command, and the recipe has none."
                if "\0" in pattern or {"", ".", ".."}.intersection(pattern.split("/")):
                    yield f"In {key}, {pattern!r} is not a plain path or glob inside the repository."
        if any("\0" in line or not line.strip() for line in self.generate):
            yield 'generate must list shell commands, such as ["make tables"].'
        yield from service_problems(self.services)

    def runner_name(self) -> str:
        """Empty where only a built testbed can tell."""
        return ""

    def environment(self, toolchain: str = "", lock: str = "", runner: str = "") -> Environment:
        settings = {key: value for key, value in settings_of(self).items() if self._is_written(key)}
        return Environment(runner or self.runner_name(), toolchain, lock, settings)

    def _is_written(self, key: str) -> bool:
        return key not in self.optional_fields or bool(getattr(self, key))


def day_problems(as_of: str) -> Iterator[str]:
    """For a day that is held as text, and may be left empty."""
    try:
        msgspec.convert(as_of or None, date | None)
    except msgspec.ValidationError:
        yield f"as_of must be a day, such as 2024-07-22, not {as_of!r}."


def extended(present: Iterable[str], more: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*present, *more]))
