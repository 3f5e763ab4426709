from dataclasses import replace

import pytest

from curation.actions.releases.rows import release_row
from curation.actions.review.decisions import review_row, rule_on_row
from curation.actions.review.queue import claim
from curation.display.diffs import MOST_LINES
from curation.exports.release import write_release
from curation.models import Choice, Policy, State
from curation.sources.candidate import TextKind
from curation.sources.reader import read_rows
from grading.core.limits import ISSUE
from tests.support.builders import CLEAN_ISSUE, GOLD_PATCH, LEAKY_ISSUE, VERIFICATION, make_row


def change(client, row, revision=1, **fields):
    response = client.post(f"/rows/{row.id}/issue/", {"revision": revision, "reopen": "on", **fields})
    row.refresh_from_db()
    return response


def texts(row):
    return [revision.issue_text for revision in row.revisions.all()]


def test_an_edit_is_a_revision_that_is_screened_and_reviewed_again(as_annotator):
    row = make_row(State.APPROVED, approved_by_rule=True, awaits_second=True, route="unread")
    change(as_annotator, row, text=f"New title\n{LEAKY_ISSUE}")
    assert texts(row) == [CLEAN_ISSUE, f"New title\n{LEAKY_ISSUE}"]
    assert (row.state, row.leak, row.route, row.title) == (State.REVIEW, "leak", "unread", "New title")
    assert not (row.approved_by_rule or row.awaits_second or row.disputed)
    assert (row.events.last().kind, row.events.last().actor.username) == ("edited", "annotator")


def test_a_redaction_shows_as_a_difference_and_can_be_taken_back(as_annotator):
    row = make_row(issue_text="😀 one two three")
    change(as_annotator, row, spans="4-9 2-5")
    assert "<del>one two</del><ins>[redacted]</ins>" in as_annotator.get(f"/rows/{row.id}/revisions/").text
    change(as_annotator, row, revision=2, restore=1)
    assert texts(row) == ["😀 one two three", "😀 [redacted] three", "😀 one two three"]


@pytest.mark.parametrize("sent_end", ["\n", "\r\n"])
def test_untouched_lines_keep_their_line_ends(as_annotator, sent_end):
    row = make_row(issue_text="Title\none\r\ntwo\r\nthree\r\n")
    assert (
        change(as_annotator, row, text="Title\none\ntwo\nthree\n".replace("\n", sent_end)).status_code == 409
    )
    change(as_annotator, row, text="Title\none\n2\nthree\n".replace("\n", sent_end))
    assert texts(row)[1] == "Title\none\r\n2\r\nthree\r\n"


def test_an_issue_can_be_written_where_there_is_none(as_annotator):
    row = make_row(issue_text="", text_kind=TextKind.MISSING)
    change(as_annotator, row, text=CLEAN_ISSUE)
    assert texts(row) == ["", CLEAN_ISSUE]
    assert "Written here" in as_annotator.get(row.get_absolute_url()).text


@pytest.mark.parametrize(
    ("state", "fields", "cause"),
    [
        (State.REVIEW, {"text": " \n"}, "cannot be empty"),
        (State.REVIEW, {"spans": "5-9999"}, "no characters 5 to 9999"),
        (State.REVIEW, {"spans": "five"}, "START-END"),
        (State.REVIEW, {"restore": 7}, "no revision 7"),
        (State.REVIEW, {"spans": "0-3", "revision": 2}, "edited after you opened it"),
        (State.DROPPED, {"text": "New"}, "only a verified row"),
    ],
)
def test_a_bad_change_is_refused_with_its_cause(as_annotator, state, fields, cause):
    row = make_row(state)
    assert cause in change(as_annotator, row, **fields).json()["error"]
    assert texts(row) == [CLEAN_ISSUE]


def test_only_an_admin_can_reopen_a_ruling_by_editing(client, annotator, admin):
    row = make_row()
    rule_on_row(admin, row.id, Choice.ACCEPT)
    for user, state in ((annotator, State.APPROVED), (admin, State.REVIEW)):
        client.force_login(user)
        change(client, row, text="New")
        assert row.state == state


@pytest.mark.parametrize(("role", "edited"), [("as_annotator", False), ("as_admin", True)])
def test_only_an_admin_edits_a_disputed_row(django_user_model, request, role, edited):
    Policy.objects.create(pk=1, second_percent=100)
    row = make_row()
    for choice in Choice:
        reviewer = django_user_model.objects.create_user(choice.value)
        review_row(reviewer, row.pk, choice, revision_seen=1, reason="Why")
    change(request.getfixturevalue(role), row, text="Other words")
    assert (row.revision_number == 2, row.disputed) == (edited, not edited)


def test_a_row_that_someone_else_holds_is_not_edited(as_annotator, admin):
    row = make_row()
    claim(admin, row.pk)
    assert "is reviewing" in change(as_annotator, row, text="Other words").json()["error"]
    assert texts(row) == [CLEAN_ISSUE]


@pytest.mark.parametrize("kind", [TextKind.COMMIT_MESSAGE, TextKind.GENERATED])
def test_a_text_is_rewritten_once_it_has_a_persons_own_words(as_annotator, tmp_path, kind):
    row = make_row(issue_text="Divide by 100 to mend discounts", text_kind=kind)
    change(as_annotator, row, 1, spans="0-6")
    change(as_annotator, row, 2, text="mend discounts")
    change(as_annotator, row, 3, text=CLEAN_ISSUE)
    write_release([replace(release_row(row), origin="mined-offline")], out := tmp_path / "release")
    assert "report: 1 rewritten by a person" in (out / "README.md").read_text()
    for path in (out, out / "swe-bench.jsonl"):
        assert [each.text_kind for each in read_rows(path)] == ["rewritten"]
    assert ">Rewritten</span>" in as_annotator.get(row.get_absolute_url()).text
    change(as_annotator, row, 4, restore=1)
    assert [each.text_kind for each in row.revisions.all()] == [kind, kind, kind, "rewritten", kind]


def test_a_patch_of_endless_lines_opens_in_part(as_admin):
    row = make_row(
        State.PENDING, verification=replace(VERIFICATION, gold_patch=GOLD_PATCH + "+\n" * MOST_LINES)
    )
    assert "too long for a page" in as_admin.get(row.get_absolute_url()).text


def test_an_issue_over_the_limit_opens_in_part_and_can_only_be_shortened(as_annotator):
    row = make_row()
    huge = "A long line of a log.\n" * (ISSUE.most // 10)
    row.revisions.update(issue_text=huge)
    page = as_annotator.get(row.get_absolute_url()).text
    assert "only its start is shown" in page and len(page) < ISSUE.most
    assert len(as_annotator.get(f"/rows/{row.id}/model/").text) < ISSUE.most
    assert "issue limit of 1 MB" in change(as_annotator, row, text="語" * (ISSUE.most + 1)).json()["error"]

    change(as_annotator, row, text=CLEAN_ISSUE)

    assert "issue limit of 1 MB" in change(as_annotator, row, 2, restore=1).json()["error"]
    assert len(as_annotator.get(f"/rows/{row.id}/revisions/").text) < ISSUE.most
    assert texts(row) == [huge, CLEAN_ISSUE]
