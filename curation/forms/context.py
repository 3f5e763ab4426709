from django import forms


class ContextForm(forms.Form):
    revision = forms.IntegerField()
    path = forms.CharField(max_length=1000)
    drop = forms.BooleanField(required=False)

    def clean_path(self) -> str:
        path: str = self.cleaned_data["path"]
        return path.removeprefix("./")
