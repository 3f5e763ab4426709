"""A release's row: our own schema, with its line of provenance.jsonl too."""

from dataclasses import replace

from curation.licences.datasets import COMMUNITY_TERMS
from curation.sources.candidate import TextKind
from curation.sources.checks import MAX_ID, check_bytes, check_label, check_patch, quoted
from curation.sources.formats import patchbench
from curation.sources.parsed_row import ParsedRow
from curation.sources.record import InvalidRow, Record
from grading.core.task import SourceFile


def recognises(record: Record) -> bool:
    return record.has("gold_patch", "upstream_id", "environment")


def read(record: Record) -> ParsedRow:
    row = patchbench.read(record)
    redacted_tests = _redacted_tests(record)
    # They were our measurement and nobody's claim, and verification finds them anew.
    widened = set(record.part("wider").texts("tests"))
    return replace(
        row,
        upstream_id=record.label("upstream_id"),
        pass_to_pass=tuple(name for name in row.pass_to_pass if name not in widened),
        text_kind=_text_kind(record, row.text_kind),
        # Without a test patch these files would be run, and a redacted one may not be fit to.
        test_files=() if redacted_tests and not row.test_patch else _test_files(record, row.test_patch),
        # The published commands were written from the recipe, which says more than they do.
        command_hints=(),
        env_setup_cmds=record.commands("stated_setup"),
        recipe=_object(record.part("environment"), "recipe"),
        redacted_tests=redacted_tests,
        issue_model=_issue_model(record),
        released=True,
        community_terms=record.part("licences").text("dataset") == COMMUNITY_TERMS,
    )


def _test_files(record: Record, test_patch: str) -> tuple[SourceFile, ...]:
    """Needed only to name tests that the patch does not touch."""
    files = patchbench.test_files(record)
    touched = {file.path for file in check_patch("test_patch", test_patch)}
    return () if all(file.path in touched for file in files) else files


def _text_kind(record: Record, default: TextKind) -> TextKind:
    stated = record.text("text_kind")
    if stated not in ("", *TextKind):
        raise InvalidRow(f"text_kind must be one of {', '.join(TextKind)}, not {quoted(stated)}.")
    # An injected bug's text is never a report, whatever the file says.
    return default if stated in ("", TextKind.REPORT) else TextKind(stated)


def _issue_model(record: Record) -> str:
    writers = (
        each.text("model") for each in record.records("model_help") if each.text("with") == "issue_text"
    )
    name = next(writers, "")
    return name and check_label("The model in model_help", name, MAX_ID)


def _redacted_tests(record: Record) -> dict[str, str]:
    texts = _object(record, "redacted_tests")
    if not all(isinstance(text, str) for text in texts.values()):
        raise InvalidRow("redacted_tests must hold only text.")
    return {key: check_bytes("redacted_tests", str(text)) for key, text in texts.items()}


def _object(record: Record, key: str) -> dict[str, object]:
    value = record.get(key) or {}
    if not isinstance(value, dict):
        raise InvalidRow(f"{key} must be an object.")
    return value
