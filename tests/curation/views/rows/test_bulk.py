import re
from html import unescape

import pytest

from curation.actions import bulk
from curation.actions.releases.rows import release_row
from curation.actions.review.decisions import review_row, rule_on_row
from curation.actions.review.queue import claim
from curation.actions.review.unread_rows import recall_unread, unread_rows
from curation.models import Decision, Job, Row, State
from grading.core.task import Language
from tests.support.builders import LEAKY_ISSUE, make_row


def count(client, action, query="", rows=None):
    chosen = {"all": "on"} if rows is None else {"row": [row.id for row in rows]}
    return client.post(f"/bulk/?{query}", {"action": action, **chosen}, follow=True).text


def confirm(client, page, **fields):
    url = unescape(re.search(r'action="(/bulk/confirm/[^"]*)"', page)[1])
    counted = re.search(r'name="counted" value="([^"]+)"', page)[1]
    return client.post(url, {"counted": counted, **fields}, follow=True)


def states():
    return list(Row.objects.values_list("state", flat=True))


def test_only_what_was_counted_is_changed_and_only_once(as_admin, admin, monkeypatch):
    monkeypatch.setattr(bulk, "CHUNK", 2)
    _, _, changed = make_row(), make_row(), make_row()
    make_row(language=Language.GO)
    page = count(as_admin, "accept", "language=python")
    assert ("Accept 3 rows?" in page, states()) == (True, ["review"] * 4)
    make_row()
    rule_on_row(admin, changed.id, "reject", cause="unfair")

    reply = confirm(as_admin, page)

    assert f"Accepted 2 rows. Passed over 1 (changed after the count: {changed.id})." in reply.text
    assert reply.redirect_chain == [("/rows/?language=python", 302)]
    assert "Accepted 0 rows." in confirm(as_admin, page).text
    assert states() == ["approved", "approved", "rejected", "review", "review"]
    assert Decision.objects.count() == 3


def test_what_cannot_be_accepted_is_passed_over_with_the_reason(as_admin, annotator):
    rows = [
        make_row(),
        make_row(State.APPROVED),
        make_row(State.BLOCKED),
        make_row(issue_text=" \n"),
        make_row(),
    ]
    claim(annotator, rows[-1].id)
    page = count(as_admin, "accept", rows=rows)
    report = confirm(as_admin, page).text
    for why in (
        "already approved",
        "blocked, so not verified",
        "no issue text",
        "being reviewed by somebody now",
    ):
        assert f"1 row:</strong> {why}" in page
        assert f"1 ({why})" in report
    assert states() == ["approved", "approved", "blocked", "review", "review"]


def test_accepting_a_leak_takes_a_reason(as_admin):
    make_row(issue_text=LEAKY_ISSUE)
    refused = confirm(as_admin, count(as_admin, "accept"))
    assert (refused.status_code, states()) == (400, ["review"])
    confirm(as_admin, refused.text, reason="Common knowledge.")
    assert states() == ["approved"]


@pytest.mark.parametrize(("action", "cause"), [("accept", ""), ("reject", "unfair")])
def test_a_bulk_ruling_stores_what_a_single_one_does(as_admin, admin, action, cause):
    single, ticked = (make_row(State.APPROVED, disputed=True, approved_by_rule=True) for _ in range(2))
    rule_on_row(admin, single.id, action, cause=cause, reason="See <b>this</b>")
    confirm(as_admin, count(as_admin, action, rows=[ticked]), cause=cause, reason="See <b>this</b>")

    own = {
        "id",
        "position",
        "batch_id",
        "upstream_id",
        "fingerprint",
        "updated_at",
        "row_id",
        "revision_id",
        "created_at",
    }
    for model in (Row, Decision):
        one, other = ({k: v for k, v in each.items() if k not in own} for each in model.objects.values())
        assert one == other
    assert ticked.decisions.get().revision == ticked.current_revision()
    assert (ticked.events.last().kind, ticked.events.last().actor) == (f"{action}ed", admin)


def test_queries_do_not_grow_with_the_rows(as_admin, admin, django_assert_max_num_queries):
    for _ in range(30):
        make_row()
    with django_assert_max_num_queries(8):
        stamps = bulk.select(admin, bulk.Bulk.ACCEPT, Row.objects.all()).stamps
        assert len(bulk.act_on(admin, bulk.Bulk.ACCEPT, stamps).taken) == 30


def test_a_bad_request_changes_nothing_and_says_why(as_admin):
    make_row()
    assert "Tick some rows" in count(as_admin, "accept", rows=[])
    assert "not understood" in count(as_admin, "delete")
    assert "not understood" in count(as_admin, "accept", "state=done")
    assert "damaged" in as_admin.post("/bulk/confirm/", {"counted": "x"}, follow=True).text
    assert confirm(as_admin, count(as_admin, "reject")).status_code == 400
    assert "Say what" in confirm(as_admin, count(as_admin, "reject"), cause="other").text
    assert states() == ["review"]


def test_a_blocked_group_has_one_retry(as_admin):
    group = [make_row(State.BLOCKED), make_row(State.BLOCKED)]
    make_row(State.BLOCKED, reason="timeout")
    make_row(State.BLOCKED, repo="acme/other")
    page = as_admin.get("/blocked/").text
    assert re.findall(r"Retry (\d) row", page) == ["2", "1", "1"]

    query = unescape(re.search(r'action="/bulk/\?([^"]+)"', page)[1])
    reply = confirm(as_admin, count(as_admin, "retry", query))

    assert reply.redirect_chain == [("/blocked/", 302)]
    assert [job.row for job in Job.objects.unfinished()] == group
    assert states() == ["pending", "pending", "blocked", "blocked"]


def test_a_ruling_made_after_the_count_stands(as_admin):
    row = make_row(State.APPROVED)
    page = count(as_admin, "reject")
    rule_on_row(None, row.id, "accept")
    assert "changed after the count" in confirm(as_admin, page, cause="unfair").text
    assert states() == ["approved"]


def test_rows_accepted_in_bulk_stay_unread_until_someone_reads_them(as_admin, admin, annotator):
    unopened, read = make_row(), make_row()
    review_row(annotator, read.id, "reject", revision_seen=1, cause="unfair")
    confirm(as_admin, count(as_admin, "accept"))
    assert [release_row(row).approval for row in Row.objects.all()] == ["bulk", "person"]
    assert list(as_admin.get("/rows/?unread=1").context["page"]) == list(unread_rows()) == [unopened]
    recall_unread(admin, Language.PYTHON, count_seen=1)
    review_row(annotator, unopened.id, "reject", revision_seen=1, cause="unfair")
    assert states() == ["rejected", "approved"]


def test_redacting_in_bulk_leaves_every_row_to_a_person(as_admin, admin, annotator):
    waiting, accepted, held = (make_row(issue_text=LEAKY_ISSUE) for _ in range(3))
    make_row(State.REJECTED, issue_text=LEAKY_ISSUE), make_row(State.APPROVED)
    rule_on_row(admin, accepted.id, "accept", reason="It is fine.")
    claim(annotator, held.id)

    reply = confirm(as_admin, count(as_admin, "redact"))

    passed = "1 (being reviewed by somebody now), 1 (rejected), 1 (screened as clean)"
    assert f"Redacted the evidence in 2 rows. Passed over {passed}." in reply.text
    assert states() == ["review", "review", "review", "rejected", "approved"]
    waiting.refresh_from_db()
    assert (waiting.leak, waiting.current_revision().author) == ("clean", admin)
    assert waiting.current_revision().issue_text.endswith("It should be `[redacted]`.")
