import io
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from django.core.management import call_command

from grading.core.errors import Blocked
from grading.core.log import Log
from grading.evaluation.execution import checked_releases
from grading.evaluation.execution.adjusted_files import adjusting
from grading.evaluation.execution.saved_shell import SavedShell
from grading.evaluation.execution.workbench import UnfitFolder, Workbench
from grading.release.folder import ReleaseError, open_for_row, open_release


def workbench(demo, work, log=None, **changes):
    return Workbench(open_release(demo.folder), demo.real.id, work, replace(demo.config, **changes), log)


def git(work, *arguments, stdin=None):
    return subprocess.check_output(["git", "-C", work, *arguments], input=stdin, text=True)


def test_the_tests_fail_and_then_pass_with_the_fix_and_only_edits_are_in_the_diff(demo, command):
    def run(script):
        output = io.StringIO()
        words = [str(demo.folder), demo.real.id, "--dir=work", "--", "sh", "-c", script]
        try:
            call_command("exec", *words, stdout=output, stderr=io.StringIO())
        except SystemExit as ending:
            return ending.code, output.getvalue()
        return 0, output.getvalue()

    assert command("checkout", demo.folder, demo.real.id, "work").error is None
    [tests] = demo.real.test_cmds
    code, output = run(tests)
    assert code == 1 and " failed" in output

    git("work", "apply", stdin=demo.real.gold_patch)
    assert run(f"{tests} && echo made > note")[0] == 0
    assert run("cat note; exit 7") == (7, "made\n")
    assert git("work", "status", "--short").splitlines() == [" M cronwise/expression.py", "?? note"]
    assert (
        "is not a checkout of" in command("exec", demo.folder, demo.synthetic.id, "--dir=work", "true").error
    )


def test_a_command_reaches_nothing_private_and_a_warm_call_builds_nothing(demo, tmp_path):
    work, log = tmp_path / "work", Log()
    bench = workbench(demo, work, log)
    assert bench.run(["git", "rev-list", "--all", "--count"]).output == "1\n"
    steps = len(log.entries)

    for private in (demo.folder, demo.config.git_base, demo.config.cache / "mirrors"):
        assert Path(private).exists() and bench.run(["test", "-e", str(private)]).exit_code == 1
    shared = "import os, pytest; print(os.access(pytest.__file__, os.W_OK))"
    assert bench.run(["python", "-c", shared]).output == "False\n"
    assert bench.run(["git", "config", "user.name", "Inside"]).exit_code == 0
    assert "Inside" not in (work / ".git/config").read_text()
    assert bench.run(["sleep", "60"], timeout=0.1).exit_code is None
    assert len(log.entries) == steps

    shutil.rmtree(work)
    assert bench.run(["git", "config", "user.name"]).exit_code == 1


def test_an_evicted_environment_is_built_again_and_the_edits_stay(demo, tmp_path):
    bench = workbench(demo, tmp_path / "work")
    bench.run(["sh", "-c", "echo made > note"])
    files = demo.config.cache.glob("workbenches/*/*/shell.json")
    token = (tmp_path / "work/.git/patchbench-workbench").read_text()
    [file] = (each for each in files if token in each.read_text())
    saved = SavedShell.load(file, demo.config)
    replace(saved, generations=dict.fromkeys(saved.generations, "earlier")).save(file)

    assert SavedShell.load(file, demo.config) is None
    assert bench.run(["cat", "note"]).output == "made\n"


def test_unfit_places_are_refused(demo, tmp_path):
    for work in (demo.folder, demo.folder.parent, demo.config.home, demo.config.cache / "work"):
        with pytest.raises(UnfitFolder):
            workbench(demo, work).run(["true"])
    with pytest.raises(Blocked, match="need the sandbox"):
        workbench(demo, tmp_path, sandbox=False).run(["true"])
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(FileExistsError, match="in the way"):
        workbench(demo, tmp_path).run(["true"])


@pytest.mark.parametrize(
    ("before", "during", "edit", "after"),
    [
        ("a b c", "A b c", "A b c", "a b c"),
        ("a b mine", "A b mine", "A b mine", "a b mine"),
        ("a b c", "A b c", "A b mine", "a b mine"),
        ("mine b c", "mine b c", "mine b c", "mine b c"),
        # As a killed call leaves it.
        ("A b c", "A b c", "A b c", "a b c"),
    ],
)
def test_the_set_ups_change_to_a_file_is_there_only_during_a_command(tmp_path, before, during, edit, after):
    work, built, originals = folders = [tmp_path / name for name in ("work", "built", "originals")]
    for folder, text in zip(folders, (before, "A b c", "a b c"), strict=True):
        folder.mkdir()
        (folder / "file").write_text(text.replace(" ", "\n"))

    with adjusting(work, built, {"file": "file"}, originals):
        assert (work / "file").read_text().split() == during.split()
        (work / "file").write_text(edit.replace(" ", "\n"))
    assert (work / "file").read_text().split() == after.split()


def test_a_release_is_read_whole_only_when_it_has_changed(demo, rewritten, monkeypatch):
    folder, opened = rewritten(), []
    monkeypatch.setattr(
        checked_releases, "open_for_row", lambda *given: opened.append(given) or open_for_row(*given)
    )
    for row in (demo.real, demo.synthetic):
        found = checked_releases.reopen_for_row(folder, row.upstream_id, demo.config)
        assert found == (open_release(folder), row.id) and found[0].row(row.id) == row
    assert len(opened) == 1

    with pytest.raises(ReleaseError, match="names no single row"):
        checked_releases.reopen_for_row(folder, "other", demo.config)
    with (folder / "gold.jsonl").open("a") as file:
        file.write("\n")
    with pytest.raises(ReleaseError, match="does not match its checksum"):
        checked_releases.reopen_for_row(folder, demo.real.id, demo.config)


def test_generated_files_and_services_are_there_and_in_no_diff(demo, tmp_path):
    bench = workbench(demo, tmp_path / "work")
    environment = bench.row.environment
    more = {"generate": ["cp cronwise/expression.py made"], "services": ["7001: python -m http.server 7001"]}
    bench.row = replace(bench.row, environment=replace(environment, recipe=environment.recipe | more))
    fetch = (
        "import urllib.request as u; print(u.urlopen('http://127.0.0.1:7001/made').read().decode(), end='')"
    )

    assert bench.run(["python", "-c", fetch]).output == (bench.work / "cronwise/expression.py").read_text()
    assert git(bench.work, "status", "--short") == ""


def test_what_the_set_up_makes_stems_from_the_buggy_state_and_stays_out_of_the_diff(demo, tmp_path):
    bench = workbench(demo, tmp_path / "work")
    copy = 'cp cronwise/expression.py "$VIRTUAL_ENV/copy" && cp cronwise/expression.py product'
    environment = bench.row.environment
    bench.row = replace(
        bench.row, environment=replace(environment, recipe=environment.recipe | {"commands": [copy]})
    )

    step = bench.run(["sh", "-c", 'cat "$VIRTUAL_ENV/copy" product'])

    assert step.output == 2 * (bench.work / "cronwise/expression.py").read_text()
    assert git(bench.work, "status", "--short") == ""
