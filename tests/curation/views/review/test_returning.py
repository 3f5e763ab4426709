"""Edits that are taken back, and the decisions that return with the text."""

import pytest

from curation.actions.review.decisions import review_row, rule_on_row
from curation.actions.review.queue import claim, next_row
from curation.actions.review.unread_rows import recall_unread
from curation.actions.revisions.creation import open_revision, revise
from curation.actions.revisions.issue import edit_issue, redact_issue, restore_revision
from curation.actions.verification.rechecks import settle_recheck
from curation.errors import Refused
from curation.models import Cause, Choice, Decision, Policy, Route, Row, State
from curation.slicing.context import Context, ContextFile
from grading.core.task import Language
from tests.support.builders import CLEAN_ISSUE, CONTEXT, make_row


@pytest.fixture
def colleague(django_user_model):
    Policy.objects.create(pk=1, second_percent=0)
    return django_user_model.objects.create_user("colleague")


def redact(user):
    row = Row.objects.get()
    redact_issue(user, row.pk, [(0, 3)], revision_seen=row.revision_number)


def go_back(user, number=1):
    row = Row.objects.get()
    restore_revision(user, row.pk, number, revision_seen=row.revision_number)
    return Row.objects.get()


def reject(user, row):
    review_row(user, row.pk, Choice.REJECT, revision_seen=1, cause=Cause.UNFAIR, reason="A private thought")


def test_taking_an_edit_back_restores_an_approval_and_frees_the_row(colleague, annotator):
    row = make_row()
    review_row(colleague, row.pk, Choice.ACCEPT, revision_seen=1)
    redact(annotator)
    assert claim(annotator, row.pk)
    row = go_back(annotator)
    assert (row.state, row.claimed_by, Decision.objects.get().revision.number) == (State.APPROVED, None, 3)
    assert row.events.last().text == "The decision on revision 1 holds for revision 3: approved."


def test_the_rules_approval_returns_too(colleague):
    make_row(State.APPROVED, approved_by_rule=True, route=Route.UNREAD)
    redact(colleague)
    row = go_back(colleague)
    assert (row.state, row.approved_by_rule) == (State.APPROVED, True)


def test_typing_the_old_text_again_cannot_erase_a_rejection(colleague, annotator):
    row = make_row()
    reject(colleague, row)
    edit_issue(annotator, row.pk, "Something else", revision_seen=1)
    edit_issue(annotator, row.pk, CLEAN_ISSUE, revision_seen=2)
    with pytest.raises(Refused, match="is rejected"):
        review_row(annotator, row.pk, Choice.ACCEPT, revision_seen=3)


def test_each_text_keeps_its_own_decision_however_often_they_alternate(colleague, annotator):
    row = make_row()
    reject(colleague, row)
    redact(annotator)
    review_row(annotator, row.pk, Choice.ACCEPT, revision_seen=2)
    states = [go_back(annotator, number).state for number in (1, 2, 1, 4)]
    assert (states, Decision.objects.count()) == ([State.REJECTED, State.APPROVED] * 2, 2)


def test_a_second_reviewer_stays_blind_through_an_edit_and_then_disputes(colleague, annotator, as_annotator):
    Policy.objects.update(second_percent=100)
    row = make_row()
    reject(colleague, row)
    for step in (redact, go_back):
        step(annotator)
        page = as_annotator.get(row.get_absolute_url()).text
        assert "A private thought" not in page and "holds for revision" not in page
    review_row(annotator, row.pk, Choice.ACCEPT, revision_seen=3)
    row.refresh_from_db()
    assert (row.state, row.disputed) == (State.REJECTED, True)


def test_whoever_decided_in_between_does_not_give_the_blind_review(colleague, annotator):
    Policy.objects.update(second_percent=100)
    row = make_row()
    reject(colleague, row)
    redact(annotator)
    review_row(annotator, row.pk, Choice.ACCEPT, revision_seen=2)
    assert (go_back(annotator).awaits_second, next_row(annotator)) == (True, None)


