from dataclasses import replace

import pytest

from curation.actions.revisions.issue import edit_issue
from curation.models import Row, State
from curation.sources.candidate import TextKind
from tests.curation.views.review.test_issue import change
from tests.curation.views.rows.test_bulk import confirm, count
from tests.support.builders import FAIL_TO_PASS, VERIFICATION, make_row

ERROR = (
    "tests/test_prices.py:9: in test_discount\nE   assert 0.0 == 90\nE    +  where 0.0 = _apply_discount(100)"
)
BUTTON = "Draft from the failing tests"


def textless(state=State.REVIEW, failures=None):
    measured = replace(VERIFICATION, failures={FAIL_TO_PASS: ERROR} if failures is None else failures)
    return make_row(state, issue_text="", text_kind=TextKind.MISSING, verification=measured)


def test_a_draft_is_a_generated_revision_that_waits_for_a_person(as_annotator):
    row = textless()
    assert BUTTON in as_annotator.get(row.get_absolute_url()).text
    change(as_annotator, row, from_tests="on")
    revision, page = row.current_revision(), as_annotator.get(row.get_absolute_url()).text
    assert (row.state, row.leak, revision.number, revision.text_kind) == ("review", "clean", 2, "generated")
    assert row.title == "Discount: got `0.0` instead of `90`"
    assert ("checkout([100], 10)" in revision.issue_text, "apply" in revision.issue_text) == (True, False)
    assert (">Generated<" in page, BUTTON in page) == (True, False)
    change(as_annotator, row, revision=2, restore=1)
    assert (row.current_revision().issue_text, row.current_revision().text_kind) == ("", "missing")


@pytest.mark.parametrize(
    ("kind", "why"),
    [("commit_message", "not the cure"), ("generated", "A program wrote"), ("missing", "came without an")],
)
def test_the_reviewer_is_told_what_the_text_is(as_annotator, kind, why):
    row = make_row(text_kind=TextKind(kind))
    Row.objects.update(route="text")
    assert why in as_annotator.get(row.get_absolute_url()).text


@pytest.mark.parametrize("kind", [TextKind.COMMIT_MESSAGE, TextKind.GENERATED])
def test_an_edit_does_not_make_a_report_of_another_text(admin_user, kind):
    row = make_row(State.APPROVED, text_kind=kind)
    assert edit_issue(admin_user, row.pk, "The total is wrong.", revision_seen=1).text_kind == "rewritten"
    assert Row.objects.get().state == State.REVIEW


@pytest.mark.parametrize(
    ("make", "why"), [(make_row, "has an issue text already"), (lambda: textless(failures={}), "by hand")]
)
def test_a_draft_needs_an_empty_text_and_an_error(as_annotator, make, why):
    row = make()
    assert BUTTON not in as_annotator.get(row.get_absolute_url()).text
    assert why in change(as_annotator, row, from_tests="on").json()["error"]
    assert row.revision_number == 1


def test_drafting_in_bulk_passes_over_the_rest_and_happens_once(as_admin):
    row, bare = textless(), textless(failures={})
    others = [make_row(), textless(State.REJECTED), textless(State.BLOCKED)]
    page = count(as_admin, "draft", rows=[row, bare, *others])
    assert "Draft the issue of 2 rows?" in page
    reply = confirm(as_admin, page).text
    assert "Drafted the issue of 1 row." in reply
    assert f"no error was kept to draft from: {bare.id}" in reply
    assert "Drafted the issue of 0 rows." in confirm(as_admin, page).text
    assert [each.revisions.count() for each in (row, bare, *others)] == [2, 1, 1, 1, 1]


def test_a_row_that_is_rejected_while_its_draft_is_written_stays_rejected(as_admin, monkeypatch):
    def slow_draft(*_):
        Row.objects.update(state=State.REJECTED)
        return "A draft"

    monkeypatch.setattr("curation.actions.revisions.issue_draft.screened_draft", slow_draft)
    page = count(as_admin, "draft", rows=[textless()])
    assert "changed after the count" in confirm(as_admin, page).text
    assert Row.objects.values_list("state", "revision_number").get() == (State.REJECTED, 1)


def test_drafting_in_bulk_answers_in_time_and_the_next_round_goes_on(as_admin, monkeypatch):
    monkeypatch.setattr("curation.actions.bulk.EDITING_SECONDS", 0)
    rows = [textless(failures={}), textless(), textless()]
    first, second = (confirm(as_admin, count(as_admin, "draft", rows=rows)).text for _ in range(2))
    assert "1 (not reached in time" in first
    assert "not reached" not in second
    assert [each.revisions.count() for each in rows] == [1, 2, 2]
