import io
import json
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command

from curation.demo.files import write_demo
from curation.exports.release import write_release
from curation.exports.row import ReleaseRow
from curation.screening.findings import Screening, Verdict
from curation.slicing.context import Context
from curation.sources.reader import read_rows
from grading.core.config import Config
from grading.core.log import Log
from grading.core.task import SourceFile
from grading.release.folder import open_release
from grading.verification.verifier import verify
from tests.support.model_server import KEY, model_server

STORIES = {"demo-01-sound": "real", "demo-03-synthetic": "synthetic"}


@pytest.fixture(scope="session")
def demo(tmp_path_factory, shared):
    """Two of the demo's rows, verified and exported. A few words of each one's tests are redacted."""
    folder = tmp_path_factory.mktemp("graded")
    config = Config(shared.bytecode(folder / "home"), git_base=str(folder / "repositories"), widen_seconds=0)
    rows = [
        released(candidate, STORIES[candidate.upstream_id], config)
        for candidate in read_rows(write_demo(folder / "repositories"))
        if candidate.upstream_id in STORIES
    ]
    write_release(rows, folder / "release")
    real, synthetic = open_release(folder / "release")
    env = {"PATCHBENCH_HOME": str(config.home), "PATCHBENCH_GIT_BASE": config.git_base}
    return SimpleNamespace(
        folder=folder / "release", config=config, env=env, rows=rows, real=real, synthetic=synthetic
    )


def released(candidate, source, config):
    task = candidate.task
    comment = "+# The answer is in the fix.\n"
    task = replace(task, test_patch=task.test_patch.replace("\n+\n", f"\n{comment}", 1))
    measured = verify(task, config, Log())
    redacted = [
        SourceFile(file.path, file.content.replace("The answer is in the fix.", "[redacted]"))
        for file in measured.test_files
    ]
    return ReleaseRow(
        id=f"patchbench-python-{source}-0001",
        upstream_id=candidate.upstream_id,
        language=task.language,
        source=source,
        origin="demo",
        repo=task.repo,
        issue_text=candidate.issue_text,
        bug_patch=task.bug_patch,
        verification=replace(measured, test_files=tuple(redacted)),
        context=Context(()),
        screening=Screening(Verdict.CLEAN, 0.0, ()),
        approval="person",
    )


@pytest.fixture
def command(demo, monkeypatch, tmp_path):
    """Calls a command in this process, where any use of the database would fail the test."""
    for name, value in demo.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        stderr, error = io.StringIO(), None
        try:
            call_command(*map(str, arguments), stderr=stderr)
        except CommandError as failure:
            error = str(failure)
        return SimpleNamespace(stderr=stderr.getvalue(), error=error)

    return call


@pytest.fixture
def server(monkeypatch):
    with model_server() as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("PATCHBENCH_MODEL_URL", server.url)
        monkeypatch.setenv("PATCHBENCH_MODEL_KEY", KEY)
        yield server


@pytest.fixture
def predict(tmp_path):
    def write(answers):
        lines = [
            {"instance_id": given, "model_name_or_path": "m1", "model_patch": a}
            for given, a in answers.items()
        ]
        (tmp_path / "predictions.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
        return tmp_path / "predictions.jsonl"

    return write


@pytest.fixture
def rewritten(demo, tmp_path):
    """A copy of the release, with these changes to its manifest."""

    def copy(**changes):
        folder = shutil.copytree(demo.folder, tmp_path / "copy")
        manifest = json.loads((folder / "manifest.json").read_text())
        (folder / "manifest.json").write_text(json.dumps(manifest | changes))
        return folder

    return copy
