"""Commands whose output does not fit, and an export that is killed."""

import os
import signal
from pathlib import Path

import pytest
from django.db import connections

from curation.actions.jobs.recovery import sweep
from curation.errors import Refused
from curation.exports.folder import new_folder
from curation.models import Release
from tests.curation.actions.releases.rows import approved, files_of

# Runs the command with a disk of one page at ./small, and then lists what is on that disk.
SMALL_DISK = 'mkdir -p small; mount -t tmpfs -o size=4k tmpfs small; "$@"; code=$?; ls -A small; exit $code'


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_does_not_fit_ends_in_one_line(installation, unbuffered):
    installation.prefix = ["sh", "-c", '"$@" > /dev/full', "sh"]

    said = installation.run("rows", "--help", expect=1, PYTHONUNBUFFERED=unbuffered).stderr

    assert said.startswith("patchbench: Could not write all of the output: No space left on device.")
    assert said.count("\n") == 1


def test_a_backup_that_does_not_fit_ends_in_one_line_and_leaves_nothing(installation):
    # Too much, and too random, for a buffer to hold until the table has been read.
    installation.query(
        "insert into auth_group (name) with recursive n(i) as (select 1 union all select i + 1 from n "
        "where i < 9000) select cast(random() as text) from n"
    )
    installation.prefix = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", SMALL_DISK, "sh"]

    done = installation.run("backup", "small/copy", expect=1)

    assert done.stderr == "patchbench: small/copy could not be written: No space left on device.\n"
    assert done.stdout == ""


def killed_at(step, action):
    """Does the action in a fork, which dies outright as it comes to rename a file that `step` picks."""
    connections.close_all()
    if not (pid := os.fork()):
        rename = Path.rename
        Path.rename = lambda old, new: os.kill(os.getpid(), signal.SIGKILL) if step(new) else rename(old, new)
        try:
            action()
        finally:
            os._exit(0)
    assert os.waitpid(pid, 0)[1] == signal.SIGKILL


STEPS = {
    "while it writes": lambda new: new.name == "files",
    "once the release is stored": lambda new: new.parent.name == "v1" or new.name == "v1",
    "with some files in place": lambda new: new.parent.name == "v1" and len([*new.parent.iterdir()]) > 3,
}


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("step", "within", "swept"),
    [
        ("while it writes", False, True),
        ("while it writes", True, False),
        ("once the release is stored", False, False),
        ("with some files in place", True, False),
    ],
)
def test_a_killed_export_works_when_it_is_run_again(command, tmp_path, monkeypatch, step, within, swept):
    approved()
    folder = tmp_path / "out" / "v1"
    folder.mkdir(parents=True)
    monkeypatch.chdir(folder if within else tmp_path)
    killed_at(STEPS[step], lambda: command("export", folder, "--name", "v1"))
    assert list(folder.parent.rglob("gold.jsonl"))
    if swept:
        sweep("another group")

    assert command("export", folder, "--name", "v1").error is None

    assert not list(folder.parent.rglob(".partial*"))
    assert Release.objects.ready().count() == 1
    command("export", tmp_path / "again", "--again", "v1")
    assert files_of(folder) == files_of(tmp_path / "again")
    assert "already a release" in command("export", tmp_path / "other", "--name", "v1").error


def test_the_draft_of_a_living_writer_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with new_folder(tmp_path) as staging:
        (staging / "file").touch()
        with pytest.raises(Refused, match="not empty"), new_folder(tmp_path):
            pass

    assert [*tmp_path.iterdir()] == [tmp_path / "file"]
