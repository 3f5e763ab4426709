"""The row list's filters as flags. They go through the page's own form."""

from argparse import ArgumentParser
from typing import Any

from django import forms
from django.core.management.base import CommandError
from django.db.models import F, Q, QuerySet
from django.utils.datastructures import MultiValueDict

from curation.forms.filters import RowFilter
from curation.models import Row
from curation.sources.checks import storable

# The metavar and help of each flag whose field does not explain it.
_EXPLAINED = {
    "q": ("WORDS", "all in the id, upstream id, repository or title"),
    "repo": ("OWNER/NAME", "from that repository"),
    "batch": ("NUMBER", "from that import"),
    "reviewer": ("USERNAME", "reviewed by that person"),
    "reason": ("NAME", "why it is blocked or dropped, such as install_failed"),
    "sort": ("KEY", "such as repo, or --sort=-leak for descending"),
}


def add_list_filters(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("which rows, as in the row list's address").add_argument
    for name, field in RowFilter.base_fields.items():
        metavar, text = _EXPLAINED.get(name) or _explain(field)
        add(_flag(name), action="append", default=[], metavar=metavar, help=text)


def filtered_rows(options: dict[str, Any]) -> QuerySet[Row]:
    """Whoever can open the database acts as an admin, from whom no state is kept."""
    form = RowFilter(MultiValueDict({name: _values(name, options[name]) for name in RowFilter.base_fields}))
    for name, errors in form.errors.as_data().items():
        error, field = errors[0], form.fields[name]
        if error.code == "invalid_choice" and error.params:
            raise _misuse(name, f"give one of {_choices(field)}, not {error.params['value']!r}")
        raise _misuse(name, " ".join(error.messages))
    return form.in_state(form.in_any_state(Row.objects.annotate(shown_state=F("state")), Q(pk__in=[])))


def _values(name: str, given: list[str]) -> list[str]:
    field = RowFilter.base_fields[name]
    if isinstance(field, forms.MultipleChoiceField):
        given = [part for each in given for part in each.split(",")]
    elif len(given) > 1:
        raise _misuse(name, "give it only once")
    values = [storable(each).strip() for each in given]
    # In an address it means no filter, but here it is more likely a script's unset variable.
    if "" in values:
        raise _misuse(name, "the value is empty")
    is_a_code = isinstance(field, forms.ChoiceField) and not isinstance(field, forms.ModelChoiceField)
    return [each.lower() for each in values] if is_a_code else values


def _explain(field: forms.Field) -> tuple[str, str]:
    if (choices := _choices(field)) == "1, 0":
        return "1|0", f"{str(field.label).lower()}, or not"
    return "NAME", f"{'any' if isinstance(field, forms.MultipleChoiceField) else 'one'} of {choices}"


def _choices(field: forms.Field) -> str:
    shape = "{1}" if isinstance(field, forms.ModelChoiceField) else "{0}"
    return ", ".join(shape.format(*each) for each in getattr(field, "choices", ()) if each[0]) or "nobody"


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _misuse(name: str, problem: str) -> CommandError:
    return CommandError(f"{_flag(name)}: {problem}", returncode=2)
