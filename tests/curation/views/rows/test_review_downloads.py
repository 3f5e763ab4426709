import csv
import io
import json
from datetime import UTC, datetime

import pytest

from curation.actions.review import decision_list
from curation.actions.review.decision_list import list_decisions
from curation.actions.review.decisions import Ratings, review_row, rule_on_row, undo_decision
from curation.actions.review.queue import waiting_for
from curation.actions.revisions.issue import edit_issue
from curation.models import Choice, Decision, Policy, Row
from tests.support.builders import make_row

pytestmark = pytest.mark.django_db
NOTE = '=1+1, "café"\nand more'


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


def test_each_way_out_gives_the_same_decisions(as_admin, annotator, command):
    Policy.objects.create(pk=1, second_percent=0)
    row, other = make_row(), make_row(language="go")
    undo_decision(annotator, review_row(annotator, row.id, Choice.ACCEPT, revision_seen=1).pk)
    edit_issue(annotator, row.id, "Discounts are too large.", revision_seen=1)
    said = {"reason": NOTE, "cause": "unclear", "ratings": Ratings(0, 3), "seconds": 12.34}
    review_row(annotator, row.id, Choice.REJECT, revision_seen=2, **said)
    rule_on_row(None, other.id, Choice.ACCEPT)
    Decision.objects.update(created_at=datetime(2026, 3, 1, 9, 30, tzinfo=UTC))

    lines = lines_of(as_admin.get("/reviews.jsonl").getvalue())
    assert lines == lines_of(command("reviews").stdout)
    undone, rejection, ruling = lines
    assert rejection == {
        "row_id": row.id,
        "upstream_id": row.upstream_id,
        "revision": 2,
        "current": True,
        "reviewer": annotator.username,
        "choice": "reject",
        "cause": "unclear",
        "note": NOTE,
        "clarity": 0,
        "fairness": 3,
        "seconds": 12.3,
        "ruling": False,
        "undone": False,
        "decided_at": "2026-03-01T09:30:00Z",
        "format_version": 1,
    }
    assert (undone["undone"], undone["current"], undone["cause"]) == (True, False, None)
    assert (ruling["ruling"], ruling["reviewer"], ruling["seconds"]) == (True, None, None)
    assert lines_of(command("reviews", "--language", "go").stdout) == [ruling]
    assert lines_of(as_admin.get("/reviews.jsonl?sort=state").getvalue()) == [ruling, undone, rejection]

    assert "/reviews.csv?state=rejected" in as_admin.get("/rows/?state=rejected").text
    sheet = as_admin.get("/reviews.csv?state=rejected").getvalue().decode()
    assert sheet.startswith("\ufeff" + ",".join(rejection))
    cells = [(each["note"], each["clarity"]) for each in csv.DictReader(io.StringIO(sheet))]
    assert cells == [("", ""), (f"'{NOTE}", "0")]
    assert as_admin.get("/reviews.csv?state=lost").status_code == 400


def test_nobody_gets_a_first_review_and_stays_a_blind_reviewer(as_admin, admin, annotator, django_user_model):
    Policy.objects.create(pk=1, second_percent=100)
    row, second = make_row(), django_user_model.objects.create(username="second")
    review_row(annotator, row.id, Choice.ACCEPT, revision_seen=1)

    assert as_admin.get("/reviews.jsonl?awaits_second=0").getvalue() == b""
    as_admin.head("/reviews.jsonl").getvalue()
    assert row in waiting_for(admin)

    assert row.id in as_admin.get("/reviews.csv").getvalue().decode()
    assert row not in waiting_for(admin)
    assert row in waiting_for(second)


def test_the_queries_grow_only_with_the_chunks(monkeypatch, django_assert_num_queries):
    monkeypatch.setattr(decision_list, "ROWS_AT_ONCE", 3)
    ids = [rule_on_row(None, make_row().id, Choice.ACCEPT).row_id for _ in range(4)]
    with django_assert_num_queries(3):
        assert [each.row_id for each in list_decisions(Row.objects.all(), None)] == ids
