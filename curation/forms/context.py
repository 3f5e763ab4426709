from django import forms

from curation.slicing.spans import Span

_LAST_LINE = 10**9


class SpanForm(forms.Form):
    """Some lines of a file, or without them all of it."""

    path = forms.CharField(max_length=1000, strip=False)
    first = forms.IntegerField(min_value=1, max_value=_LAST_LINE, required=False)
    last = forms.IntegerField(min_value=1, max_value=_LAST_LINE, required=False)

    def clean_path(self) -> str:
        path: str = self.cleaned_data["path"]
        return path.removeprefix("./")

    def clean(self) -> None:
        first, last = self.cleaned_data.get("first"), self.cleaned_data.get("last")
        if (first or last) and not (first and last and first <= last):
            self.add_error("last", "Give both a first line and a last one, in that order.")

    @property
    def span(self) -> Span | None:
        first, last = self.cleaned_data["first"], self.cleaned_data["last"]
        return Span(first, last) if first else None


class ContextForm(SpanForm):
    revision = forms.IntegerField()
    drop = forms.BooleanField(required=False)
