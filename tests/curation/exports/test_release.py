import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path

import pyarrow.parquet
import pytest

from curation.errors import Refused
from curation.exports.manifest import PRIVATE_FILES, PUBLIC_FILES
from curation.exports.release import write_release
from curation.sources.reader import read_rows
from grading.core.errors import Reason
from grading.core.results import Environment, Loss
from grading.core.task import Language, SourceFile
from grading.release.folder import open_release
from tests.curation.exports.rows import ROW, VERIFIED, contents, only_line, verified
from tests.curation.sources.rows import COMMIT, diff, json_lines, write


@pytest.fixture
def out(tmp_path):
    return tmp_path / "releases" / "first"


def test_tasks_and_gold_have_exactly_the_fixed_fields(out):
    write_release([ROW], out)

    assert only_line(out / "tasks.jsonl") == {
        "id": ROW.id,
        "language": "python",
        "source": "synthetic",
        "origin": "custom",
        "repo": "acme/widgets",
        "base_commit": COMMIT,
        "issue_text": "The size is off by one.",
        "context_files": [{"path": "widgets/core.py", "content": "def size():\n"}],
        "buggy_files": ["widgets/core.py"],
        "test_files": [{"path": "tests/test_core.py", "content": "def test_size(): ...\n"}],
        "test_cmds": ["pytest tests/test_core.py"],
    }
    assert only_line(out / "gold.jsonl") == {
        "id": ROW.id,
        "env_setup_cmds": ["SECRET_setup"],
        "fail_to_pass": ["SECRET_f2p"],
        "pass_to_pass": ["SECRET_p2p"],
        "gold_patch": VERIFIED.gold_patch,
    }


def test_provenance_holds_what_grading_needs(out):
    write_release([ROW], out)

    assert only_line(out / "provenance.jsonl") == {
        "id": ROW.id,
        "upstream_id": "SECRET_upstream",
        "created_at": None,
        "dated_by": None,
        "test_patch": VERIFIED.test_patch,
        "bug_patch": ROW.bug_patch,
        "environment": asdict(VERIFIED.environment),
        "undated": [],
        "targets": ["SECRET_target"],
        "passed_untouched": ["SECRET_untouched"],
        "hangs": False,
        "repairs": [{"sentence": "SECRET_repair", "tests": ["SECRET_repaired"]}],
        "wider": {"runs": [], "tests": [], "test_cmds": [], "notes": []},
        "unconfirmed": False,
        "slice": {
            "files": [{"path": "widgets/core.py", "ranges": [[1, 1]], "total_lines": 9}],
            "forced": True,
            "short": False,
        },
        "leak": {"verdict": "leak", "score": 0.75},
        "strength": None,
        "approval": "SECRET_approval",
        "licences": {"repository": "MIT", "files": ["LICENSE"], "settled": False, "dataset": "MIT"},
        "text_kind": "generated",
        "model_help": [],
        "stated_setup": ["SECRET_stated"],
        "redacted_tests": ROW.redacted_tests,
    }
    assert open_release(out).row(ROW.id).targets == VERIFIED.targets


def test_no_private_value_reaches_a_public_file(out):
    manifest = write_release([replace(ROW, source="real")], out)

    files = contents(out)
    for name in ("tasks.parquet", "gold.parquet"):
        files[name] += repr(pyarrow.parquet.read_table(out / name).to_pylist()).encode()
    with_secrets = {name for name, content in files.items() if b"SECRET" in content}
    assert {*with_secrets, ".huggingface.yaml"} == set(manifest.private)
    assert files.keys() - set(manifest.private) == set(manifest.public)


def test_real_rows_come_in_swe_benchs_shape_too(out):
    write_release([ROW, replace(ROW, id="real-one", source="real", bug_patch="")], out)

    line = only_line(out / "swe-bench.jsonl")
    [again] = read_rows(out / "swe-bench.jsonl")

    assert (line["FAIL_TO_PASS"], line["PASS_TO_PASS"]) == ('["SECRET_f2p"]', '["SECRET_p2p"]')
    assert (line["instance_id"], line["problem_statement"]) == ("real-one", ROW.issue_text)
    assert (again.task.gold_patch, again.task.test_patch) == (VERIFIED.gold_patch, VERIFIED.test_patch)


