import pytest

from curation.actions.review.decisions import review_row, rule_on_row, undo_decision
from curation.actions.review.leak_risks import leak_risks
from curation.actions.revisions.issue import edit_issue, redact_issue
from curation.models import Cause, Choice, Decision, Event, Route, Row, State
from curation.views.quality.figures import agreements, paces
from grading.core.task import Language
from tests.support.builders import make_row

RECALL = "/quality/recall/?language=python"
MARKUP = "<script>alert(1)</script>"


def decide(row, user, choice="accept", **fields):
    Decision.objects.create(row=row, revision=row.current_revision(), user=user, choice=choice, **fields)
    return row


def unread(**fields):
    return make_row(State.APPROVED, route=Route.UNREAD, approved_by_rule=True, **fields)


def dispute(first, second):
    row = decide(make_row(State.APPROVED, disputed=True), first, clarity=3)
    return decide(row, second, "reject", cause=Cause.UNFAIR, reason=MARKUP, clarity=2)


def test_agreement_counts_only_standing_reviews_of_one_revision(admin, annotator):
    dispute(admin, annotator)
    decide(decide(make_row(), admin), annotator)
    decide(decide(make_row(), admin, "reject"), annotator, "reject")
    decide(decide(make_row(), admin, "reject", final=True), annotator)
    decide(decide(make_row(), admin, "reject", undone=True), annotator)
    edited = decide(make_row(), admin, "reject")
    edited.revision_number = edited.revisions.create(number=2).number
    decide(edited, annotator)

    choices, clarity, fairness = agreements().values()

    assert (choices.size, choices.observed, choices.alpha) == pytest.approx((3, 2 / 3, 4 / 9))
    assert (clarity.size, clarity.observed, fairness.size) == (1, 0, 0)


def test_pace_is_the_median_of_a_persons_timed_reviews(admin, annotator):
    for choice, seconds in [("accept", 10), ("accept", 30), ("reject", 9000), ("accept", None)]:
        decide(make_row(), annotator, choice, seconds=seconds)
    decide(make_row(), admin, final=True)

    [pace] = paces()

    assert (pace.name, pace.reviews, pace.median_seconds, pace.accept_rate) == ("annotator", 4, 30, 0.75)


def test_the_sample_holds_only_drawn_rows_that_someone_read(admin, annotator):
    leak = {"choice": "reject", "cause": Cause.LEAK}
    decide(make_row(State.REJECTED), annotator, **leak)
    decide(make_row(State.APPROVED, disputed=True), annotator, **leak)
    redact_issue(annotator, make_row().pk, [(0, 4)], revision_seen=1)
    decide(make_row(State.REJECTED, route=Route.SAMPLE), annotator, "reject", cause=Cause.UNFAIR)
    decide(decide(make_row(State.APPROVED), annotator, **leak), admin, final=True)
    decide(make_row(State.APPROVED), admin, final=True)
    decide(make_row(), annotator, undone=True, **leak)
    decide(make_row(State.REJECTED, route=Route.SUSPECT), annotator, **leak)
    unread()
    unread(language=Language.GO)

    python, go = leak_risks(95)

    assert (python.read, python.leaks, python.waiting, python.unread) == (5, 3, 1, 2)
    assert (python.bound_percent, python.too_high) == (92.4, False)
    assert (go.bound_percent, go.too_high) == (100, True)


def test_unread_rows_go_to_review_once_their_count_was_seen(as_admin, admin):
    rows = [unread(), unread()]
    others = [unread(language=Language.GO), make_row(State.APPROVED)]
    assert RECALL in as_admin.get("/quality/").text
    assert "Send 2 Python rows to review?" in as_admin.get(RECALL).text

    stale = as_admin.post(RECALL, {"count": 1})
    assert (stale.status_code, Row.objects.filter(state=State.REVIEW).count()) == (409, 0)
    assert "The count is now 2" in stale.text

    assert RECALL not in as_admin.post(RECALL, {"count": 2}, follow=True).text
    assert list(Row.objects.filter(state=State.REVIEW, route=Route.RECALLED, approved_by_rule=False)) == rows
    assert list(Row.objects.filter(state=State.APPROVED)) == others
    assert as_admin.post(RECALL, {"count": 2}).status_code == 409
    assert [event.row for event in Event.objects.filter(actor=admin)] == rows


@pytest.mark.parametrize(("url", "count"), [("/quality/recall/?language=cobol", 1), (RECALL, "all")])
def test_a_malformed_recall_changes_nothing(as_admin, url, count):
    unread()
    assert "Nothing was sent" in as_admin.post(url, {"count": count}, follow=True).text
    assert Row.objects.get().state == State.APPROVED


def test_a_disagreement_shows_both_sides_as_text(as_admin, admin, annotator):
    row = dispute(admin, annotator)
    page = as_admin.get("/quality/").text
    assert row.get_absolute_url() in page
    assert "rejected: the tests are unfair" in page
    assert "&lt;script&gt;" in page
    assert MARKUP not in page


@pytest.mark.parametrize("rows", [1, 6])
@pytest.mark.parametrize(("url", "queries"), [("/quality/", 13), ("/people/", 6), ("/settings/", 5)])
def test_query_counts_do_not_grow(as_admin, admin, django_assert_num_queries, url, queries, rows):
    for number in range(rows):
        person = type(admin).objects.create_user(f"person-{number}")
        dispute(admin, person)
        for kind in (Event.Kind.PEOPLE, Event.Kind.SETTINGS):
            Event.objects.create(actor=person, kind=kind, text="Changed.")
    with django_assert_num_queries(queries):
        as_admin.get(url)


def test_an_edit_that_adds_no_redaction_is_no_leak(annotator):
    edit_issue(annotator, make_row(issue_text="Teh [redacted]").pk, "The [redacted]", revision_seen=1)
    [risk] = leak_risks(5)
    assert (risk.read, risk.leaks) == (1, 0)


@pytest.mark.parametrize(
    ("story", "leaks"),
    [
        ("reject reword accept", 1),
        ("reject reword overrule", 1),
        ("reject undo reword accept", 1),
        ("reword_leak accept", 1),
        ("redact reword accept", 1),
        ("reject undo accept", 0),
        ("reject undo accept reword accept", 0),
        ("reject overrule", 0),
        ("reject overrule reword accept", 0),
    ],
)
def test_a_leak_stays_found_unless_the_same_text_is_cleared(as_admin, admin, story, leaks):
    row = make_row()
    for step in story.split():
        seen = {"revision_seen": Row.objects.get().revision_number}
        if step in ("accept", "reject"):
            last = review_row(admin, row.pk, Choice(step), cause=Cause.LEAK, **seen)
        elif step == "undo":
            undo_decision(admin, last.pk)
        elif step == "overrule":
            rule_on_row(admin, row.pk, Choice.ACCEPT, seconds=1)
        elif step == "redact":
            redact_issue(admin, row.pk, [(0, 4)], **seen)
        else:
            fields = {"revision": seen["revision_seen"], "text": "Too cheap", "leaked": step == "reword_leak"}
            assert as_admin.post(f"/rows/{row.pk}/issue/", fields | {"reopen": "on"}).status_code == 200

    [risk] = leak_risks(5)

    assert (Row.objects.get().state, risk.read, risk.leaks) == (State.APPROVED, 1, leaks)
