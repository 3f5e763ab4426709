"""`prompts` and `predict`. They lie here to share the verified release that grading's tests use."""

import hashlib
import io
import json
import os
import shutil
import signal
from dataclasses import replace
from pathlib import Path
from threading import Barrier

import pytest
from django.core.management import call_command

from curation.exports.release import write_release
from curation.predicting import prompt
from curation.slicing.context import Context, ContextFile
from grading.core.config import BadSetting
from grading.core.log import Log
from grading.core.task import Language, SourceFile
from grading.evaluation.predictions import read_predictions
from grading.patches.gaps import with_gaps
from grading.release.row import PublicRow
from grading.runs.states import apply_patches
from grading.workspace.git.tree import open_tree
from tests.support.model_server import KEY, USAGE, answers, refuses, sends, stalls

REAL, SYNTHETIC = "patchbench-python-real-0001", "patchbench-python-synthetic-0001"
OUTPUT = Path("out.jsonl")


def fixed_file(demo, row):
    """The path that the fix changes, and its text before and after."""
    states = apply_patches(row.task, open_tree(row.repo, row.base_commit, demo.config, Log())).patched
    (path,) = states.fix_paths
    return path, states.buggy.text(path), states.fixed.text(path)


@pytest.fixture(scope="module")
def sliced(demo, tmp_path_factory):
    """The release, with a slice that hides the first line of the real row's buggy file."""
    path, buggy, _ = fixed_file(demo, demo.real)
    text = buggy.splitlines(keepends=True)
    ranges = ((2, len(text)),)
    shown = ContextFile(
        path=path, content=with_gaps(path, text, ranges), ranges=ranges, total_lines=len(text), why=""
    )
    folder = tmp_path_factory.mktemp("sliced") / "release"
    write_release([replace(demo.rows[0], context=Context((shown,))), demo.rows[1]], folder)
    return folder


@pytest.fixture
def public(sliced, tmp_path):
    (tmp_path / "public").mkdir()
    for name in ("manifest.json", "tasks.jsonl"):
        shutil.copy(sliced / name, tmp_path / "public")
    return tmp_path / "public"


@pytest.fixture
def ask(command, public, server):
    usual = ("--model=m1", f"--output={OUTPUT}", "--workers=1", "--retries=0")
    return lambda *flags, folder=public: command("predict", folder, *usual, *flags)


def lines():
    return [json.loads(line) for line in OUTPUT.read_text().splitlines()]


def prompts(*arguments):
    stdout = io.StringIO()
    call_command("prompts", *map(str, arguments), stdout=stdout, stderr=io.StringIO())
    return {line["id"]: line["messages"] for line in map(json.loads, stdout.getvalue().splitlines())}


def test_an_answer_in_the_prompts_format_goes_from_predict_to_resolved(demo, sliced, ask, server, command):
    path, *texts = fixed_file(demo, demo.real)
    buggy, fixed = (text.partition("\n")[2] for text in texts)
    server.script = [answers(f"Fix:\n\n{path}\n<<<<<<< SEARCH\n{buggy}=======\n{fixed}>>>>>>> REPLACE")]

    assert ask("--only", REAL, "--set=temperature=0", "--set=reasoning_effort=low").error is None
    assert command("grade", sliced, OUTPUT, "--report=report.json").error is None

    assert json.loads(Path("report.json").read_text())["resolved_ids"] == [REAL]
    parameters = {"temperature": 0, "reasoning_effort": "low"}
    assert server.requests[0].body == {"model": "m1", "messages": prompts(sliced)[REAL], **parameters}
    (line,) = lines()
    assert (line["format_version"], line["prompt_version"], line["finish_reason"]) == (1, 1, "stop")
    assert line["settings"] == {
        "context": "slice",
        "hide_tests": False,
        "samples": 1,
        "parameters": parameters,
    }
    assert line["usage"] == USAGE
    assert "sample" not in line


def test_the_prompt_needs_only_public_files_and_can_hide_the_tests(demo, sliced, public, command):
    shown, hidden = (prompts(public, *flags)[REAL][1]["content"] for flags in ((), ("--hide-tests",)))

    assert prompts(public) == prompts(sliced)
    assert demo.real.issue_text in hidden
    assert "# [patchbench: lines 1-1 omitted]" in hidden
    assert demo.real.test_files[0].content in shown
    assert demo.real.test_files[0].path not in hidden


def test_the_prompts_words_change_only_with_its_version():
    files = (SourceFile("a.md", "```\n\udcff"),)
    row = PublicRow(
        id="a", language=Language.GO, source="real", repo="o/r", base_commit="c", issue_text="It fails.",
        context_files=files, test_files=files,
    )  # fmt: skip

    messages = prompt.write_prompt(row, files, files, has_gaps=True)

    assert "a.md\n````\n```\n\ufffd\n````" in messages[1]["content"]
    assert (prompt.VERSION, hashlib.sha256(json.dumps(messages).encode()).hexdigest()[:12]) == (
        1,
        "15371661d9e7",
    )


def test_retrieval_shows_whole_buggy_files_and_never_a_synthetic_rows_fix(demo, sliced, ask, command):
    found = prompts(sliced, "--context=bm25", "--hide-tests")
    tight = prompts(sliced, "--context=bm25", "--hide-tests", "--bm25-characters=1")

    for row in (demo.real, demo.synthetic):
        _, buggy, fixed = fixed_file(demo, row)
        text = found[row.id][1]["content"]
        assert buggy in text
        assert not any(part in text for part in (fixed, "def test_", "omitted]"))
        assert buggy not in tight[row.id][1]["content"]
    assert "synthetic row's bug, which is private" in ask("--context=bm25").stderr
    assert [line["instance_id"] for line in lines()] == [REAL]


