from dataclasses import replace
from datetime import date

import pytest

from curation.actions import bulk
from curation.actions.releases.chosen_rows import choose_rows
from curation.actions.review.decisions import review_row, rule_on_row, undo_decision
from curation.actions.verification import job
from curation.actions.verification.staleness import stale_rows
from curation.errors import Refused
from curation.jobs import work
from curation.models import Choice, Measurement, QueueName, Recipe, Route, Row, State
from curation.models.releases import Plan
from grading.core.recipes import Attempt
from grading.core.results import Wider
from tests.curation.actions.releases.rows import approved
from tests.support.builders import CONTEXT, LEAKY_ISSUE, ORIGINALS, VERIFICATION, make_row

pytestmark = pytest.mark.django_db


def held(**plan):
    return {(each.id, each.hold) for each in choose_rows(Plan(**plan)).left_out}


def chosen(**plan):
    return {row.id for row in choose_rows(Plan(**plan)).rows}


@pytest.fixture
def run_again(monkeypatch):
    def run(verification=VERIFICATION):
        def measure(task, issue_text, config, log, *_):
            log.attempt(Attempt(date(2020, 6, 1), {}))
            return Measurement(verification=verification, context=CONTEXT, originals=ORIGINALS)

        monkeypatch.setattr(job, "measure", measure)
        monkeypatch.setattr(job, "read_licence", lambda *_: None)
        work(QueueName.VERIFY)

    return run


def test_the_gate_names_every_hold_with_its_remedy(as_admin, django_assert_num_queries):
    sound, copyleft = approved(), approved("GPL-3.0-only")
    both = approved(issue_text=LEAKY_ISSUE, disputed=True)
    barred = approved("GPL-3.0-only", origin="multi-swe-bench")
    assert held() == {(both.id, "leak"), (both.id, "disputed"), (barred.id, "licence")}
    assert (chosen(), chosen(permissive_only=True)) == ({sound.id, copyleft.id}, {sound.id})

    with django_assert_num_queries(12):
        page = as_admin.get("/releases/gate/").text
    assert f'href="/releases/licences/{barred.licence_id}/"' in page
    assert all(words in page for words in ("Rule on it", "Redact it", "Licence warnings"))

    rule_on_row(None, both.id, Choice.ACCEPT, reason="The quoted line is only an example.")
    assert held() == {(barred.id, "licence")}


def test_a_leak_accepted_in_bulk_with_a_reason_goes_in(admin):
    row = make_row(State.REVIEW, issue_text=LEAKY_ISSUE)
    stamps = bulk.select(admin, bulk.Bulk.ACCEPT, Row.objects.filter(leak="leak")).stamps
    bulk.act_on(admin, bulk.Bulk.ACCEPT, stamps, reason="The quoted line is only an example.")
    assert chosen() == {row.id}


def test_filters_narrow_the_approved_rows():
    go, other, unread = approved(language="go"), approved(repo="Else/where"), approved(approved_by_rule=True)
    assert chosen(language=("go",)) == chosen(batch=go.batch_id) == {go.id}
    assert chosen(repo=("else/*",)) == {other.id}
    assert chosen() - chosen(read_only=True) == {unread.id}
    assert chosen(source="synthetic") == chosen(leak="suspect") == set()


def test_the_cap_is_seeded_and_gives_a_held_rows_place_to_another():
    for number in range(5):
        approved(fingerprint=str(number), repo="swesmith/acme__prices.0123abcd" if number else "Acme/Prices")
    drawn = chosen(limit_per_repo=2)
    assert len(drawn) == 2
    assert drawn < chosen(limit_per_repo=3)
    assert any(chosen(limit_per_repo=2, seed=seed) != drawn for seed in range(3))

    Row.objects.filter(pk=drawn.pop()).update(disputed=True)
    assert drawn < chosen(limit_per_repo=2)


def test_only_an_admins_change_for_the_rows_commit_makes_it_stale(run_again, as_admin):
    row = make_row(State.PENDING)
    run_again()
    rule_on_row(None, row.id, Choice.ACCEPT)
    scope = {"repo": "ACME/prices", "language": "python", "changes": {"python": "3.9"}}
    Recipe.objects.create(learned=True, **scope)
    Recipe.objects.create(first_day=date(2021, 1, 1), **scope)
    assert held() == set()

    recipe = Recipe.objects.create(**scope)
    assert held() == {(row.id, "stale")}
    as_admin.post("/releases/gate/verify/", {"row": row.id})
    run_again()
    assert chosen() == {row.id}

    recipe.delete()
    assert held() == {(row.id, "stale")}


WIDENED = replace(VERIFICATION, wider=Wider((("b.py",),), ("b.py::test_b",), ("pytest b.py",)))


@pytest.mark.parametrize("changed", [False, True])
def test_a_decision_outlives_a_new_run_only_with_the_same_result(run_again, as_admin, annotator, changed):
    read, unread = make_row(), approved(approved_by_rule=True, route=Route.UNREAD)
    decision = review_row(annotator, read.id, Choice.ACCEPT, revision_seen=1)
    Measurement.objects.update(contract_version=0)
    assert held() == {(read.id, "stale"), (unread.id, "stale")}

    assert "Queued 2 rows" in as_admin.post("/releases/gate/verify/", follow=True).text
    with pytest.raises(Refused, match="pending"):
        undo_decision(annotator, decision.pk)
    for _ in range(2):
        run_again(replace(VERIFICATION, pass_to_pass=()) if changed else WIDENED)

    outcomes = [(State.REVIEW, False)] * 2 if changed else [(State.APPROVED, False), (State.APPROVED, True)]
    assert list(Row.objects.values_list("state", "approved_by_rule")) == outcomes
    assert read.decisions.get().undone == changed
    assert stale_rows(Row.objects.all()) == {}
