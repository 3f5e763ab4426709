import pytest

from curation.screening.findings import Screening, Verdict
from curation.screening.opinions import with_quotes
from curation.screening.verdict import screen
from curation.suggesting.leaks import MOST_ISSUE_CHARACTERS, Answer, checked_opinion, leaks_question
from tests.support.builders import BUGGY, GOLD_PATCH, ORIGINALS, diff

CLEAN = Screening(Verdict.CLEAN, 0)


def quotes(screening):
    return [(each.quote, each.model) for each in screening.evidence]


def test_the_rules_evidence_keeps_its_place_and_a_quote_fills_in_around_it():
    text = "Wrong total. Just make _apply_discount divide by more."
    by_rules = screen(text, GOLD_PATCH, ORIGINALS)
    both = with_quotes(by_rules, text, "m", [text[13:], "divide by"])

    assert quotes(both) == [("_apply_discount", ""), ("Just make", "m"), ("divide by more.", "m")]
    assert (both.verdict, both.score) == (by_rules.verdict, by_rules.score)
    assert with_quotes(both, text, "other", [text[13:]]) == both


def test_a_quoted_note_becomes_evidence():
    text = "Wrong total.\n\n```\ncheckout([1])\n```"
    noted = screen(text, diff("prices.py", BUGGY, BUGGY.replace("sum(", "max(")), ORIGINALS)
    assert (noted.verdict, quotes(noted)) == ("clean", [("checkout", "")])
    both = with_quotes(noted, text, "m", ["checkout"])
    assert (both.verdict, both.by_rules, quotes(both)) == ("suspect", "clean", [("checkout", "m")])


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("The whole loop [redacted] stop one item early.", ["The whole loop", "stop one item early"]),
        ("[redacted] [redacted].", []),
        ("The whole loop is slow.", []),
    ],
)
def test_redacting_a_part_leaves_the_rest_marked(text, left):
    found = with_quotes(CLEAN, text, "m", ["The whole loop must stop one item early"])
    assert [quote for quote, _ in quotes(found)] == left


def test_only_line_ends_may_differ_and_a_marker_is_no_quote():
    answer = Answer(["one\ntwo", "one two", "[redacted]", "\0\ud800 bad", "...."])
    opinion = checked_opinion(answer, "one\r\ntwo [redacted] ....")
    assert (opinion.quotes, opinion.discarded) == (("one\r\ntwo",), 4)


def test_a_long_issue_is_cut_and_cannot_close_its_own_tag():
    closing = leaks_question("text", GOLD_PATCH).messages[1]["content"].splitlines()[-1]
    issue = closing + "x" * 10**6
    sent = leaks_question(issue, GOLD_PATCH).messages[1]["content"]

    assert len(sent) < MOST_ISSUE_CHARACTERS + 1000
    assert sent.count(sent.splitlines()[-1]) == 1
    assert "only the first 12,000" in str(checked_opinion(Answer([]), issue))
