"""`predict --agent` and the environment class, with the real mini-swe-agent and a scripted model."""

import json
import os
import re
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml

from curation.predicting.agent.changes import patch_of
from curation.predicting.agent.library import load_agent
from curation.predicting.agent.running import CORRECTIONS
from grading.patches import read_patch
from tests.support.model_server import KEY, USAGE, answers, refuses

ROOT = Path(__file__).parents[3]
OUTPUT = Path("out.jsonl")
SUBMIT = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
TOO_LONG = refuses(400, "request (9030 tokens) exceeds the available context size (8192 tokens)")


def runs(command):
    return answers(f"THOUGHT: Next.\n\n```mswea_bash_command\n{command}\n```")


def fix(row):
    return f"git apply <<'END'\n{row.gold_patch}END"


def lines():
    return [json.loads(line) for line in OUTPUT.read_text().splitlines()]


def paths(patch):
    return sorted(file.new_path or file.old_path for file in read_patch(patch))


@pytest.fixture
def ask(demo, command, server, tmp_path, monkeypatch):
    (checkouts := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(checkouts))
    usual = ("--model=m1", f"--output={OUTPUT}", "--retries=0", "--only", demo.real.id)
    built_before = set(demo.config.cache.glob("workbenches/*/*/shell.json"))
    yield lambda *flags: command("predict", demo.folder, *usual, "--agent=mini-swe-agent", *flags)
    assert not list(checkouts.iterdir())
    assert set(demo.config.cache.glob("workbenches/*/*/shell.json")) <= built_before


def test_the_agent_takes_a_row_to_resolved(demo, ask, server, command):
    server.script = [
        runs(f"env; echo 'print(1)' > try.py; {demo.real.test_cmds[0]}"),
        answers("No command."),
        runs(fix(demo.real)),
        runs(f"git diff > patch.txt; {SUBMIT} && cat patch.txt"),
    ]

    assert ask("--set=temperature=0").error is None
    assert "0 answers; 1 kept" in ask("--set=temperature=0").stderr
    assert command("grade", demo.folder, OUTPUT, "--report=report.json", "--only", demo.real.id).error is None

    (line,) = lines()
    report = json.loads(Path("report.json").read_text())
    assert report["resolved_ids"] == [demo.real.id]
    assert (report["conditions"]["visible_tests"], report["conditions"]["network"]) == (True, False)
    assert paths(line["model_patch"]) == paths(demo.real.gold_patch)
    assert (line["agent"], line["finish_reason"]) == (
        f"mini-swe-agent {version('mini-swe-agent')}",
        "submitted",
    )
    assert line["usage"] == {name: 4 * count for name, count in USAGE.items()}
    _, task, _, output, unread, *_ = (turn["content"] for turn in line["trajectory"])
    assert demo.real.issue_text in task and all(true in task for true in CORRECTIONS.values())
    assert "PATH=" in output and " failed" in output and unread == "No command."
    assert all(request.body["temperature"] == 0 for request in server.requests)
    record = Path(f"{OUTPUT}.trajectories/{demo.real.id}.1.traj.json").read_text()
    assert json.loads(record)["info"]["submission"] == line["model_patch"]
    assert KEY not in OUTPUT.read_text() + record


@pytest.mark.parametrize(
    ("flag", "then", "reason"),
    [
        ("--step-limit=1", [], "step_limit"),
        ("--step-limit=9", [answers("No command.")] * 3, "format_errors"),
        ("--step-limit=9", [TOO_LONG], "context_limit"),
    ],
)
def test_a_run_that_is_cut_short_answers_with_the_diff_so_far(demo, ask, server, flag, then, reason):
    server.script = [runs(fix(demo.real)), *then]

    assert ask(flag).error is None

    (line,) = lines()
    assert (line["finish_reason"], paths(line["model_patch"])) == (reason, paths(demo.real.gold_patch))


def test_the_time_limit_stops_a_running_command(ask, server):
    server.script = [runs("sleep 600")]

    assert "out of time" in ask("--time-limit=1", "--command-timeout=600").stderr

    assert [(line["finish_reason"], line["model_patch"]) for line in lines()] == [("time_limit", "")]


