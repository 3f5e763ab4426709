"""A row's line in each file. Every field is named here, so none is published by accident."""

import json
from collections.abc import Iterable

from curation.exports.row import ReleaseRow
from curation.slicing.context import ContextFile
from grading.core.dates import write_time
from grading.core.results import Repair
from grading.core.task import SourceFile


def task_line(row: ReleaseRow) -> dict[str, object]:
    """All that a model may see."""
    return {
        "id": row.id,
        "language": row.language,
        "source": row.source,
        "origin": row.origin,
        "repo": row.repo,
        "base_commit": row.verification.base_commit,
        "issue_text": row.issue_text,
        "context_files": _files(row.context.files),
        "buggy_files": row.verification.buggy_files,
        "test_files": _files(row.verification.test_files),
        "test_cmds": (*row.verification.test_cmds, *row.verification.wider.commands),
    }


def gold_line(row: ReleaseRow) -> dict[str, object]:
    return {
        "id": row.id,
        "env_setup_cmds": row.verification.env_setup_cmds,
        "fail_to_pass": row.verification.fail_to_pass,
        "pass_to_pass": row.verification.all_pass_to_pass,
        "gold_patch": row.verification.gold_patch,
    }


def provenance_line(row: ReleaseRow) -> dict[str, object]:
    """What grading needs beyond the fixed fields, and how the row was checked."""
    measured = row.verification
    return {
        "id": row.id,
        "upstream_id": row.upstream_id,
        "created_at": row.date and write_time(row.date.at),
        "dated_by": row.date and row.date.by,
        "test_patch": measured.test_patch,
        "bug_patch": row.bug_patch,
        "environment": {
            "runner": measured.environment.runner,
            "toolchain": measured.environment.toolchain,
            "lock": measured.environment.lock,
            "recipe": _in_key_order(measured.environment.recipe),
        },
        "undated": measured.undated,
        "targets": measured.targets,
        "passed_untouched": measured.passed_untouched,
        "hangs": measured.hangs,
        "repairs": _notes(measured.repairs),
        "wider": {
            "runs": measured.wider.runs,
            "tests": measured.wider.tests,
            "test_cmds": measured.wider.commands,
            "notes": _notes(measured.wider_notes),
        },
        "unconfirmed": measured.unconfirmed,
        "slice": {
            "files": [
                {"path": file.path, "ranges": file.ranges, "total_lines": file.total_lines}
                for file in row.context.files
            ],
            "forced": row.context.forced,
            "short": row.context.short,
        },
        "leak": {"verdict": row.screening.verdict, "score": row.screening.score},
        "strength": row.strength and {"caught": row.strength.caught, "planted": row.strength.counted},
        "approval": row.approval,
        "licences": {
            "repository": row.terms.repository,
            "files": row.terms.files,
            "settled": row.terms.settled,
            "dataset": row.terms.dataset,
        },
        "text_kind": row.text_kind,
        "model_help": [{"model": each.model, "with": each.part} for each in row.model_help],
        "stated_setup": row.stated_setup,
        "redacted_tests": dict(sorted(row.redacted_tests.items())),
    }


def swe_bench_line(row: ReleaseRow) -> dict[str, object] | None:
    """None for a synthetic row: SWE-bench's shape has no place for an injected bug."""
    if row.source != "real":
        return None
    measured = row.verification
    return {
        "repo": row.repo,
        "instance_id": row.id,
        "base_commit": measured.base_commit,
        "patch": measured.gold_patch,
        "test_patch": measured.test_patch,
        "problem_statement": row.issue_text,
        "hints_text": "",
        "created_at": write_time(row.date.at) if row.date else "",
        "version": "",
        "FAIL_TO_PASS": json.dumps(measured.fail_to_pass),
        "PASS_TO_PASS": json.dumps(measured.all_pass_to_pass),
        "environment_setup_commit": measured.base_commit,
        # SWE-bench has no such columns. Without the origin, a row would escape its dataset's licence rule.
        "upstream_id": row.upstream_id,
        "origin": row.origin,
        "language": row.language,
        "text_kind": row.text_kind,
        "dated_by": row.date.by if row.date else "",
    }


def _files(files: Iterable[ContextFile | SourceFile]) -> list[dict[str, str]]:
    return [{"path": file.path, "content": file.content} for file in files]


def _notes(notes: Iterable[Repair]) -> list[dict[str, object]]:
    return [{"sentence": note.sentence, "tests": note.tests} for note in notes]


def _in_key_order(value: object) -> object:
    """Databases hand JSON objects back in their own order, and a release must not depend on it."""
    if isinstance(value, dict):
        return {key: _in_key_order(value[key]) for key in sorted(value)}
    if isinstance(value, list | tuple):
        return [_in_key_order(member) for member in value]
    return value
