"""Reading a request. Its schema fixes the public names and types, and the pages' form judges the values."""

from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from typing import Annotated, Any, TypeVar

from django.core.exceptions import NON_FIELD_ERRORS
from django.core.files.uploadedfile import UploadedFile
from django.forms import BaseForm
from django.http import HttpRequest
from pydantic import AfterValidator, BaseModel, ConfigDict, field_validator, model_validator

from curation.sources.checks import storable
from curation.sources.selection import repo_patterns
from curation.views.api.failures import BadFields

F = TypeVar("F", bound=BaseForm)

UNKNOWN = "There is no such field."


def _one_repo(text: str) -> str:
    if len(repo_patterns(text)) != 1:
        raise ValueError("Give one repository in each member of the list")
    return text


Repo = Annotated[str, AfterValidator(_one_repo)]


class Input(BaseModel):
    """By itself, a query."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_unstorable(cls, value: object) -> object:
        texts = value if isinstance(value, list | dict) else [value]
        if any(isinstance(text, str) and storable(text) != text for text in texts):
            raise ValueError("It holds a NUL or a lone surrogate, which cannot be stored")
        return value

    def form_data(self) -> dict[str, Any]:
        given = self.model_dump(mode="json", exclude_none=True)
        return {name: int(value) if isinstance(value, bool) else value for name, value in given.items()}


class Upload(Input):
    """The fields beside an uploaded file. As in any form, an empty one is not given."""

    @model_validator(mode="before")
    @classmethod
    def _drop_empty(cls, given: dict[str, object]) -> dict[str, object]:
        return {name: value for name, value in given.items() if value not in ("", [""])}


class Body(Input):
    """A JSON object. Its numbers and booleans are strict, so that `true` is never taken for revision 1."""

    model_config = ConfigDict(extra="forbid")


def valid(form: F, renamed: Mapping[str, str] | None = None) -> F:
    """`renamed` has the API's name for each field that the form calls otherwise."""
    if not form.is_valid():
        names = {NON_FIELD_ERRORS: "", **(renamed or {})}
        causes = {names.get(name, name): " ".join(map(str, errors)) for name, errors in form.errors.items()}
        raise BadFields(causes)
    return form


def refusing_unknown_names(operation: Callable[..., Any]) -> Callable[..., Any]:
    """django-ninja would ignore a misspelt filter, and all but the last of a repeated one."""

    @wraps(operation)
    def checked(request: HttpRequest, **arguments: Any) -> Any:
        known = dict(_known(arguments))
        if request.method == "GET":
            causes = dict(_faults(dict(request.GET.lists()), known))
        else:
            causes = dict.fromkeys(request.GET, "A POST takes its fields in the body, not in the address.")
            if known:
                files = {"file": known.pop("file")}
                causes |= _faults(dict(request.POST.lists()), known)
                causes |= _faults(dict(request.FILES.lists()), files)
        if causes:
            raise BadFields(causes)
        return operation(request, **arguments)

    return checked


def _known(arguments: Mapping[str, object]) -> Iterator[tuple[str, bool]]:
    """The names that are read from a query or a form, and whether each may be repeated."""
    for name, value in arguments.items():
        if isinstance(value, Input) and not isinstance(value, Body):
            yield from ((field, isinstance(given, list)) for field, given in value)
        elif isinstance(value, UploadedFile | list):
            yield name, isinstance(value, list)


def _faults(given: Mapping[str, list[Any]], known: Mapping[str, bool]) -> Iterator[tuple[str, str]]:
    for name, values in given.items():
        if name not in known:
            yield name, f"{UNKNOWN} Here, the API takes {', '.join(known) or 'none'}."
        elif len(values) > 1 and not known[name]:
            yield name, "Give it only once."
