from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, Any

from django import forms
from django.contrib.auth.models import User

from curation.actions.imports.files import queue_upload
from curation.forms.fields import ParsedField
from curation.forms.files import UploadField, UploadInput
from curation.models import Batch
from curation.models.rows import language_choices
from curation.sources.checks import MAX_ORIGIN
from curation.sources.containers.release import bundle
from curation.sources.release_parts import could_be_part
from curation.sources.selection import MOST_ROWS, Selection, repo_patterns
from grading.core.encodings import usual_name
from grading.core.task import Language


class _FilesInput(UploadInput):
    allow_multiple_selected = True


class _FilesField(UploadField):
    widget = _FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        given = data if isinstance(data, list) else [data]
        files = [clean_one(file, initial) for file in given or [None]]
        if len(files) > 1 and not all(could_be_part(file.name) for file in files):
            raise forms.ValidationError("Choose one file, or the parts of one release.")
        return files


class UploadForm(forms.Form):
    file = _FilesField(
        help_text="JSON Lines, JSON, CSV or Parquet, gzipped or not. Or the parts of a release, together."
    )
    origin = forms.CharField(
        required=False,
        max_length=MAX_ORIGIN,
        help_text="The dataset's name, such as swe-bench-lite. Without it, rows may get no credit.",
    )
    repos = ParsedField(
        repo_patterns,
        label="Only these repositories",
        required=False,
        help_text="Such as pallets/flask, tokio-rs/*",
    )
    languages = forms.MultipleChoiceField(
        label="Only these languages",
        required=False,
        choices=language_choices,
        widget=forms.CheckboxSelectMultiple,
    )
    limit = forms.IntegerField(label="Most new rows", required=False, min_value=1, max_value=MOST_ROWS)
    limit_per_repo = forms.IntegerField(
        label="Most from one repository", required=False, min_value=1, max_value=MOST_ROWS
    )
    set_language = forms.ChoiceField(
        label="Give every row this language",
        required=False,
        choices=[("", "Infer it from each fix"), *language_choices()],
    )
    encoding = ParsedField(
        lambda name: name and usual_name(name),
        required=False,
        help_text="Such as windows-1251. Left empty, it is detected.",
    )

    @contextmanager
    def upload(self) -> Iterator[tuple[str, IO[bytes]]]:
        """A name, and one file's content."""
        files = self.cleaned_data["file"]
        if len(files) == 1:
            yield files[0].name, files[0]
            return
        with TemporaryFile() as whole:
            bundle(((file.name, file) for file in files), whole)
            yield " + ".join(file.name for file in files), whole

    def queue(self, actor: User, *, dry_run: bool) -> Batch:
        given = self.cleaned_data
        with self.upload() as (name, content):
            return queue_upload(
                actor,
                name,
                content,
                origin=given["origin"],
                language=given["set_language"],
                encoding=given["encoding"],
                selection=self.selection(),
                dry_run=dry_run,
            )

    def selection(self) -> Selection:
        given = self.cleaned_data
        languages = tuple(map(Language, given["languages"]))
        return Selection(given["repos"], languages, given["limit"], given["limit_per_repo"])
