import re

import pytest

from curation.actions.review.decisions import review_row
from curation.models import Cause, Choice, Policy, State
from curation.views import pages
from grading.core.task import Language
from tests.support.builders import LEAKY_ISSUE, make_row


def listed(response):
    return re.findall(r'href="/rows/(patchbench-[\w-]+)/"', response.text)


def test_each_filter_narrows_the_list(as_annotator):
    clean, leaky = make_row(), make_row(issue_text=LEAKY_ISSUE)
    blocked = make_row(State.BLOCKED, language=Language.GO, title="Maps lose 100% of keys")
    expected = {
        "": [clean, leaky, blocked],
        "state=review": [clean, leaky],
        "state=review&leak=leak": [leaky],
        "language=go": [blocked],
        "language=go&language=python&state=blocked&state=dropped": [blocked],
        "language=&state=": [clean, leaky, blocked],
        "repo=acme/price": [],
        "repo=ACME/Prices": [clean, leaky, blocked],
        "route=leak": [leaky],
        "by_rule=1": [],
        "disputed=0": [clean, leaky, blocked],
        "sort=-title": [blocked, clean, leaky],
        "sort=-leak": [leaky, clean, blocked],
        "source=synthetic": [],
        "reason=install_failed": [blocked],
        "q=KEYS+acme": [blocked],
        "q=%25": [blocked],
        f"batch={clean.batch_id}": [clean],
    }
    for query, rows in expected.items():
        assert listed(as_annotator.get(f"/rows/?{query}")) == [row.id for row in rows], query


def test_a_word_is_found_in_any_case_of_any_alphabet(as_annotator):
    titles = ("Café (a*b) [x]", "CAFE\u0301", "cafe", "ΟΔΟΣ", "Ошибка 100%", "é\\d^")
    composed, decomposed, plain, greek, russian, signs = (make_row(title=title) for title in titles)
    expected = {
        "cafÉ": [composed, decomposed],
        "Cafe\u0301 ACME": [composed, decomposed],
        "οδος": [greek],
        "οδοσ": [greek],
        "оШИБКА 100%": [russian],
        "É\\D^": [signs],
        **{word: [] for word in ("c?fé", "c*é", "c.fé", "[c]afé", "c_fé", "(é", "é'")},
    }
    for words, rows in expected.items():
        assert listed(as_annotator.get("/rows/", {"q": words})) == [row.id for row in rows], words
    assert plain.id in listed(as_annotator.get("/rows/?q=CAFE"))


def test_blocked_rows_of_one_repository_are_one_group_in_any_case(as_admin):
    rows = [make_row(State.BLOCKED, repo=repo) for repo in ("acme/prices", "Acme/Prices")]

    ((_, figure, _),) = as_admin.get("/blocked/").context["groups"]

    assert (figure.count, listed(as_admin.get(figure.url))) == (2, [row.id for row in rows])


def test_paging_keeps_the_filters(as_annotator, monkeypatch):
    monkeypatch.setattr(pages, "PAGE_SIZE", 2)
    rows = [make_row() for _ in range(3)]
    assert 'href="?leak=clean&amp;page=2"' in as_annotator.get("/rows/?leak=clean").text
    assert listed(as_annotator.get("/rows/?leak=clean&page=2")) == [rows[2].id]
    assert listed(as_annotator.get("/rows/?page=99")) == [rows[2].id]


@pytest.mark.parametrize(
    "query", ["state=done", "language=cobol", "batch=x", "q=%00", "sort=x", f"reviewer={10**30}"]
)
def test_a_bad_filter_is_named_and_lists_nothing(as_annotator, query):
    make_row()
    response = as_annotator.get(f"/rows/?{query}")
    assert (response.status_code, listed(response)) == (400, [])
    assert 'role="alert"' in response.text


@pytest.mark.parametrize("count", [1, 12])
def test_the_list_takes_four_queries_however_long(as_annotator, django_assert_num_queries, count):
    for _ in range(count):
        make_row()
    with django_assert_num_queries(4):
        assert len(listed(as_annotator.get("/rows/"))) == count


def test_searching_again_keeps_the_filters_that_came_by_link(as_annotator):
    page = as_annotator.get("/rows/?repo=a/<b>&sort=-leak&state=review").text
    kept = re.findall(r'type="hidden" name="(repo|sort|state)" value="([^"]*)"', page)
    assert kept == [("state", "review"), ("repo", "a/&lt;b&gt;"), ("sort", "-leak")]
    assert re.search(r'href="\?sort=-leak&amp;state=review">.*Repository: a/&lt;b&gt;', page)


def test_no_filter_gives_away_a_decision_that_awaits_a_second_review(as_annotator, admin):
    Policy.objects.create(pk=1, second_percent=100)
    row = make_row()
    review_row(admin, row.id, Choice.REJECT, revision_seen=1, cause=Cause.UNFAIR, reason="A secret")
    telling = ("state=rejected", "cause=unfair", f"reviewer={admin.pk}")
    assert [listed(as_annotator.get(f"/rows/?{query}")) for query in telling] == [[]] * 3
    page = as_annotator.get("/rows/?state=review")
    assert listed(page) == [row.id]
    assert not re.search("tone-rejected|A secret", page.text)
    as_annotator.force_login(admin)
    assert [listed(as_annotator.get(f"/rows/?{query}")) for query in telling] == [[row.id]] * 3
