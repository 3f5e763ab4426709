from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db.models.functions import Lower

from curation.models.tokens import LONGEST_NAME


class TokenForm(forms.Form):
    name = forms.CharField(max_length=LONGEST_NAME, help_text="What will use it, such as “nightly import”.")
    person = forms.ModelChoiceField(
        User.objects.filter(is_active=True).order_by(Lower("username")),
        label="Acts as",
        empty_label=None,
    )

    def __init__(self, data: Any, maker: User) -> None:
        super().__init__(data, initial={"person": maker})
        self._maker = maker
        if not maker.is_superuser:
            del self.fields["person"]

    @property
    def owner(self) -> User:
        owner: User = self.cleaned_data.get("person") or self._maker
        return owner


class RevocationForm(forms.Form):
    token = forms.IntegerField()
