"""A language's recipe fields in words, read from the class that defines them."""

import inspect
import re
from collections.abc import Sequence

import msgspec

from grading.core.task import Language
from grading.languages.registry import ecosystem_for

_FIELD = re.compile(r"^((?: +# .*\n)*) +(\w+): ", re.MULTILINE)


def described_fields(language: Language, names: Sequence[str]) -> str:
    """A line for each: its name, its type and the comment above it."""
    recipe_type = ecosystem_for(language).recipe_type
    comments = {name: comment for comment, name in _FIELD.findall(inspect.getsource(recipe_type))}
    kinds = {
        field.name: msgspec.inspect.type_info(field.type) for field in msgspec.structs.fields(recipe_type)
    }
    lines = (f"- {name} ({_in_words(kinds[name])}) {comments[name].replace('# ', '')}" for name in names)
    return "\n".join(" ".join(line.split()) for line in lines)


def _in_words(kind: msgspec.inspect.Type) -> str:
    match kind:
        case msgspec.inspect.LiteralType(values=values):
            return " or ".join(f'"{value}"' for value in values)
        case msgspec.inspect.EnumType(cls=choices):
            return " or ".join(f'"{choice.value}"' for choice in choices)
        case msgspec.inspect.BoolType():
            return "true or false"
        case msgspec.inspect.VarTupleType():
            return "list of texts"
        case msgspec.inspect.DateType():
            return "day"
    return "text"