def test_a_commit_message_stays_one_whichever_files_are_imported(out, tmp_path):
    mined = replace(ROW, source="real", bug_patch="", origin="mined-offline", text_kind="commit_message")
    write_release([mined], out)
    merged = tmp_path / "merged.jsonl"
    merged.write_text(json.dumps(only_line(out / "tasks.jsonl") | only_line(out / "gold.jsonl")))

    kinds = [row.text_kind for file in (merged, out / "swe-bench.jsonl") for row in read_rows(file)]

    assert kinds == ["commit_message"] * 2


def test_parquet_replaces_stray_bytes_and_the_manifest_says_where(out, monkeypatch):
    monkeypatch.setattr("curation.exports.parquet.GROUP_BYTES", 1)
    odd = replace(verified(gold_patch="caf\udce9"), id="odd")

    manifest = write_release([verified(gold_patch="café\r\n"), odd], out)

    gold = pyarrow.parquet.ParquetFile(out / "gold.parquet")
    assert gold.read()["gold_patch"].to_pylist() == ["café\r\n", "caf\ufffd"]
    assert (gold.num_row_groups, manifest.inexact_in_parquet) == (2, ["odd"])


def test_the_manifest_counts_rows_and_checks_every_other_file(out):
    manifest = write_release(
        iter([ROW, replace(ROW, id="b"), replace(ROW, id="c", language=Language.GO)]), out
    )

    files = contents(out)
    assert json.loads(files.pop("manifest.json")) == asdict(manifest)
    assert (manifest.format_version, manifest.rows, manifest.languages) == (1, 3, {"go": 1, "python": 2})
    assert manifest.sha256 == {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def test_the_same_rows_give_the_same_bytes(tmp_path):
    write_release([verified(environment=Environment(recipe={"a": 1, "b": 2}))], tmp_path / "one")
    write_release([verified(environment=Environment(recipe={"b": 2, "a": 1}))], tmp_path / "two")

    assert contents(tmp_path / "one") == contents(tmp_path / "two")


def test_odd_bytes_survive_export_and_import(tmp_path, out):
    text = b"caf\xe9 \xe2\x80\xa8\r".decode(errors="surrogateescape")
    row = verified(gold_patch=diff(new=text), test_files=(SourceFile("test_a.py", text + "\n"),))
    write_release([row], out)

    merged = only_line(out / "tasks.jsonl") | only_line(out / "gold.jsonl")
    [again] = read_rows(write(tmp_path, json_lines([merged])))

    assert (again.upstream_id, again.source, again.origin) == (ROW.id, "synthetic", "custom")
    assert again.task.gold_patch == row.verification.gold_patch
    assert again.task.test_files == row.verification.test_files


@pytest.mark.parametrize("from_inside", [False, True])
def test_an_empty_folder_is_filled(tmp_path, monkeypatch, from_inside):
    if from_inside:
        monkeypatch.chdir(tmp_path)
    folder = Path() if from_inside else tmp_path

    write_release([ROW], folder)

    assert set(contents(folder)) == {*PUBLIC_FILES, *PRIVATE_FILES}


@pytest.mark.parametrize(
    ("name", "cause"), [(".", "not empty"), ("notes", "not a folder"), ("notes/release", "Cannot write")]
)
def test_an_occupied_place_is_refused_and_left_alone(tmp_path, name, cause):
    (tmp_path / "notes").write_text("mine")

    with pytest.raises(Refused, match=cause):
        write_release([ROW], tmp_path / name)

    assert contents(tmp_path) == {"notes": b"mine"}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "no approved rows"),
        ([ROW, ROW], "twice"),
        ([verified(fail_to_pass=())], "not passed verification"),
        ([verified(loss=Loss(True, Reason.FLAKY, "A test is flaky."))], "not passed verification"),
    ],
)
def test_unfit_rows_leave_nothing_behind(tmp_path, out, rows, cause):
    with pytest.raises(Refused, match=cause):
        write_release(rows, out)

    assert contents(tmp_path) == {}


def test_an_interrupted_export_leaves_nothing_behind(tmp_path, out):
    def rows():
        yield ROW
        assert not out.exists()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_release(rows(), out)

    assert contents(tmp_path) == {}
