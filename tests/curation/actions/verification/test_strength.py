"""From a button or the command to a stored score, and what pages and releases make of it."""

import json

import pytest

from curation import jobs
from curation.actions.jobs.recovery import MOST_LOSSES, sweep
from curation.actions.releases.creation import export_to
from curation.actions.verification.controls import requeue
from curation.actions.verification.strength import request_strength
from curation.models import Job, QueueName, Row, State, Strength
from curation.queue.claims import Superseded, claim_next, finishing
from curation.queue.next_job import only_measuring
from grading.mutation.strength.score import Fate, Probe, StrengthScore
from tests.curation.actions.releases.rows import approved, files_of
from tests.support.builders import FIXED, diff, make_row

pytestmark = pytest.mark.django_db
PATCH = diff("prices.py", FIXED, FIXED.replace("percent=0", "percent='<b>'"))


def score_of(*fates):
    return StrengthScore(
        tuple(Probe("Swapped operator", False, "prices.py", 8, PATCH, fate) for fate in fates)
    )


def measured(*fates):
    row, score = approved(), score_of(*fates)
    Strength.objects.create(row=row, score=score, percent=score.percent)
    return row


def test_the_button_queues_one_job_whose_result_the_tab_shows(as_admin, monkeypatch):
    row, score = make_row(), score_of(Fate.CAUGHT, Fate.HUNG, Fate.SURVIVED, Fate.UNBUILT)
    monkeypatch.setattr("curation.actions.verification.strength.measure_strength", lambda *_: score)
    log, again = (as_admin.post(f"/rows/{row}/strength/measure/").url for _ in range(2))
    assert log == again
    assert "Waiting for a worker" in as_admin.get(f"/rows/{row}/strength/").text

    jobs.work(QueueName.VERIFY)
    tab = as_admin.get(f"/rows/{row}/strength/").text
    assert all(words in tab for words in ("66%", "catch 2 of 3", "prices.py:8", "&lt;", "does not compile"))
    assert "See the result" in as_admin.get(log).text
    assert Row.objects.values_list("state", "updated_at").get() == (row.state, row.updated_at)


def test_our_failure_gives_no_score_and_leaves_the_row_alone(as_admin):
    row = make_row(State.APPROVED)
    request_strength(None, row.pk)
    jobs.work(QueueName.VERIFY)

    assert Job.objects.last().reason == "no_repository"
    assert "Not measured. " in as_admin.get(f"/rows/{row}/strength/").text
    assert Row.objects.values_list("state", "strength__percent").get() == (State.APPROVED, None)


def test_a_lost_job_starts_again_until_it_has_killed_too_many_workers():
    request_strength(None, make_row().pk)
    for _ in range(MOST_LOSSES):
        Job.objects.filter(pk=claim_next(QueueName.VERIFY).pk).update(heartbeat_at=None)
        sweep("another group")

    assert "workers died" in Strength.objects.get().error
    assert Row.objects.get().state == State.REVIEW


def test_the_commands_workers_leave_the_rest_of_the_queue():
    make_row(State.PENDING)
    _, ours = (request_strength(None, make_row().pk) for _ in range(2))

    with only_measuring([ours.strength_id]):
        assert (claim_next(QueueName.VERIFY), claim_next(QueueName.VERIFY)) == (ours, None)


def test_cancelling_keeps_the_earlier_score_and_the_state(as_admin):
    row = measured(Fate.CAUGHT)
    as_admin.post(f"/rows/{row}/runs/{request_strength(None, row.pk).pk}/cancel/")

    assert not Job.objects.unfinished().exists()
    assert Row.objects.values_list("state", "strength__percent").get() == (State.APPROVED, 100)


def test_verifying_again_outdates_the_score_and_stops_its_job():
    row = measured(Fate.CAUGHT)
    request_strength(None, row.pk)
    job = claim_next(QueueName.VERIFY)
    requeue(None, [row.pk])

    assert not Strength.objects.exists()
    with pytest.raises(Superseded), finishing(job):
        pass


def test_in_bulk_only_verified_rows_without_a_score_are_queued(as_admin):
    wanted, _, _ = make_row(), measured(Fate.CAUGHT), make_row(State.BLOCKED)
    page = as_admin.post("/bulk/", {"action": "measure", "all": "on"})
    assert "already measured" in page.text
    as_admin.post("/bulk/confirm/", {"counted": page.context["counted"]})

    assert list(Job.objects.unfinished().values_list("strength", "language")) == [(wanted.pk, "python")]


def test_the_list_filters_and_sorts_by_strength(as_annotator):
    none, full, weak = make_row(), measured(Fate.CAUGHT), measured(Fate.SURVIVED)
    expected = {
        "sort=strength": [weak, full, none],
        "sort=-strength": [full, weak, none],
        "strength=partial": [weak],
        "strength=none": [none],
    }

    assert {
        query: list(as_annotator.get(f"/rows/?{query}").context["page"]) for query in expected
    } == expected


def test_the_command_prints_stored_scores_and_refuses_unverified_rows(command):
    row, blocked = measured(Fate.CAUGHT, Fate.SURVIVED), make_row(State.BLOCKED)
    survivor = {"kind": "Swapped operator", "path": "prices.py", "line": 8, "patch": PATCH}
    figures = {"strength": 50, "caught": 1, "planted": 2, "survivors": [survivor], "error": ""}

    assert json.loads(command("strength", "--repo", "acme/*").stdout) == {"id": row.pk, **figures}
    assert [json.loads(line)["strength"] for line in command("rows", "--json").stdout.splitlines()] == [
        50,
        None,
    ]
    assert "is blocked" in command("strength", blocked.upstream_id).error
    assert "no row absent" in command("strength", "absent").error
    assert "--all" in command("strength").error
    assert "No verified row" in command("strength", "--language", "go").error


def test_a_release_can_require_a_minimum(as_admin, command, tmp_path):
    strong, weak = measured(Fate.CAUGHT, Fate.SURVIVED), measured(Fate.CAUGHT, *[Fate.SURVIVED] * 2)
    barren, unmeasured = measured(Fate.UNBUILT), approved()
    lines = command("export", tmp_path / "v1", "--min-strength", 50, "--dry-run").stdout.splitlines()
    holds = {each["id"]: each["hold"] for each in map(json.loads, lines)}
    assert holds == {weak.pk: "weak", barren.pk: "unmeasured", unmeasured.pk: "unmeasured"}
    assert "(33%). The minimum is 50%." in as_admin.get("/releases/gate/?min_strength=50").text

    for name in ("v1", "v2"):
        command("export", tmp_path / name, "--min-strength", 50)
    files = files_of(tmp_path / "v1")
    assert files == files_of(tmp_path / "v2")
    provenance = json.loads(files["provenance.jsonl"])
    assert (provenance["id"], provenance["strength"]) == (strong.pk, {"caught": 1, "planted": 2})
    assert all(words in files["README.md"] for words in (b"at least 50", b"caught 1 of 2 (50%)"))

    as_admin.post("/releases/gate/measure/?min_strength=50")
    assert list(Job.objects.unfinished().values_list("strength", flat=True)) == [unmeasured.pk]
    assert export_to(None, tmp_path / "all").row_count == 4
