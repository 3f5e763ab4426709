from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from curation.actions.releases.creation import export_to
from curation.actions.review.decisions import review_row, rule_on_row, undo_decision
from curation.actions.review.queue import claim, take_next_row
from curation.errors import Refused
from curation.models import Choice, Policy, Route, Row, State
from grading.core.task import Language
from tests.support.builders import LEAKY_ISSUE, make_row


@pytest.fixture
def colleague(django_user_model):
    return django_user_model.objects.create_user("colleague")


@pytest.fixture
def reviewed_once(colleague):
    Policy.objects.create(pk=1, second_percent=100)
    row = make_row()
    review_row(colleague, row.pk, Choice.ACCEPT, revision_seen=1, reason="A private thought")
    return Row.objects.get()


def post(client, row, **fields):
    response = client.post(row.get_absolute_url(), {"revision": 1} | fields)
    row.refresh_from_db()
    return response


def test_rows_come_riskiest_first_and_skipped_ones_last(as_annotator):
    clean, generated = make_row(), make_row(route=Route.TEXT)
    mild, grave = (make_row(leak="suspect", leak_score=score) for score in (0.3, 0.6))
    order = [make_row(issue_text=LEAKY_ISSUE), grave, mild, generated, clean]
    served = [as_annotator.post("/review/").url] + [post(as_annotator, row, skip="on").url for row in order]
    assert served == [row.get_absolute_url() for row in [*order, order[0]]]
    assert Row.objects.exclude(claimed_by=None).get() == order[0]


def test_chosen_languages_are_kept(as_annotator):
    _, first, second = make_row(), make_row(language=Language.GO), make_row(language=Language.GO)
    assert as_annotator.post("/review/", {"languages": ["go"]}).url == first.get_absolute_url()
    assert post(as_annotator, first, choice="accept").url == second.get_absolute_url()
    assert post(as_annotator, second, choice="accept").url == "/review/"
    assert "1 waits in other languages" in as_annotator.get("/review/").text


def test_people_who_start_at_once_get_different_rows(transactional_db, django_user_model):
    rows = {make_row() for _ in range(6)}
    people = [django_user_model.objects.create_user(f"person{number}") for number in range(6)]

    def start(person):
        try:
            return take_next_row(person)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(people)) as pool:
        assert set(pool.map(start, people)) == rows


def test_a_claim_holds_until_it_expires(as_annotator, annotator, colleague):
    row = make_row()
    claim(colleague, row.pk)
    assert "Colleagues hold every waiting row" in as_annotator.post("/review/", follow=True).text
    assert as_annotator.post(f"/rows/{row.pk}/claim/").json()["rival"] == "colleague"
    assert post(as_annotator, row, choice="accept").status_code == 409
    Row.objects.update(claimed_until=timezone.now())
    assert take_next_row(annotator) == row


def test_a_hidden_tab_renews_its_claim_but_takes_none(as_annotator, annotator):
    soon = timezone.now() + timedelta(minutes=1)
    held, other = make_row(claimed_by=annotator, claimed_until=soon), make_row()
    for row in (held, other):
        as_annotator.post(f"/rows/{row.pk}/claim/", {"hidden": "on"})
    assert Row.objects.get(claimed_by=annotator, claimed_until__gt=soon) == held


@pytest.mark.parametrize(
    ("states", "headline"),
    [([], "no rows yet"), ([State.PENDING], "still in verification"), ([State.APPROVED], "is finished")],
)
def test_an_empty_queue_says_why(as_annotator, states, headline):
    for state in states:
        make_row(state)
    assert headline in as_annotator.post("/review/", follow=True).text


def test_a_second_review_goes_to_someone_else_blind(as_annotator, annotator, colleague, reviewed_once):
    assert (take_next_row(colleague), take_next_row(annotator)) == (None, reviewed_once)
    url = reviewed_once.get_absolute_url()
    refusal = post(as_annotator, reviewed_once, choice="reject")
    for page in (as_annotator.get(url), as_annotator.get(f"{url}?rule"), refusal):
        for telling in ("A private thought", "colleague", "Accepted", "Approved"):
            assert telling not in page.text
    assert "A private thought" not in as_annotator.get("/rows/").text
    assert reviewed_once.pk not in as_annotator.get("/rows/?state=approved").text
    post(as_annotator, reviewed_once, choice="accept")
    assert (reviewed_once.awaits_second, reviewed_once.disputed) == (False, False)
    assert "A private thought" in as_annotator.get(url).text


