from dataclasses import replace

import pytest

from curation.actions.releases.creation import export_to
from curation.actions.review.decisions import rule_on_row
from curation.display.release_fields import field_differences
from curation.models import Cause, Choice, Measurement, Row, State, pieces
from curation.models.releases import Plan
from grading.core.task import Language
from tests.curation.actions.releases.rows import approved
from tests.support.builders import CLEAN_ISSUE

pytestmark = pytest.mark.django_db


def changes_url(release):
    return f"/releases/{release.pk}/changes/"


def details(client, release):
    return {row_id: text for row_id, _, text in client.get(changes_url(release)).context["lines"]}


def reject(admin, row):
    rule_on_row(admin, row.id, Choice.REJECT, cause=Cause.UNFAIR, reason="It checks a message.")


def test_rows_are_listed_as_removed_changed_or_added(as_admin, tmp_path, django_assert_num_queries):
    edited, removed, _, added = approved(), approved(), approved(), approved(disputed=True)
    export_to(None, tmp_path / "old", "v1")
    edited.revisions.update(issue_text="Another report")
    Row.objects.filter(pk=removed.pk).update(disputed=True)
    Row.objects.filter(pk=added.pk).update(disputed=False)
    url = changes_url(export_to(None, tmp_path / "new"))

    dispute = "Open disagreement. Its two reviews differ, and no admin has ruled."
    assert as_admin.get(url).context["lines"] == [
        (removed.id, "removed", dispute),
        (edited.id, "changed", "issue_text"),
        (added.id, "added", f"In v1: {dispute}"),
    ]
    with django_assert_num_queries(5):
        as_admin.get(url)
    assert as_admin.get(url + "?since=x").status_code == 404


def test_releases_are_never_compared_backwards(as_admin, admin, tmp_path):
    row, _ = approved(), approved()
    old = export_to(None, tmp_path / "old")
    reject(admin, row)
    new = export_to(None, tmp_path / "new")
    assert "There is no earlier release" in as_admin.get(changes_url(old)).text
    page = as_admin.get(changes_url(old), {"since": new.pk}, follow=True)
    assert (page.context["release"], page.context["comparison"].removed) == (new, (row.id,))


def test_a_removal_has_the_cause_that_held_when_the_release_was_made(as_admin, admin, tmp_path):
    rejected, reopened, dropped, withdrawn, stale, _ = (approved() for _ in range(6))
    go, unread = approved(language=Language.GO), approved(approved_by_rule=True)
    export_to(None, tmp_path / "old")
    reject(admin, rejected)
    Row.objects.filter(pk=reopened.pk).update(state=State.REVIEW)
    Row.objects.filter(pk=dropped.pk).update(state=State.DROPPED, sentence="A test is flaky.")
    Row.objects.filter(pk=withdrawn.pk).delete()
    Measurement.objects.filter(row=stale).update(contract_version=0)
    Row.objects.filter(pk=stale.pk).update(disputed=True)
    new = export_to(None, tmp_path / "new", plan=Plan(language=("python",), read_only=True, limit_per_repo=9))
    Row.objects.update(state=State.APPROVED)

    causes = details(as_admin, new)
    assert all(hold in causes[stale.id] for hold in ("Stale verification", "Open disagreement"))
    assert causes == {
        rejected.id: "It had been rejected. The tests are unfair.",
        reopened.id: "It was back in review.",
        dropped.id: "It was dropped when verified again. A test is flaky.",
        withdrawn.id: "It had been withdrawn with its batch.",
        go.id: "It did not match the filter “Python”.",
        unread.id: "It did not match the filter “read by a person”.",
        stale.id: causes[stale.id],
    }


def test_a_release_that_recorded_no_causes_gives_only_what_was_known_then(as_admin, admin, tmp_path):
    rejected, silent, go, _ = approved(), approved(), approved(language=Language.GO), approved()
    export_to(None, tmp_path / "old")
    reject(admin, rejected)
    Row.objects.filter(pk=silent.pk).update(state=State.REVIEW)
    new = export_to(None, tmp_path / "new", plan=Plan(language=("python",)))
    new.contents = replace(new.contents, absent={})
    new.save()
    reject(admin, silent)

    entry = rejected.events.last().text
    assert details(as_admin, new) == {
        rejected.id: f"The cause was not recorded. The last entry in its history by then: {entry}",
        silent.id: "The cause was not recorded.",
        go.id: "It did not match the filter “Python”.",
    }


def test_a_changed_row_shows_its_before_and_after_as_released(as_admin, tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 500)
    same, first, second = approved(), approved(), approved()
    export_to(None, tmp_path / "old")
    for row in (first, second):
        row.revisions.update(issue_text=CLEAN_ISSUE.replace("large", f"<b>{row.id}"))
    new = export_to(None, tmp_path / "new")
    first.revisions.update(issue_text="Edited afterwards")
    url = changes_url(new)

    assert f"{url}{first.id}/?since=" in as_admin.get(url).text
    page = as_admin.get(f"{url}{first.id}/").text
    assert f"far too <del>large</del><ins>&lt;b&gt;{first.id}</ins>" in page
    assert f'rel="next" href="{url}{second.id}/' in page
    assert as_admin.get(f"{url}{same.id}/").status_code == 404
    new.pieces.filter(path="tasks.jsonl").delete()
    assert "is damaged" in as_admin.get(f"{url}{first.id}/", follow=True).text


A, B = {"path": "a.py", "content": "x"}, {"path": "b.py", "content": "y"}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (["one"], ["one", "two"], [("f", "one\n<ins>two\n</ins>")]),
        (None, {"caught": 1}, [("f", "<del>null</del><ins>{\n  &quot;caught&quot;: 1\n}</ins>")]),
        ([A], [B], [("f: a.py (removed)", "<del>x</del>"), ("f: b.py (added)", "<ins>y</ins>")]),
        ([A, B], [A, B | {"content": "z"}], [("f: b.py", "<del>y</del><ins>z</ins>")]),
    ],
)
def test_each_shape_of_field_has_a_readable_difference(old, new, expected):
    assert field_differences("f", old, new) == expected