def test_an_approval_of_a_result_that_has_since_changed_stays_away(colleague, admin):
    row = make_row()
    rule_on_row(admin, row.pk, Choice.ACCEPT)
    redact(admin)
    row = Row.objects.get()
    settle_recheck(row, row.current_revision(), row.measurement)
    assert go_back(admin).state == State.REVIEW


def test_only_an_admin_goes_back_to_a_text_that_an_admin_ruled_on(colleague, admin):
    rule_on_row(admin, make_row().pk, Choice.ACCEPT)
    redact(admin)
    with pytest.raises(Refused, match="ruled on revision 1, so only an admin can go back"):
        go_back(colleague)
    assert go_back(admin).state == State.APPROVED


def test_who_leaves_a_decided_revision_does_not_give_the_blind_review(colleague, annotator, admin):
    Policy.objects.update(second_percent=100)
    row = make_row()
    reject(colleague, row)
    redact(colleague)
    for user in (colleague, admin):
        review_row(user, row.pk, Choice.ACCEPT, revision_seen=2)
    assert (go_back(annotator).awaits_second, next_row(annotator)) == (True, None)


def test_the_rules_approval_does_not_return_after_a_recall(colleague, admin):
    edited, _ = (make_row(State.APPROVED, approved_by_rule=True, route=Route.UNREAD) for _ in range(2))
    redact_issue(colleague, edited.pk, [(0, 3)], revision_seen=1)
    recall_unread(admin, Language.PYTHON, count_seen=1)
    restore_revision(colleague, edited.pk, 1, revision_seen=2)
    assert set(Row.objects.values_list("state", flat=True)) == {State.REVIEW}


@pytest.mark.parametrize(("second_percent", "asked"), [(0, True), (100, False)])
def test_an_edit_to_a_decided_row_asks_first_unless_the_editor_is_blind(
    colleague, as_annotator, second_percent, asked
):
    Policy.objects.update(second_percent=second_percent)
    row = make_row()
    reject(colleague, row)
    reply = as_annotator.post(f"/rows/{row.id}/issue/", {"revision": 1, "spans": "0-3"}).json()
    assert ("reopens" in reply, row.revisions.count()) == (asked, 1 if asked else 2)


def change_context(user):
    row, revision = open_revision(user, Row.objects.get().pk, None)
    revision.context = Context((*CONTEXT.files, ContextFile("tax.py", "TAX = 1\n", ((1, 1),), 1, "added")))
    revise(row, revision, "Added tax.py.")


@pytest.mark.parametrize(
    ("cause", "steps", "disputed"),
    [
        (Cause.NOT_A_BUG, [redact], True),
        (Cause.LEAK, [redact], False),
        (Cause.LEAK, [change_context], True),
        (Cause.LEAK, [change_context, redact, go_back], True),
        (Cause.CONTEXT, [change_context], False),
    ],
)
def test_a_blind_edit_sets_aside_only_a_rejection_that_it_may_meet(
    colleague, annotator, cause, steps, disputed
):
    Policy.objects.update(second_percent=100)
    row = make_row()
    review_row(colleague, row.pk, Choice.REJECT, revision_seen=1, cause=cause)
    for step in steps:
        step(annotator)
    review_row(annotator, row.pk, Choice.ACCEPT, revision_seen=len(steps) + 1)
    row.refresh_from_db()
    assert (row.disputed, row.state) == (disputed, State.REJECTED if disputed else State.APPROVED)


@pytest.mark.parametrize(
    ("query", "asked", "state"), [("", False, State.REJECTED), ("?rule", True, State.REVIEW)]
)
def test_an_admin_is_as_blind_as_anyone_until_shown_the_first_review(
    colleague, as_admin, query, asked, state
):
    Policy.objects.update(second_percent=100)
    row = make_row()
    review_row(colleague, row.pk, Choice.REJECT, revision_seen=1, cause=Cause.NOT_A_BUG)
    as_admin.get(row.get_absolute_url() + query)
    address, fields = f"/rows/{row.id}/issue/", {"revision": 1, "spans": "0-3"}
    assert ("reopens" in as_admin.post(address, fields).json()) == asked
    as_admin.post(address, fields | {"reopen": "on"})
    row.refresh_from_db()
    assert (row.revision_number, row.state) == (2, state)
