import re
import time

import pytest
from django.test import Client

from curation.actions.review.decisions import review_row, rule_on_row
from curation.models import Cause, Choice, Decision, Policy, Revision, Route, Row, State, UnsentNote
from grading.core.errors import Reason
from tests.support.builders import LEAKY_ISSUE, make_row


@pytest.fixture(autouse=True)
def no_second_reviews(db):
    Policy.objects.create(pk=1, second_percent=0)


def decide(client, row, choice, reason="", **extra):
    given = {"choice": choice, "reason": reason, "revision": 1, "served_at": time.time()}
    response = client.post(row.get_absolute_url(), given | extra)
    row.refresh_from_db()
    return response


def hidden_fields(client, row):
    page = client.get(row.get_absolute_url()).text
    return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page))


def undo(client, row):
    response = client.post("/review/undo/", {"decision": row.decisions.first().pk}, follow=True)
    row.refresh_from_db()
    return response


def test_accepting_records_who_saw_which_revision_and_serves_the_next_row(as_annotator, annotator):
    row, following = make_row(), make_row()
    response = decide(as_annotator, row, "accept", clarity=0, served_at=time.time() - 500, unseen_seconds=300)
    assert response.url == following.get_absolute_url()
    decision = Decision.objects.get()
    assert (row.state, decision.user, decision.revision.number) == (State.APPROVED, annotator, 1)
    assert (decision.clarity, decision.fairness, decision.seconds) == (0, None, pytest.approx(200, abs=60))


@pytest.mark.parametrize(("choice", "state"), [("accept", State.APPROVED), ("reject", State.REJECTED)])
def test_either_choice_on_a_leak_needs_a_reason(as_annotator, choice, state):
    row = make_row(issue_text=LEAKY_ISSUE)
    assert decide(as_annotator, row, choice, "  ").status_code == 409
    assert row.state == State.REVIEW
    decide(as_annotator, row, choice, "I read it.")
    assert (row.state, row.sentence) == (state, "I read it.")


def test_a_named_cause_is_reason_enough_to_reject(as_annotator):
    row = make_row()
    assert decide(as_annotator, row, "", cause=Cause.OTHER).status_code == 409
    decide(as_annotator, row, "", cause=Cause.UNFAIR)
    assert (row.state, row.sentence) == (State.REJECTED, "The tests are unfair.")


def test_a_decision_on_an_old_revision_is_refused_and_keeps_the_text(as_annotator):
    row = make_row()
    Revision.objects.create(row=row, number=2, issue_text="New wording", text_kind="report")
    Row.objects.update(revision_number=2)
    page = decide(as_annotator, row, "reject", "Too vague").text
    assert row.state == State.REVIEW
    for part in ("edited after you opened it", "New wording", "Too vague</textarea>", 'revision" value="2"'):
        assert part in page


@pytest.mark.parametrize("role", ["as_annotator", "as_admin"])
def test_a_stale_tab_overturns_nothing_and_keeps_the_text(request, role):
    client, row = request.getfixturevalue(role), make_row(State.APPROVED)
    assert "Too vague</textarea>" in decide(client, row, "reject", "Too vague").text
    assert (row.state, UnsentNote.objects.get().note) == (State.APPROVED, "Too vague")


def test_an_admin_overturns_only_a_decision_that_the_page_showed(as_admin):
    row = make_row(State.APPROVED)
    stale = hidden_fields(as_admin, row)
    rule_on_row(None, row.pk, Choice.REJECT, reason="A duplicate")
    page = decide(as_admin, row, "accept", "Looks sound", **stale).text
    assert row.state == State.REJECTED
    for part in ("changed after you opened it", "A duplicate", "Looks sound</textarea>"):
        assert part in page
    decide(as_admin, row, "accept", "Looks sound", **hidden_fields(as_admin, row))
    assert row.state == State.APPROVED


@pytest.mark.parametrize("state", [State.REVIEW, State.APPROVED])
def test_a_form_sent_twice_counts_once(as_admin, state):
    row = make_row(state)
    fields = hidden_fields(as_admin, row)
    assert [decide(as_admin, row, "reject", "Vague", **fields).status_code for _ in range(2)] == [302, 302]
    assert (row.decisions.count(), row.events.filter(kind="rejected").count()) == (1, 1)


