import json
from dataclasses import replace

import pytest
from django.utils import timezone

from curation.models import Job, JobKind, QueueName, Release, State
from curation.models.jobs import LEASE
from curation.workers.inline import run_inline
from grading.core.results import Environment
from grading.core.task import Language
from grading.languages.registry import ecosystem_for
from tests.curation.actions.releases.rows import approved, files_of
from tests.support.builders import VERIFICATION, make_row, write_rows


def test_only_approved_rows_are_exported(command, tmp_path):
    rows = {state: make_row(state) for state in State}

    assert command("export", tmp_path / "v1").error is None

    lines = (tmp_path / "v1" / "tasks.jsonl").read_text().splitlines()
    assert [json.loads(line)["id"] for line in lines] == [rows[State.APPROVED].id]
    assert rows[State.APPROVED].events.last().kind == "exported"


def test_nothing_approved_is_refused(command, tmp_path):
    make_row(State.REVIEW)

    assert "No row is approved" in command("export", tmp_path / "v1").error
    assert not (tmp_path / "v1").exists()


def test_a_folder_in_use_is_left_alone(command, tmp_path):
    make_row(State.APPROVED)
    (tmp_path / "notes.txt").write_text("mine")

    assert "not empty" in command("export", tmp_path).error
    assert not Release.objects.exists()


def test_the_same_rows_give_the_same_bytes_and_a_release_outlives_its_rows(command, tmp_path):
    row, disputed = approved(), approved(disputed=True)
    assert f"{disputed.id} is left out (open disagreement)" in command("export", tmp_path / "a").stderr
    command("export", tmp_path / "b")
    row.delete()
    command("export", tmp_path / "c", "--again", Release.objects.last().pk)

    assert files_of(tmp_path / "a") == files_of(tmp_path / "b") == files_of(tmp_path / "c")
    assert "no finished release 'v9'" in command("export", tmp_path / "d", "--again", "v9").error
    assert "no other flag" in command("export", tmp_path / "d", "--again", "1", "--name", "v2").error


def test_a_dry_run_prints_the_gate_and_stores_nothing(command, tmp_path):
    approved(), approved(), approved(language="go"), approved(repo="seen/before")
    against = write_rows(tmp_path / "lite.jsonl", {"instance_id": "x-1", "repo": "seen/before"})
    flags = ("--language", "python", "--limit-per-repo", 1, "--against", against)

    reply = command("export", tmp_path / "v1", "--dry-run", *flags)

    assert [json.loads(line)["hold"] for line in reply.stdout.splitlines()] == ["overlap", "cap"]
    assert "1 row would go in, and 2 stay out" in reply.stderr
    assert not (Release.objects.exists() or (tmp_path / "v1").exists())


def test_a_command_on_this_home_keeps_its_name_for_just_as_long_as_it_lives(command, tmp_path):
    approved()
    with pytest.raises(SystemExit), run_inline(JobKind.RELEASE, lambda: Release.objects.create(name="v1")):
        Job.objects.update(heartbeat_at=None)
        assert "already a release" in command("export", tmp_path / "v1", "--name", "v1").error
        Job.objects.update(heartbeat_at=timezone.now())
        raise SystemExit

    assert command("export", tmp_path / "v1", "--name", "v1").error is None


def test_a_killed_command_does_not_keep_its_name(command, tmp_path):
    approved()
    killed = Release.objects.create(name="v1")
    job = killed.jobs.create(
        kind="release", queue=QueueName.QUICK, status="running", heartbeat_at=timezone.now()
    )
    assert "already a release" in command("export", tmp_path / "v1", "--name", "v1").error

    job.heartbeat_at -= 2 * LEASE
    job.save()
    assert command("export", tmp_path / "v1", "--name", "v1").error is None


def test_harbor_tasks_are_written_beside_a_new_or_an_existing_release(command, tmp_path):
    environment = Environment("pytest", "", "", ecosystem_for(Language.PYTHON).example | {"services": []})
    row = approved(verification=replace(VERIFICATION, environment=environment))

    assert "Wrote 1 Harbor task " in command("export", tmp_path / "a", "--name", "v1", "--harbor").stderr
    command("export", tmp_path / "b", "--again", "v1", "--harbor")

    first, second = ((tmp_path / name / "harbor" / row.id / "task.toml").read_text() for name in "ab")
    assert first == second


def test_a_file_name_is_not_taken_for_a_citation(command, tmp_path):
    approved()
    (tmp_path / "cite.bib").write_text("@misc{x}")

    assert "name of a file" in command("export", tmp_path / "a", "--citation", tmp_path / "cite.bib").error
    assert command("export", tmp_path / "a", "--citation", "long " * 900).error is None
