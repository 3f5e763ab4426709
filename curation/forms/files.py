"""A field for a file that is never dropped without a word, though a page cannot bring it back."""

from dataclasses import dataclass
from typing import Any

from django import forms


@dataclass(frozen=True)
class _Lost:
    """In place of a file that was chosen before the form came back, and has not been chosen again."""

    name: str


class UploadInput(forms.FileInput):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        given, earlier = super().value_from_datadict(data, files, name), data.get(f"{name}_chosen")
        return _Lost(earlier) if earlier and not given and not data.get(f"{name}_dropped") else given


class _BoundUpload(forms.BoundField):
    @property
    def chosen(self) -> str:
        """The names that partials/file_field.html asks for again."""
        files = self.data if isinstance(self.data, list) else [self.data]
        return ", ".join(file.name for file in files if file)

    @property
    def lost(self) -> bool:
        return isinstance(self.data, _Lost)


class UploadField(forms.FileField):
    widget = UploadInput
    bound_field_class = _BoundUpload

    def to_python(self, data: Any) -> Any:
        if isinstance(data, _Lost):
            raise forms.ValidationError(f"{data.name} could not be kept. Choose it again.")
        return super().to_python(data)
