import json

import pytest

from curation.actions.review.decisions import review_row, undo_decision
from curation.actions.review.queue import claim
from curation.actions.review.unread_rows import unread_rows
from curation.forms.filters import SORTS
from curation.models import Cause, Choice, Policy, State, UnsentNote
from tests.support.builders import CLEAN_ISSUE, LEAKY_ISSUE, make_row


@pytest.fixture
def seconds_wanted(db):
    Policy.objects.update_or_create(pk=1, defaults={"second_percent": 100})


def test_an_edit_is_screened_and_only_its_revision_can_be_decided(reader):
    path = f"rows/{make_row(issue_text=LEAKY_ISSUE).id}"
    assert "found a leak" in reader.post(f"{path}/decisions", choice="accept", revision=1).json()["error"]

    edit = reader.post(f"{path}/edits", issue_text=CLEAN_ISSUE, revision=1)

    assert (edit.status_code, edit.json()["revision"], edit.json()["screening"]["verdict"]) == (
        201,
        2,
        "clean",
    )
    assert reader.post(f"{path}/edits", issue_text="Another", revision=1).status_code == 409
    assert reader.post(f"{path}/decisions", choice="accept", revision=1).status_code == 409
    first, again = (
        reader.post(f"{path}/decisions", choice="accept", revision=2, note="Fair", clarity=0).json()
        for _ in range(2)
    )
    assert (first["reviewer"], first["note"], first["clarity"], first["ruling"]) == (
        "annotator",
        "Fair",
        0,
        False,
    )
    whole = reader.get(path).json()
    assert (whole["state"], whole["issue_text"], whole["decisions"]) == ("approved", CLEAN_ISSUE, [again])
    assert first == again


def test_a_claim_stops_all_but_a_ruling(reader, lead, colleague):
    row = make_row()
    claim(colleague, row.id)
    for response in (
        reader.post(f"rows/{row.id}/edits", issue_text="Another", revision=1),
        lead.post(f"rows/{row.id}/decisions", choice="accept", revision=1),
    ):
        assert response.status_code == 409
        assert "colleague is reviewing" in response.json()["error"]
    ruling = {"choice": "accept", "revision": 1, "ruling": True}
    assert reader.post(f"rows/{row.id}/decisions", **ruling).status_code == 403
    assert lead.post(f"rows/{row.id}/decisions", **ruling).status_code == 201
    assert list(unread_rows()) == [row]
    assert (
        reader.post(f"rows/{row.id}/edits", issue_text="Another", revision=1, reopen=True).status_code == 409
    )


def test_a_decided_row_is_reopened_only_on_request(reader):
    path = f"rows/{make_row(State.APPROVED).id}"
    assert "`reopen`" in reader.post(f"{path}/edits", issue_text="Another", revision=1).json()["error"]
    assert reader.post(f"{path}/edits", issue_text="Another", revision=1, reopen=True).status_code == 201
    assert reader.get(path).json()["state"] == "review"


def test_a_decision_does_not_wipe_a_note_that_was_typed_on_the_page(reader, annotator):
    row = make_row()
    UnsentNote.objects.create(row=row, user=annotator, note="Half a thought")
    assert reader.post(f"rows/{row.id}/decisions", choice="accept", revision=1).status_code == 409
    assert UnsentNote.objects.get().note == "Half a thought"


def test_nothing_tells_an_annotator_how_the_first_review_went(reader, colleague, seconds_wanted):
    make_row(State.APPROVED), make_row(State.REJECTED)
    row = make_row()
    flags = [{name: value} for name in ("by_rule", "unread", "disputed", "awaits_second") for value in (0, 1)]
    queries = [{}, {"cause": "unfair"}, {"cause": "other"}, {"reviewer": colleague.pk}, *flags]
    queries += [{"state": state} for state in State]
    queries += [{"sort": sign + name, "limit": 2} for name in SORTS for sign in ("", "-")]

    def seen():
        replies = [reader.get("rows", **query) for query in queries]
        replies += [
            reader.get(f"rows/{row.id}"),
            reader.post(f"rows/{row.id}/edits", issue_text=CLEAN_ISSUE, revision=1),
            reader.post(f"rows/{row.id}/decisions", choice="reject", revision=1),
        ]
        return [reply.text for reply in replies]

    accepted = review_row(colleague, row.id, Choice.ACCEPT, revision_seen=1, reason="Sound")
    after_accepting = seen()
    undo_decision(colleague, accepted.pk)
    review_row(colleague, row.id, Choice.REJECT, revision_seen=1, cause=Cause.UNFAIR)

    assert seen() == after_accepting
    assert reader.ids(state="review") == [row.id]
    reader.post(f"rows/{row.id}/decisions", choice="accept", revision=1)
    whole = reader.get(f"rows/{row.id}").json()
    assert (whole["disputed"], [each["cause"] for each in whole["decisions"]]) == (True, ["unfair", None])


def test_an_admin_who_has_listed_a_first_review_gives_no_second(lead, colleague, seconds_wanted):
    unseen, listed = make_row(), make_row()
    for row in (unseen, listed):
        review_row(colleague, row.id, Choice.ACCEPT, revision_seen=1)

    assert lead.get("rows", q=listed.id).json()["items"][0]["state"] == "approved"

    for row, state, ruling in [(unseen, "review", False), (listed, "approved", True)]:
        assert lead.get(f"rows/{row.id}").json()["state"] == state
        assert lead.post(f"rows/{row.id}/decisions", choice="accept", revision=1).json()["ruling"] is ruling


def test_reviews_are_listed_as_the_command_prints_them(lead, colleague, command, seconds_wanted):
    first, second = make_row(), make_row()
    undo_decision(colleague, review_row(colleague, first.id, Choice.ACCEPT, revision_seen=1).pk)
    review_row(colleague, second.id, Choice.REJECT, revision_seen=1, cause=Cause.UNFAIR, seconds=1.26)
    printed = [json.loads(line) for line in command("reviews").stdout.splitlines()]

    page = lead.get("reviews", limit=1).json()

    assert page["items"] + lead.client.get(page["next"]).json()["items"] == printed
    assert lead.get("reviews", reviewer=printed[1]["reviewer"]).json()["items"] == printed[1:]
    assert lead.get("reviews", state="rejected").json()["items"] == printed[1:]
    assert lead.post(f"rows/{second.id}/decisions", choice="accept", revision=1).json()["ruling"]
