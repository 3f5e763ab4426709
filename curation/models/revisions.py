import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import replace

from django.conf import settings
from django.db import models
from django.db.models.functions import Left

from curation.models.fields import PackedField
from curation.models.rows import Measurement, Row
from curation.screening.findings import Field, Screening
from curation.slicing.context import Context
from curation.sources.candidate import TextKind
from grading.core.limits import ISSUE
from grading.core.results import Verification
from grading.core.task import SourceFile

# A public text, named as evidence names it: by its field and item.
Part = tuple[Field, str]


class RevisionQuerySet(models.QuerySet["Revision"]):
    def by_readers(self) -> "RevisionQuerySet":
        """Edits that show that somebody read the row."""
        return self.filter(number__gt=1, in_bulk=False)

    def for_pages(self) -> "RevisionQuerySet":
        """With `issue_start` in place of the issue: enough to show it, or to see that it is too long."""
        start = Left("issue_text", ISSUE.most + 1)
        return self.defer("issue_text").annotate(issue_start=start)  # type: ignore[no-redef]


class Revision(models.Model):
    """One version of what a model sees of a row. The first is upstream's issue, with the rest as measured."""

    row = models.ForeignKey(Row, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    issue_text = models.TextField(blank=True)
    text_kind = models.CharField(max_length=16, choices=[(kind.value, kind.value) for kind in TextKind])
    # The last model whose suggested text was taken. Edits keep it, since its words may remain.
    issue_model = models.TextField(blank=True, default="")
    # Test files and commands as published, by a digest of the measured text: a new job cannot misplace one.
    redacted_tests: PackedField[dict[str, str]] = PackedField(of=dict[str, str], default=dict)
    # A reviewer's, in place of the measured one. It holds after a new job, as the buggy state never changes.
    context: PackedField[Context | None] = PackedField(of=Context, null=True)
    screening: PackedField[Screening | None] = PackedField(of=Screening, null=True)
    # Its author redacted something, or said that the text before it gave the fix away.
    removes_leak = models.BooleanField(default=False)
    # Made without the row's page open: by a bulk action, a command or the API.
    in_bulk = models.BooleanField(default=False)
    # None for the first revision, and for the command line.
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = RevisionQuerySet.as_manager()
    # Set by `for_pages`.
    issue_start: str

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["row", "number"], name="one_revision_per_number")]

    def __str__(self) -> str:
        return f"Revision {self.number} of {self.row_id}"

    @property
    def title(self) -> str:
        return self.issue_text.strip().partition("\n")[0].lstrip("# ").strip()[:200]

    def credit_as(self, other: "Revision") -> None:
        """Says of this text what `other` says of where its own came from."""
        self.text_kind, self.issue_model = other.text_kind, other.issue_model

    def contents(self, measurement: Measurement) -> tuple[object, ...]:
        """What a model sees. Why a file is in the context is no part of that."""
        context = self.shown_context(measurement)
        return self.issue_text, self.redacted_tests, context.texts if context else {}

    def shown_context(self, measurement: Measurement) -> Context | None:
        return measurement.context and (self.context or measurement.context)

    def published(self, measured: Verification) -> Verification:
        """With `test_files` and `test_cmds` as a model sees them. The test patch stays whole."""
        if not self.redacted_tests:
            return measured
        test_cmds = tuple(map(self._redacted, measured.test_cmds))
        return replace(
            measured,
            test_files=tuple(
                SourceFile(file.path, self._redacted(file.content, file.path)) for file in measured.test_files
            ),
            test_cmds=test_cmds,
            # The wider commands share the options of the row's own, and would show what was redacted there.
            wider=measured.wider if test_cmds == measured.test_cmds else replace(measured.wider, commands=()),
        )

    def texts(self, measured: Verification) -> dict[Part, str]:
        """All that can be redacted, as it now reads."""
        tests = {part: self.redacted_tests.get(key, text) for part, key, text in _tests(measured)}
        return {(Field.ISSUE_TEXT, ""): self.issue_text, **tests}

    def rewrite(self, measured: Verification, texts: Mapping[Part, str]) -> None:
        self.issue_text = texts.get((Field.ISSUE_TEXT, ""), self.issue_text)
        changed = {key: texts[part] for part, key, _ in _tests(measured) if part in texts}
        self.redacted_tests = self.redacted_tests | changed

    def lapsed_redactions(self, measured: Verification) -> int:
        """How many redacted texts this job no longer has."""
        return len(self.redacted_tests.keys() - {key for _, key, _ in _tests(measured)})

    def _redacted(self, text: str, path: str = "") -> str:
        return self.redacted_tests.get(_key(text, path), text)


def _tests(measured: Verification) -> Iterator[tuple[Part, str, str]]:
    """Each test file and command: its name in evidence, its key in `redacted_tests`, and its text."""
    for file in measured.test_files:
        yield (Field.TEST_FILES, file.path), _key(file.content, file.path), file.content
    for index, command in enumerate(measured.test_cmds):
        yield (Field.TEST_CMDS, str(index)), _key(command), command


def _key(text: str, path: str = "") -> str:
    return hashlib.sha256(f"{path}\0{text}".encode(errors="surrogatepass")).hexdigest()