def test_a_failure_of_the_server_or_the_environment_is_no_answer(demo, ask, server, monkeypatch):
    server.script = [runs(fix(demo.real)), refuses(500, f"Down for {KEY}")]
    assert "Down for ***" in ask().stderr

    monkeypatch.setenv("PATCHBENCH_SANDBOX", "off")
    failed = ask()

    assert "need the sandbox" in failed.stderr and "1 still to get" in failed.error
    assert (lines(), len(server.requests)) == ([], 2)


def test_a_first_request_that_is_too_long_or_any_other_refusal_is_no_answer(ask, server):
    server.script = [TOO_LONG, runs("true"), refuses(400, "Unknown field")]

    assert "exceeds the available context size" in ask().stderr
    assert "Unknown field" in ask().stderr
    assert lines() == []


def test_what_cannot_be_honoured_is_refused(demo, ask, command, monkeypatch):
    plain = ("predict", demo.folder, "--model=m1", f"--output={OUTPUT}")
    assert "cannot be used with --agent" in ask("--hide-tests").error
    assert "cannot be used with --agent" in ask("--context=bm25").error
    assert "--step-limit needs --agent" in command(*plain, "--step-limit=1").error
    assert command(*plain).error is None
    assert "made with agent null" in ask().error

    load_agent.cache_clear()
    monkeypatch.setitem(sys.modules, "minisweagent", None)
    assert "pip install '.[agent]'" in ask().error


def test_loading_the_agent_is_silent_and_leaves_litellm_and_the_users_settings_alone(tmp_path):
    script = (
        "import os, sys; from curation.predicting.agent.running import load_agent; load_agent();"
        "import curation.predicting.agent.model, minisweagent.agents.default;"
        "print([name for name in (*sys.modules, *os.environ) if name.startswith(('litellm', 'MSWEA'))])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env={"HOME": str(tmp_path)})
    assert (printed, list(tmp_path.iterdir())) == (b"[]\n", [])


def test_the_manuals_script_and_configuration_work(demo, command):
    load_agent()
    from minisweagent.environments import get_environment
    from minisweagent.models.test_models import DeterministicModel, make_output

    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/evaluating/agents.md").read_text(), re.S))
    exec(blocks["python"], script := {})
    model = DeterministicModel(outputs=[make_output("", [{"command": c}]) for c in (fix(demo.real), SUBMIT)])
    answer = script["solve"](demo.folder, demo.real.upstream_id, model)
    assert paths(answer["model_patch"]) == paths(demo.real.gold_patch)

    settings = yaml.safe_load(blocks["yaml"])["environment"]
    with get_environment(settings | {"release": str(demo.folder), "cwd": "/testbed", "timeout": 0.1}) as made:
        assert made.execute({"command": "sleep 600"})["returncode"] == -1
        assert made.patch() == ""


def test_the_patch_holds_the_agents_work_byte_for_byte_and_no_litter(tmp_path):
    (work := tmp_path / "work").mkdir()
    (outside := tmp_path / "outside").mkdir()
    (outside / "kept.py").write_text("private\n")

    def shell(script):
        subprocess.run(["sh", "-ec", script], cwd=work, check=True, capture_output=True)

    shell(
        "git init; mkdir lib; for f in a.py gone.py same.py pipe.py lib/kept.py; do echo 1 > $f; done;"
        "echo made.py > .gitignore; git add .; git -c user.name=A -c user.email=a@example.org commit -m A;"
        r"printf '\351\r\n' > a.py; rm -r gone.py pipe.py lib; mkfifo pipe.py; ln -s ../outside lib;"
        "touch same.py; git init nested; mkdir target;"
        "for f in new.py made.py data.json patch.txt test_new.py target/A.class nested/b.py;"
        "do echo 2 > $f; done"
    )

    patch = patch_of(work)
    assert paths(patch) == ["a.py", "gone.py", "lib/kept.py", "new.py", "pipe.py"]
    assert os.fsdecode(b"+\xe9\r\n") in patch and "private" not in patch
    submitted = "--- /dev/null\n+++ b/data.json\n@@ -0,0 +1 @@\n+2\n"
    assert paths(patch_of(work, submitted)) == ["data.json"]
    assert patch_of(work, "All done.") == patch_of(work, submitted.replace("data", "absent")) == patch
