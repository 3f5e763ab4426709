"""The steps of a Harbor task, run on this machine in place of its containers."""

import json
import subprocess
from dataclasses import replace

import pytest

from curation.exports.harbor.scripts import SOLVE
from grading.evaluation.container_steps import StepFailed, main, pack_row, prepare_agent, prepare_verifier
from grading.evaluation.execution.image import DIFF, RUN
from grading.patches.encoding import encode
from grading.workspace.disk.scratch import remove_tree


def run(*argv, cwd=None):
    return subprocess.run(argv, cwd=cwd, capture_output=True)


@pytest.fixture
def verify(demo, tmp_path, monkeypatch):
    for name, value in {**demo.env, "PATCHBENCH_SANDBOX": "off"}.items():
        monkeypatch.setenv(name, value)
    (logs := tmp_path / "logs").mkdir()

    def call(row, answer):
        (tmp_path / "row.json").write_text(pack_row(row, ""))
        if answer is not None:
            (tmp_path / "answer.patch").write_bytes(answer)
        main("verify", *map(str, (tmp_path / "row.json", tmp_path / "answer.patch", logs)))
        return (logs / "reward.txt").read_text(), json.loads((logs / "grade.json").read_text())["outcome"]

    call.logs = logs
    return call


@pytest.fixture
def image(demo, tmp_path):
    """Of the planted bug, whose commit holds the fix."""
    prepare_agent(demo.synthetic, replace(demo.config, sandbox=False), tmp_path / "image")
    yield tmp_path / "image"
    for name in ("project", "start.git"):
        remove_tree(demo.config.home / name)


def test_an_image_holds_no_fix_and_its_edits_reach_the_verifier(demo, image, verify, tmp_path):
    row, work = demo.synthetic, image / "app"
    inside = image / work.readlink().relative_to("/")
    [fix, *_] = (line[1:] for line in row.gold_patch.splitlines() if line[0] == "+" and line[:3] != "+++")
    assert (inside / row.buggy_files[0]).is_file()
    assert not run("grep", "-rlF", "--", fix, image).stdout
    assert not list(image.rglob("mirrors"))
    assert run("git", "rev-list", "--all", "--count", cwd=inside).stdout == b"1\n"

    assert run(image / RUN[1:], "bash", "-ec", row.test_cmds[0], cwd=work).returncode == 1
    assert verify(row, run(image / DIFF[1:]).stdout) == ("0\n", "empty_patch")

    (tmp_path / "gold.patch").write_bytes(encode(f"# canary: 1\n{row.gold_patch}"))
    (tmp_path / "solve.sh").write_text(SOLVE.replace("/app", str(work)))
    assert run("bash", tmp_path / "solve.sh").returncode == 0
    # The checkout's own history has no say in the answer.
    remove_tree(work / ".git")
    assert verify(row, run(image / DIFF[1:]).stdout) == ("1\n", "resolved")


def test_a_reward_that_the_answer_writes_does_not_count(demo, verify):
    path, forged = demo.real.buggy_files[0], verify.logs / "reward.json"
    code = f"open({str(forged)!r}, 'w').write('1')"
    forged.write_text("1")
    answer = f"--- a/{path}\n+++ b/{path}\n@@ -0,0 +1 @@\n+{code}\n"
    assert verify(demo.real, answer.encode()) == ("0\n", "unresolved")
    assert not forged.exists()


def test_our_own_fault_is_an_error_and_no_reward(demo, verify):
    with pytest.raises(SystemExit, match=r"answer\.patch"):
        verify(demo.real, None)
    absent = replace(demo.real, repo="acme/absent")
    with pytest.raises(SystemExit, match="no git repository acme/absent"):
        verify(absent, encode(absent.gold_patch))
    assert not (verify.logs / "reward.txt").exists()
    with pytest.raises(StepFailed, match="acme/absent"):
        prepare_verifier(absent, demo.config)