def test_an_admin_is_blind_too_until_they_ask_to_rule(as_admin, reviewed_once):
    assert "A private thought" not in as_admin.get(reviewed_once.get_absolute_url()).text
    assert "A private thought" in as_admin.get(f"{reviewed_once.get_absolute_url()}?rule").text


def test_a_dispute_stays_out_of_releases_until_it_is_settled(as_admin, annotator, reviewed_once, tmp_path):
    review_row(annotator, reviewed_once.pk, Choice.REJECT, revision_seen=1, reason="Another view")
    settling = as_admin.get(reviewed_once.get_absolute_url()).text.partition('aria-label="Decision"')[2]
    for part in ("Disputed", "A private thought", "Another view"):
        assert part in settling
    with pytest.raises(Refused, match="open disagreement: 1"):
        export_to(None, tmp_path / "early")
    make_row(State.APPROVED)
    assert export_to(None, tmp_path / "without").row_count == 1
    rule_on_row(None, reviewed_once.pk, Choice.ACCEPT)
    assert export_to(None, tmp_path / "with").row_count == 2


def test_undoing_a_second_review_withdraws_the_dispute(annotator, reviewed_once):
    second = review_row(annotator, reviewed_once.pk, Choice.REJECT, revision_seen=1, reason="A slip")
    row = undo_decision(annotator, second.pk)
    assert (row.state, row.disputed, row.awaits_second) == (State.APPROVED, False, True)


@pytest.mark.parametrize("url", ["/rows/{}/", "/rows/"])
def test_a_second_review_stands_once_the_first_was_seen(as_annotator, annotator, reviewed_once, url):
    second = review_row(annotator, reviewed_once.pk, Choice.REJECT, revision_seen=1, reason="No", seconds=9)
    as_annotator.get(url.format(reviewed_once.pk))
    assert as_annotator.get("/review/").context["undoable"] is None
    with pytest.raises(Refused, match="seen the first review"):
        undo_decision(annotator, second.pk)


@pytest.mark.parametrize(("url", "final"), [("/rows/{}/", False), ("/rows/{}/?rule", True), ("/rows/", True)])
def test_an_admin_who_saw_the_first_review_can_only_rule(as_admin, admin, reviewed_once, url, final):
    as_admin.get(url.format(reviewed_once.pk))
    assert (take_next_row(admin) is None) == final
    post(as_admin, reviewed_once, choice="accept")
    assert admin.decisions.get().final == final


def test_undo_takes_the_row_back_from_a_second_reviewer(annotator, colleague, reviewed_once):
    assert claim(annotator, reviewed_once.pk)
    undo_decision(colleague, colleague.decisions.get().pk)
    assert Row.objects.get().claimed_by == colleague


def test_the_start_page_says_that_only_a_skipped_row_is_left(as_annotator):
    post(as_annotator, make_row(), skip="on")
    assert "Only the row that you skipped is left" in as_annotator.get("/review/").text
    make_row()
    assert "and the 1 that you skipped last" in as_annotator.get("/review/").text


def test_the_start_page_tells_only_an_admin_of_disputes(reviewed_once, annotator, admin, client):
    review_row(annotator, reviewed_once.pk, Choice.REJECT, revision_seen=1, reason="No")
    for user in (admin, annotator):
        client.force_login(user)
        assert ("1 disputed row waits for an admin" in client.get("/review/").text) == (user == admin)


@pytest.mark.parametrize("since", ["nothing", "claimed", "decided"])
def test_the_prefetched_row_comes_next_only_if_it_still_waits(as_annotator, colleague, since):
    Policy.objects.create(pk=1, second_percent=0)
    row, other, fetched = make_row(), make_row(), make_row()
    if since == "claimed":
        claim(colleague, fetched.pk)
    if since == "decided":
        review_row(colleague, fetched.pk, Choice.ACCEPT, revision_seen=1)
    served = post(as_annotator, row, choice="accept", upcoming=fetched.pk).url
    assert served == (fetched if since == "nothing" else other).get_absolute_url()
