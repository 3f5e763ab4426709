"""Rows whose set-up fails alike, run one after another as workers run them."""

import json
from dataclasses import replace
from datetime import date

import pytest
from django.urls import reverse

from curation.actions.verification import job as verifying
from curation.actions.verification.controls import retry_row
from curation.actions.verification.recipes import save_recipe
from curation.models import Job, Measurement, QueueName, Row, State
from curation.queue.claims import claim_next
from curation.recipes.file import RecipeEntry
from grading.core.dates import DatedBy, row_date
from grading.core.errors import Reason
from grading.core.recipes import Attempt
from grading.core.results import Loss
from grading.core.task import Language
from tests.support.bench import BUGGY, FIXED, NEW_TESTS, TESTS
from tests.support.builders import CONTEXT, ORIGINALS, VERIFICATION, make_row
from tests.support.repos import Repo

NO_HEADER = Loss(False, Reason.INSTALL_FAILED, "No zlib.h.", setup_cause="zlib.h")


class Batch:
    """Real commits and jobs. Verifying a row gives `loss`, without an install."""

    def __init__(self, repo):
        self.repo, self.loss, self.days, self.run = repo, NO_HEADER, {}, 0

    def add(self, count, day="2025-06-01"):
        commit = self.repo.commit({"day": f"{day} {len(self.days)}"}, date=f"{day}T12:00:00Z")
        self.days[commit] = date.fromisoformat(day)
        rows = [make_row(State.PENDING, repo=self.repo.name) for _ in range(count)]
        for row in rows:
            row.submission.task = replace(row.submission.task, repo=self.repo.name, base_commit=commit)
            row.submission.save()
        return rows

    def measure(self, task, issue_text, config, log, *_):
        self.run += 1
        log.attempt(Attempt(self.days[task.base_commit], {}))
        verification = replace(VERIFICATION, loss=self.loss, base_commit=task.base_commit)
        return Measurement(verification=verification, context=CONTEXT, originals=ORIGINALS)

    def process(self):
        """How many rows were run."""
        self.run = 0
        while job := claim_next(QueueName.VERIFY):
            verifying.verify_row(job, job.row)
        assert not Job.objects.unfinished()
        return self.run


@pytest.fixture
def batch(db, settings, bench, monkeypatch):
    settings.HARNESS = bench.config
    batch = Batch(bench.repo)
    monkeypatch.setattr(verifying, "measure", batch.measure)
    return batch


def held():
    return list(Row.objects.filter(state=State.BLOCKED, sentence__startswith="This row was held back"))


def test_the_rest_of_the_period_is_held_in_the_same_group(batch, as_admin):
    rows = batch.add(6)
    batch.add(1, "2023-01-01")
    assert (batch.process(), held()) == (4, rows[3:])
    assert all(words in held()[0].sentence for words in (rows[0].pk, rows[2].pk, "not run", "No zlib.h."))
    page = as_admin.get(reverse("blocked"))
    ((example, figure, count),) = page.context["groups"]
    assert (example.sentence, figure.count, count) == ("No zlib.h.", 7, 3)
    for address in (rows[3].get_absolute_url(), reverse("job_log", args=[rows[3].pk, rows[3].jobs.get().pk])):
        assert "held back and not run" in as_admin.get(address).text


def test_a_rows_own_fault_or_differing_causes_hold_nothing(batch):
    batch.loss = Loss(False, Reason.TIMEOUT, "Too slow.")
    batch.add(4)
    assert batch.process() == 4
    for cause in "aabb":
        batch.loss = replace(NO_HEADER, setup_cause=cause)
        batch.add(1)
        assert batch.process() == 1


def test_rows_that_are_retried_by_name_all_run(batch, command):
    rows = batch.add(8)
    batch.process()
    command("retry", *(row.pk for row in rows[3:]))
    assert (batch.process(), held()) == (5, [])


def test_a_retried_group_is_tried_on_three_rows_again(batch, command):
    batch.add(6)
    batch.process()
    command("retry", "--blocked")
    assert (batch.process(), len(held())) == (3, 3)
    command("retry", "--blocked")
    batch.loss = None
    assert (batch.process(), Row.objects.filter(state=State.BLOCKED).count()) == (6, 0)


def test_one_of_the_group_verifying_releases_the_held(batch):
    rows = batch.add(6)
    batch.process()
    batch.loss = None
    retry_row(None, rows[0].pk)
    assert (batch.process(), list(Row.objects.filter(state=State.BLOCKED))) == (4, rows[1:3])


def test_a_saved_recipe_releases_the_rows_that_it_covers(batch, admin):
    batch.add(3)
    covered, later = batch.add(2, "2025-07-01"), batch.add(1, "2025-09-01")
    batch.process()
    save_recipe(admin, RecipeEntry(batch.repo.name, Language.PYTHON, None, date(2025, 8, 1), False, {}))
    assert (list(Row.objects.filter(state=State.PENDING)), held()) == (covered, later)
    batch.add(1)
    assert batch.process() == 3


def test_a_held_row_can_be_the_one_that_a_recipe_is_tried_on(batch, as_admin):
    rows = batch.add(8)
    batch.process()
    form = {"repo": batch.repo.name, "language": "python", "changes": "install = true", "then": "try"}
    assert as_admin.post(reverse("new_recipe"), form | {"row": rows[7].pk}).status_code == 302
    assert (batch.process(), held()) == (4, [rows[6]])


def test_a_job_that_began_before_its_group_was_released_does_not_count(batch, command):
    batch.add(6)
    batch.process()
    batch.add(3)
    early = [claim_next(QueueName.VERIFY) for _ in range(3)]
    command("retry", "--blocked")
    for job in early:
        verifying.verify_row(job, job.row)
    assert batch.process() == 3


@pytest.mark.slow
def test_two_workers_hold_the_rest_and_the_command_ends(installation):
    repo = Repo(installation.git_base)
    commit = repo.commit({"calc.py": BUGGY})
    same = {"repo": repo.name, "base_commit": commit, "issue_text": "Sums are wrong."}
    same |= {"env_setup_cmds": ["echo 'fatal error: zlib.h: No such file or directory'; echo Stopped; false"]}
    same |= {"test_patch": repo.diff({TESTS: NEW_TESTS})}
    rows = (same | {"gold_patch": repo.diff({"calc.py": f"{FIXED}SIZE = {size}\n"})} for size in range(7))
    (installation.folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    installation.run("import", "rows.jsonl")
    installation.run("process", "--workers", 2)
    stored = installation.query("SELECT state, reason, sentence FROM curation_row")
    assert [(state, reason, "zlib.h" in text) for state, reason, text in stored] == [
        ("blocked", "install_failed", True)
    ] * 7
    # The other worker may have begun a fourth.
    assert sum("held back" in text for *_, text in stored) in (3, 4)


def test_a_row_that_is_run_takes_its_commits_date_unless_it_has_one(batch):
    _, dated = batch.add(2, "2024-02-03")
    dated.date = row_date("2024-03-04", DatedBy.CREATED_AT)
    dated.save()
    batch.process()
    expected = [row_date("2024-02-03T12:00:00Z", DatedBy.COMMIT), dated.date]
    assert [row.date for row in Row.objects.all()] == expected
