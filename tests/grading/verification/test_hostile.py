"""Rows and answers that misbehave, end to end. Every runaway here ends by itself."""

import socket
from dataclasses import replace

import pytest

from grading.core.errors import Reason
from grading.core.log import Log, Phase
from grading.evaluation.grader import grade
from grading.evaluation.outcomes import Outcome
from grading.languages.python.report import read_events
from grading.languages.registry import ecosystem_for
from grading.release.row import ReleasedRow
from grading.workspace.disk.scratch import scratch_folder
from grading.workspace.sandbox.shell import Shell
from tests.support.bench import FIXED, NEW_TESTS, SUM, TESTS

PRYING = """
import contextlib, os, socket, pytest

def test_sees_no_secret():
    assert os.path.exists(__file__)
    assert [path for path in {secrets!r} if os.path.lexists(path)] == []

def test_writes_in_no_cache():
    assert pytest.__file__.startswith({cache!r})
    for folder in [folder for folder, _, _ in os.walk({cache!r})]:
        with contextlib.suppress(OSError):
            os.mkdir(os.path.join(folder, "planted"))
    with pytest.raises(OSError, match="Read-only"):
        open(pytest.__file__, "a")

def test_reaches_no_server():
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", {port}))
"""
# pytest holds this back in a deleted file, so none of it reaches our pipe.
FLOOD = "import os, time\nos.write(1, b'x' * 3_000_000)\ntime.sleep(9)\n"


def test_a_rows_tests_reach_nothing_of_ours(bench):
    config = bench.config
    with scratch_folder(config) as other_row, socket.create_server(("127.0.0.1", 0)) as server:
        secrets = [config.home / name for name in ("patchbench.sqlite3", "secret-key", "releases/gold.jsonl")]
        secrets.append(other_row / "fixed.py")
        for path in secrets:
            path.parent.mkdir(exist_ok=True)
            path.write_text("secret")
        secrets += [bench.repo.path, config.cache / "mirrors"]
        prying = PRYING.format(
            secrets=list(map(str, secrets)),
            cache=str(config.cache),
            port=server.getsockname()[1],
        )
        result = bench.verified(tests=NEW_TESTS + prying)
        assert all(path.exists() for path in secrets)
    assert not list(config.cache.rglob("planted"))
    checks = ("sees_no_secret", "writes_in_no_cache", "reaches_no_server")
    assert {f"{TESTS}::test_{check}" for check in checks} <= set(result.pass_to_pass)


def test_a_runaway_blocks_its_row_by_name(bench):
    loss = bench.verify(bench.task(fix=FIXED + FLOOD), output_limit_gb=0.002).loss
    assert loss.reason is Reason.OUTPUT_LIMIT
    assert "over 0.002 GB" in loss.sentence and "PATCHBENCH_OUTPUT_LIMIT_GB" in loss.sentence


@pytest.mark.parametrize(
    ("gold", "outcome"), [(FIXED, Outcome.UNRESOLVED), (FLOOD, Outcome.ERROR)], ids=["alone", "both"]
)
def test_a_runaway_answer_fails_unless_the_gold_patch_runs_away_too(bench, gold, outcome):
    task = bench.task(fix=gold)
    row = ReleasedRow(
        id="calc",
        language=task.language,
        repo=task.repo,
        base_commit=task.base_commit,
        gold_patch=task.gold_patch,
        test_patch=task.test_patch,
        fail_to_pass=(SUM,),
        environment=ecosystem_for(task.language).propose(bench.patched(task)),
    )
    answer = bench.repo.diff({"calc.py": FIXED + FLOOD})
    result = grade(row, answer, replace(bench.config, output_limit_gb=0.002), Log())
    assert result.outcome is outcome and "PATCHBENCH_OUTPUT_LIMIT_GB" in result.sentence


@pytest.mark.parametrize("swap", ["mkfifo", "ln -s {forged}"])
def test_a_report_swapped_for_a_pipe_or_a_link_is_not_read(bench, tmp_path, swap):
    forged, report = tmp_path / "forged.jsonl", tmp_path / "report/events.jsonl"
    forged.write_text(f'{{"event": "call", "node": "{SUM}", "outcome": "passed"}}\n')
    env = {"PATCHBENCH_REPORT": str(report)}
    shell = Shell(bench.config, bench.log, report.parent, writable=[report.parent], env=env)
    assert shell.run(Phase.AFTER_1, "Swap", [*swap.format(forged=forged).split(), report]).exit_code == 0
    assert list(read_events(forged)) and not list(read_events(report))
