"""`serve --demo`, through the real pipeline."""

import os
import re
import shutil

import pytest

from curation.demo.samples import read_samples
from tests.support.installation import Installation, wait_for

SOUND = ("review", "clean")
# Every other row is sound.
OUTCOMES = {
    "05-suspect-stack-trace": ("review", "suspect"),
    "06-leak-names-a-private-function": ("review", "leak"),
    "07-leak-quotes-the-fix": ("review", "leak"),
    "08-flaky": ("dropped", "flaky"),
    "09-fix-breaks-another-test": ("dropped", "fix_breaks_tests"),
    "10-passes-without-the-fix": ("dropped", "no_fail_to_pass"),
    "11-fix-does-not-work": ("dropped", "fix_fails"),
    "12-setup-fails": ("blocked", "install_failed"),
}
PYTHON_OR_NOT = "select language = 'python' from curation_row order by position"


@pytest.fixture
def demo(tmp_path, shared):
    """Commands other than `serve` reach the demo through its home."""
    with Installation(tmp_path) as demo:
        demo.home = shared.bytecode(demo.home / "demo")
        yield demo


def serve(demo, *arguments, **env):
    server = demo.start("serve", "--demo", "--port", 0, *arguments, **env)
    assert "is running at" in server.stdout.readline(), server.communicate()[1]
    return server


def stop(server):
    server.terminate()
    server.wait()
    return server.stdout.read() + server.stderr.read()


def outcomes(demo):
    demo.env["PATCHBENCH_HOME"] = str(demo.home)
    return {
        row["upstream_id"].removeprefix("demo-"): (row["state"], row["leak"] or row["reason"].split(":")[0])
        for row in demo.rows()
    }


@pytest.mark.slow
def test_each_row_ends_as_its_name_says_and_a_restart_adds_nothing(demo):
    assert re.search(r"Password: \S+", stop(serve(demo, "--workers", 0)))
    # test_languages.py runs these.
    others = "select id from curation_row where language != 'python'"
    demo.query(f"update curation_job set status = 'cancelled' where row_id in ({others})")
    demo.query(f"update curation_row set state = 'blocked', reason = 'cancelled' where id in ({others})")

    second = serve(demo)
    wait_for(lambda: not demo.query("select id from curation_row where state = 'pending'"))
    assert "Password:" not in stop(second)

    stories = {name: story for sample in read_samples() for name, story in sample.stories.items()}
    usual = {name: ("blocked", "cancelled") if story.needs else SOUND for name, story in stories.items()}
    assert outcomes(demo) == usual | OUTCOMES
    python_first = [is_python for (is_python,) in demo.query(PYTHON_OR_NOT)]
    assert python_first == sorted(python_first, reverse=True)
    [(blamed, sentence, statuses)] = demo.query(
        "select blamed_test, sentence, blamed_statuses from curation_job where reason = 'flaky'"
    )
    assert ("::" in blamed, blamed in sentence, "failed" in statuses) == (True, True, True)
    assert demo.query("select count(*) from curation_batch") == [(1,)]
    assert [path.name for path in demo.home.parent.iterdir()] == ["demo"]


def test_the_demo_works_where_the_sandbox_cannot(demo, tmp_path):
    refusing = tmp_path / "bin" / "bwrap"
    refusing.parent.mkdir()
    refusing.symlink_to(shutil.which("false"))
    server = serve(demo, "--workers", 1, PATH=f"{refusing.parent}{os.pathsep}{os.environ['PATH']}")

    states = wait_for(lambda: demo.query("select state from curation_row where state != 'pending'"))

    assert states[0] == ("review",)
    assert "The sandbox cannot run" in stop(server)
