from dataclasses import replace

import pytest

from curation.actions.releases.rows import release_row
from curation.exports.lines import gold_line, task_line
from curation.forms.filters import SORTS, RowFilter
from curation.models import Row, State, Strength
from curation.views.api.filters import SortedFilters
from grading.core.task import Language
from tests.support.builders import GOLD_PATCH, LEAKY_ISSUE, VERIFICATION, make_row


def test_the_list_takes_the_pages_filters(reader):
    waiting, blocked = make_row(), make_row(State.BLOCKED, language=Language.GO)
    unread = make_row(State.APPROVED, approved_by_rule=True)

    assert SortedFilters.model_fields.keys() == RowFilter.base_fields.keys()
    assert reader.ids(state=["review", "blocked"]) == [waiting.id, blocked.id]
    assert reader.ids(language="go", reason="install_failed") == [blocked.id]
    assert reader.ids(by_rule="true") == reader.ids(by_rule=1) == reader.ids(q=unread.id) == [unread.id]
    assert reader.ids(by_rule="false") == [waiting.id, blocked.id]
    assert reader.get("rows", limit=1).json()["count"] == 3


def test_pages_follow_each_other_in_the_order_of_the_row_list(reader, as_admin):
    for title, score, percent in [
        ("b", 0.1, 50),
        ("É", 0.7, None),
        ("B", 0.1, 50),
        ("", 0, None),
        ("a", 1, 9),
    ]:
        row = make_row(State.APPROVED if percent else State.REVIEW, title=title, leak_score=score)
        Strength.objects.create(row=row, percent=percent)

    for sort in (sign + name for name in SORTS for sign in ("", "-")):
        shown = [row.id for row in as_admin.get("/rows/", {"sort": sort}).context["page"]]
        assert reader.ids(sort=sort, limit=2) == shown, sort
    after = reader.get("rows", sort="title", limit=2).json()["next"]
    assert reader.client.get(after.replace("sort=title", "sort=leak")).status_code == 400


def test_no_row_is_missed_when_earlier_ones_leave_the_list(reader):
    ids = [make_row().id for _ in range(4)]
    first = reader.get("rows", state="review", limit=2).json()
    Row.objects.filter(pk=ids[0]).update(state=State.APPROVED)
    Row.objects.filter(pk=ids[1]).delete()

    second = reader.client.get(first["next"]).json()

    assert ([row["id"] for row in second["items"]], second["count"], second["next"]) == (ids[2:], 2, None)


def test_a_longer_list_takes_no_more_queries(reader, django_assert_num_queries):
    reader.get("rows")
    for _ in range(2):
        make_row(), make_row(State.APPROVED, awaits_second=True)
        with django_assert_num_queries(5):
            reader.get("rows")


def test_a_whole_row_has_the_fields_of_a_release_with_any_bytes(reader):
    patch = GOLD_PATCH.replace("/ 100", "/ 100  # \udce9\0")
    row = make_row(issue_text=LEAKY_ISSUE, verification=replace(VERIFICATION, gold_patch=patch))

    whole = reader.get(f"rows/{row.id}").json()

    for name, value in (task_line(release_row(row)) | gold_line(release_row(row))).items():
        assert whole[name] == (list(value) if isinstance(value, tuple) else value)
    assert (whole["gold_patch"], whole["state"], whole["revision"]) == (patch, "review", 1)
    hit = whole["screening"]["evidence"][0]
    assert whole["issue_text"][hit["start"] : hit["end"]] == hit["quote"]


@pytest.mark.parametrize("state", [State.PENDING, State.BLOCKED, State.DROPPED])
def test_a_row_that_is_not_verified_is_given_as_imported(reader, state):
    whole = reader.get(f"rows/{make_row(state).id}").json()
    assert (whole["gold_patch"], whole["fail_to_pass"], whole["screening"]) == (GOLD_PATCH, [], None)


def test_a_log_is_found_only_through_its_row(reader):
    row, other = make_row(State.BLOCKED), make_row()
    [number] = reader.ids(f"rows/{row.id}/logs")

    log = reader.get(f"rows/{row.id}/logs/{number}").json()

    assert log["reason"] == "install_failed"
    assert [(step["exit_code"], step["output"].strip()) for step in log["steps"]] == [
        (1, "No matching distribution")
    ]
    assert reader.get(f"rows/{other.id}/logs/{number}").status_code == 404


@pytest.mark.django_db(transaction=True)
def test_reading_waits_for_no_turn_to_write(reader, django_assert_max_num_queries):
    make_row(State.APPROVED, awaits_second=True)
    reader.get("rows")
    with django_assert_max_num_queries(9) as made:
        reader.get("rows")
    assert {query["sql"].split()[0] for query in made} == {"SELECT"}
