"""Shell scripts as tests, in the real sandbox, with nothing installed."""

import subprocess
from dataclasses import replace

import pytest

from grading.core.log import Log, Phase
from grading.core.results import Status
from grading.core.task import SourceFile
from grading.languages.command.starts import NO_REPORT
from grading.languages.command.testbed import CommandTestbed
from grading.languages.common import patience
from grading.languages.common.worktree import Worktree
from grading.languages.interface import PLAIN, SOUND, RunOptions, WorkArea
from grading.languages.javascript.ecosystem import JavaScript
from grading.languages.javascript.recipe import Recipe

EACH = 'for test in {files}; do sh "$test" || exit; done'
ANSWER = RunOptions(untrusted=True)
PASSED, FAILED = Status.PASSED, Status.FAILED


def tap(*lines):
    return "".join(f"echo '{line}'\n" for line in lines)


def junit(file, *names):
    cases = "".join(f'<testcase file="{file}" name="{name}"/>' for name in names)
    return tap(f"<testsuite>{cases}</testsuite>")


class Project:
    def __init__(self, config, tree, folder, recipe):
        folder.mkdir()
        self.tree, self.area = tree, WorkArea(config, Log(), folder)
        self.worktree = Worktree(folder)
        self.targets = [path for path in tree.paths() if path.endswith(".t")]
        self.testbed = CommandTestbed(self, JavaScript(), Recipe.read(recipe), tree, self.area)

    def shell_in(self, tree, phase, options):
        self.worktree.check_out(tree)
        env = {"PATH": f"{self.worktree.path}/my tools:/usr/bin:/bin", "GREETING": "a b"}
        return self.area.shell([], self.worktree.path, env)

    def run(self, changes=(), options=PLAIN):
        tree = self.tree.with_files(SourceFile(*each) for each in dict(changes).items())
        self.area.log.entries.clear()
        return self.testbed.run(tree, self.targets, Phase.ANSWER, options)

    @property
    def starts(self):
        return len(self.area.log.entries)


@pytest.fixture
def project(config, tree_of, tmp_path):
    def make(files, command=EACH, timeout=60, **recipe):
        limited = replace(config, test_timeout=timeout)
        return Project(limited, tree_of(files), tmp_path / "area", {"run_command": command, **recipe})

    return make


def test_files_run_together_if_the_report_names_them(project):
    made = project(
        {
            "a.t": junit("a.t", "one"),
            "b.t": 'echo "<testsuite name=\\"$PWD/b.t\\"><testcase name=\\"in $PWD/x (3ms)\\"/></testsuite>"',
        }
    )
    run = made.run()
    assert (run.files, made.starts) == ({"a.t > one": "a.t", "b.t > in x": "b.t"}, 1)


def test_otherwise_each_runs_alone_and_its_name_stays_text(project, tmp_path):
    odd = "-it's $(touch made) `a` *.t"
    made = project(dict.fromkeys((odd, "b.t"), tap("1..1", "ok 1 one")))
    assert made.run(options=SOUND).statuses == {f"{odd} > one": PASSED, "b.t > one": PASSED}
    made.run()
    assert made.starts == 2
    lines = "\n".join(made.testbed.test_commands(made.targets))
    done = subprocess.run(["bash", "-ec", lines], cwd=made.worktree.path, capture_output=True, text=True)
    assert (done.stdout, (made.worktree.path / "made").exists()) == ("1..1\nok 1 one\n" * 2, False)


def test_a_published_line_brings_its_variables_and_leaves_the_shell_as_it_was(project):
    files = {"sub/a.t": 'echo 1..1; echo "ok 1 $GREETING ${PATH%%:*}"'}
    made = project(files, "cd sub # there\nsh ../{file}", env={"GREETING": "a b"})
    assert made.run().statuses == {"sub/a.t > a b my tools": PASSED}
    (line,) = made.testbed.test_commands(made.targets)
    root = made.worktree.path
    done = subprocess.run(["bash", "-ec", f"{line}; pwd"], cwd=root, capture_output=True, text=True)
    assert "\n" not in line
    assert done.stdout == f"1..1\nok 1 a b {root}/my tools\n{root}\n"