@pytest.mark.parametrize(
    "wrong", [{"choice": "maybe"}, {"choice": ""}, {"clarity": 4}, {"cause": "?"}, {"served_at": "nan"}]
)
def test_a_malformed_decision_keeps_the_text(as_annotator, wrong):
    response = decide(as_annotator, make_row(), **{"choice": "reject", "reason": "Too vague"} | wrong)
    assert (response.status_code, "Too vague</textarea>" in response.text) == (400, True)


@pytest.mark.parametrize("check_token", [False, True])
def test_an_ended_login_hands_the_note_back(check_token):
    response = decide(Client(enforce_csrf_checks=check_token), make_row(), "reject", "Too <b>vague")
    assert (response.status_code, "Too &lt;b&gt;vague</textarea>" in response.text) == (403, True)
    assert not Decision.objects.exists()


@pytest.mark.parametrize(("role", "state"), [("as_annotator", State.APPROVED), ("as_admin", State.REJECTED)])
def test_only_an_admin_overturns_a_decision(request, role, state):
    client, row = request.getfixturevalue(role), make_row(State.APPROVED)
    decide(client, row, "reject", "Too vague", overrule="on")
    assert row.state == state


def test_undo_reopens_the_row_with_what_was_typed(as_annotator, annotator):
    row = make_row()
    decide(as_annotator, row, "reject", "Too vague", fairness=0)
    page = undo(as_annotator, row).text
    assert (row.state, row.sentence, row.claimed_by) == (State.REVIEW, "", annotator)
    for part in ("Too vague</textarea>", 'name="fairness" value="0" data-key="0" checked', "Took back the"):
        assert part in page
    decide(as_annotator, row, "accept", **hidden_fields(as_annotator, row))
    assert "Took back your" in undo(as_annotator, row).text
    assert row.state == State.APPROVED, "an undo that is sent again must spare the later decision"


def test_undoing_a_ruling_restores_approval_by_rule(as_admin):
    row = make_row(State.APPROVED, route=Route.UNREAD, approved_by_rule=True)
    decide(as_admin, row, "reject", "Too vague", overrule="on")
    undo(as_admin, row)
    assert (row.state, row.approved_by_rule) == (State.APPROVED, True)


def test_undo_is_refused_once_an_admin_has_ruled(as_annotator):
    row = make_row()
    decide(as_annotator, row, "accept")
    rule_on_row(None, row.pk, Choice.REJECT)
    assert "cannot be undone" in undo(as_annotator, row).text
    assert row.state == State.REJECTED


def test_nobody_undoes_anothers_decision(as_admin, annotator):
    row = make_row()
    review_row(annotator, row.pk, Choice.ACCEPT, revision_seen=1)
    assert "only your own" in undo(as_admin, row).text
    assert row.state == State.APPROVED


def test_the_row_page_takes_as_many_queries_however_long_its_history(
    as_admin, admin, django_assert_num_queries
):
    row = make_row()
    for number in range(5):
        rule_on_row(admin, row.pk, Choice.REJECT, reason=f"Reason {number}")
        with django_assert_num_queries(13):
            as_admin.get(row.get_absolute_url())


def test_retrying_queues_one_run_and_opens_its_log(as_admin):
    row = make_row(State.BLOCKED)
    assert "Waiting for a worker" in as_admin.post(f"/rows/{row.id}/retry/", follow=True).text
    assert "only blocked and dropped" in as_admin.post(f"/rows/{row.id}/retry/", follow=True).text
    assert row.jobs.count() == 2


def test_an_admin_can_accept_a_shorter_list(as_admin):
    row = make_row(State.BLOCKED, reason=Reason.SUSPECT_ENVIRONMENT)
    assert 'name="accept_shorter"' in as_admin.get(row.get_absolute_url()).text
    as_admin.post(f"/rows/{row.id}/retry/", {"accept_shorter": ""})
    assert "shorter pass_to_pass" in Row.objects.get().events.last().text


def test_a_ruling_for_another_reason_needs_a_note(as_admin):
    row = make_row(State.APPROVED)
    assert "Give a reason" in decide(as_admin, row, "reject", cause=Cause.OTHER, overrule="on").text
    assert row.state == State.APPROVED


def test_a_superseded_decision_is_not_offered_for_undoing(as_annotator):
    row = make_row()
    decide(as_annotator, row, "accept")
    assert as_annotator.get("/review/").context["undoable"].row == row
    rule_on_row(None, row.pk, Choice.REJECT)
    assert as_annotator.get("/review/").context["undoable"] is None