def test_samples_are_numbered_and_asked_side_by_side(ask, server):
    together = Barrier(4, timeout=60)
    server.script = [lambda handler: (together.wait(), answers(usage=None)(handler))] * 4

    assert ask("--samples=2", "--workers=4").error is None

    found = sorted((line["instance_id"], line["sample"], "usage" in line) for line in lines())
    assert found == [(row, sample, False) for row in (REAL, SYNTHETIC) for sample in (1, 2)]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (refuses(400, f"Too long for {KEY}"), "answered 400: Too long for ***."),
        (refuses(500), "answered 500"),
        (stalls, "sent nothing for 1 s"),
        (sends(b'{"choices": [', missing_bytes=50), "broke off"),
        (sends(b"<html>"), "no finished answer"),
        (sends({"choices": []}), "no finished answer"),
        (answers("half", "error"), "no finished answer"),
        (answers(None, None), "no finished answer"),
    ],
)
def test_a_failed_request_is_no_answer_and_is_all_that_is_asked_again(ask, server, fault, cause):
    server.script = [fault]

    failed = ask(*["--timeout=1"] * (fault is stalls), "--only", REAL)
    assert (cause in failed.stderr, "1 still to get" in failed.error, lines()) == (True, True, [])
    assert ask("--only", SYNTHETIC).error is None
    assert ask().error is None

    assert [line["instance_id"] for line in lines()] == [SYNTHETIC, REAL]
    assert len(server.requests) == 3
    assert KEY not in failed.stderr + failed.error + OUTPUT.read_text()


def test_a_rate_limit_is_waited_out_and_running_out_of_tokens_is_an_answer(ask, server):
    server.script = [refuses(429), refuses(503), answers("half", "length"), answers(None, "length")]

    assert "2 out of tokens" in ask("--retries=2").stderr

    assert [(each["model_patch"], each["finish_reason"]) for each in lines()] == [
        ("half", "length"),
        ("", "length"),
    ]


@pytest.mark.parametrize(
    ("refusal", "remedy"),
    [
        (refuses(401, f"Bad key {KEY}"), "Check PATCHBENCH_MODEL_KEY"),
        (refuses(404), "model's name"),
        (refuses(429, **{"Retry-After": "3600"}), "Wait"),
        (refuses(307, Location="/elsewhere"), "Redirects are not followed"),
    ],
)
def test_a_refusal_that_would_meet_every_row_stops_the_run(ask, server, refusal, remedy):
    server.script = [refusal]

    error = ask("--retries=2").error

    assert (remedy in error, KEY in error, len(server.requests)) == (True, False, 1)


def test_a_stop_during_a_stall_keeps_the_answers_and_a_torn_line_is_asked_again(ask, server):
    ask("--only", REAL)
    first = OUTPUT.read_bytes()
    server.script = [lambda handler: (os.kill(os.getpid(), signal.SIGTERM), stalls(handler))]

    assert ask().error.startswith("Stopped.")
    for left in (first + first[:40], first + first[:3], first.rstrip()):
        OUTPUT.write_bytes(left)
        assert "1 answer; 1 kept" in ask().stderr
        assert [line["instance_id"] for line in lines()] == [REAL, SYNTHETIC]


def test_resuming_with_more_samples_asks_only_for_the_further_ones(ask, server):
    server.script = [answers("first")]
    ask("--only", REAL)

    assert "1 answer; 1 kept" in ask("--only", REAL, "--samples=2").stderr
    assert "1 answer; 2 kept" in ask("--only", REAL, "--samples=3").stderr
    assert "made with samples 3, not 2" in ask("--samples=2").error

    assert [(line["sample"], line["settings"]["samples"]) for line in lines()] == [(1, 3), (2, 3), (3, 3)]
    assert read_predictions(OUTPUT).samples[1].answers == {REAL: "first"}
    assert len(server.requests) == 3


def test_resuming_anything_else_is_refused_and_changes_nothing(demo, ask, server):
    ask("--only", REAL)
    before = OUTPUT.read_bytes()

    for flag in ("--model=m2", "--hide-tests", "--context=bm25", "--set=temperature=1"):
        assert "Resume with the same settings" in ask(flag).error
    assert "another release" in ask(folder=demo.folder).error
    assert (OUTPUT.read_bytes(), len(server.requests)) == (before, 1)
    for foreign in ("notes", '{"instance_id": "a", "model_patch": ""}\n', "[1]"):
        OUTPUT.write_text(foreign)
        assert "not written by `predict`" in ask().error
        assert OUTPUT.read_text() == foreign


@pytest.mark.parametrize("key", [KEY, ""])
def test_openais_own_variables_are_never_used(ask, server, monkeypatch, key):
    monkeypatch.setenv("PATCHBENCH_MODEL_KEY", key)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/theirs")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Secret: theirs\nAuthorization: theirs")
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "theirs")

    ask("--only", REAL)
    for url in ("", server.url.removeprefix("http://"), server.url.replace("//", "//me:secret@")):
        monkeypatch.setenv("PATCHBENCH_MODEL_URL", url)
        with pytest.raises(BadSetting, match="Set PATCHBENCH_MODEL_URL"):
            ask()

    (request,) = server.requests
    assert request.path == "/v1/chat/completions"
    assert request.headers["Authorization"] == (f"Bearer {key}" if key else None)
    assert "theirs" not in str(request.headers)