def test_a_file_that_does_not_load_is_broken_and_holds_up_no_other(project):
    run = project({"a.t": "echo no such module >&2; exit 1", "b.t": junit("b.t", "one")}).run()
    assert (run.statuses, run.broken) == ({"b.t > one": PASSED}, {"a.t": "no such module"})


def test_a_failure_that_all_files_share_is_not_sought_in_each(project):
    made = project({f"{n}.t": "" for n in range(6)}, "echo does not compile; false {files}")
    assert (made.run().broken, made.starts) == (dict.fromkeys(made.targets, "does not compile"), 3)


def test_success_without_a_report_passes_nothing(project):
    run = project({"a.t": "echo all good"}).run()
    assert (run.statuses, run.broken) == ({}, {"a.t": f"all good\n{NO_REPORT}"})


def test_a_file_may_be_one_test(project):
    made = project({"a.t": "true", "b.t": "false"}, "echo 1..1; sh {file} || printf 'not '; echo ok 1 {file}")
    run = made.run()
    assert (run.statuses, list(run.broken)) == ({"a.t": PASSED}, ["b.t"])


def test_tests_of_one_name_pass_only_together(project):
    run = project({"a.t": tap("1..4", "ok 1 a", "not ok 2 a", "ok 3 b", "ok 4 b")}).run()
    assert run.statuses == {"a.t > a": FAILED, "a.t > b": PASSED}


def test_a_report_that_is_cut_off_passes_nothing_for_an_answer(project):
    made = project({"a.t": tap("1..3", "ok 1 a", "ok 2 b", "ok 3 a")})
    crash = {"a.t": tap("1..3", "ok 1 a", "ok 2 b")}
    assert made.run(crash, SOUND).statuses == made.run(crash).statuses == {}
    made.run(options=SOUND)
    assert made.run(crash, ANSWER).statuses == {}
    buggy = made.run(crash)
    assert buggy.statuses == {"a.t > a": PASSED, "a.t > b": PASSED}
    assert buggy.broken["a.t"].endswith("The TAP plans 3 tests, but reports 2.")


def test_only_reports_that_this_start_wrote_are_read(project):
    planted = '<testsuite><testcase name="planted"/></testsuite>'
    files = {"out/deep/old.xml": planted, "a.t": junit("a.t", "one"), "b.t": "exit 1"}
    made = project(files, "sh {file} >/tmp/x && cp /tmp/x 'out/a b.xml'", run_reports=["out/**/*.xml"])
    run = made.run()
    assert (run.statuses, list(run.broken)) == ({"a.t > one": PASSED}, ["b.t"])


@pytest.mark.parametrize(
    "place", ["> {report}", '> "{report}.xml"', "> /tmp/x; mkdir {report}; cp /tmp/x {report}"]
)
def test_with_a_report_file_nothing_printed_counts(project, place):
    made = project({"a.t": junit("a.t", "one")}, f"echo 1..1; echo ok 1 printed; sh {{files}} {place}")
    assert made.run().statuses == {"a.t > one": PASSED}


def test_a_command_that_takes_no_files_runs_once(project):
    made = project({"a.t": junit("a.t", "one"), "b.t": tap("1..1", "ok 1 two")}, "sh a.t; sh b.t")
    run = made.run()
    assert (run.statuses, made.starts) == ({"a.t > one": PASSED, "two": PASSED}, 1)


def test_a_timeout_ends_the_run(project):
    made = project({"a.t": "sleep 600", "b.t": ""}, "sh {file}", timeout=0.3)
    run = made.run()
    assert (run.timed_out, run.exit_code, made.starts) == (True, None, 1)


@pytest.mark.slow
def test_a_hang_costs_only_its_own_file(project, monkeypatch):
    monkeypatch.setattr(patience, "GRACE_SECONDS", 1)
    made = project({"a.t": junit("a.t", "one"), "b.t": junit("b.t", "two")})
    made.run(options=SOUND)
    run = made.run({"a.t": "sleep 600"})
    assert (run.statuses, list(run.broken)) == ({"b.t > two": PASSED}, ["a.t"])
    assert run.broken["a.t"].endswith(patience.NEVER_ENDED)
    assert (run.hung, run.timed_out) == (True, False)
