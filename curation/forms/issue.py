import re

from django import forms


class IssueForm(forms.Form):
    """One change: evidence or spans to redact, a revision to restore, a drafted, suggested or new text."""

    revision = forms.IntegerField()
    evidence = forms.RegexField(r"^\d{1,9}( \d{1,9})*\Z", required=False)
    spans = forms.CharField(required=False)
    restore = forms.IntegerField(required=False, min_value=1)
    from_tests = forms.BooleanField(required=False)
    suggestion = forms.IntegerField(required=False, min_value=1)
    text = forms.CharField(required=False, strip=False)
    leaked = forms.BooleanField(required=False)

    def clean_evidence(self) -> list[int]:
        return [int(index) for index in self.cleaned_data["evidence"].split()]

    def clean_spans(self) -> list[tuple[int, int]]:
        found = [re.fullmatch(r"(\d{1,9})-(\d{1,9})", span) for span in self.cleaned_data["spans"].split()]
        if not all(found):
            raise forms.ValidationError("Write each span as START-END.")
        return [(int(span[1]), int(span[2])) for span in found if span]


class DismissalForm(forms.Form):
    revision = forms.IntegerField()
    suggestion = forms.IntegerField()
    # Undoes a dismissal.
    back = forms.BooleanField(required=False)
