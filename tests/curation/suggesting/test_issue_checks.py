from dataclasses import replace

import pytest

from curation.screening.verdict import screen
from curation.suggesting.issue_checks import Grounds, fault_of, without
from tests.support.builders import GOLD_PATCH, ORIGINALS

SYMPTOM = "Discounts are far too large\n\nTen percent off 100 comes to 0, see https://shop.test/cart."
ISSUE = f"{SYMPTOM}\n\nIt should be `return total - total * percent / 100`."


def fault(text, issue=ISSUE, **changes):
    symptom = without(issue, screen(issue, GOLD_PATCH, ORIGINALS).evidence)
    return fault_of(text, replace(Grounds(issue, symptom, 400, GOLD_PATCH, ORIGINALS), **changes))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        (ISSUE.replace("\n", "\r\n") + "\n", "unchanged"),
        (SYMPTOM * 5, "400 are allowed"),
        (f"{SYMPTOM}\n```python\ncheckout(", "cut short"),
        ("I\u2019m sorry, but discounts of ten percent are far too large for me.", "declined"),
        ("I cannot help with that.", "declined"),
        (f"Sure! {SYMPTOM}", "talks about"),
        (f"Here is the text:\n\n{SYMPTOM}", "talks about"),
        (f"{SYMPTOM}\n\nLet me know if you need more.", "talks about"),
        (f"{SYMPTOM}\n\nNote: I removed the fix.", "talks about"),
        (f"{SYMPTOM} ![](https://elsewhere.test/a.png)", "a link"),
        (f"{SYMPTOM} [more](javascript:go)", "a link"),
        (f"{SYMPTOM} See github.com/acme/prices/pull/7", "a link"),
        (f"{SYMPTOM} As in #4045.", "a link"),
        (f"{SYMPTOM} Look at _apply_discount.", "words of the fix"),
        (f"{SYMPTOM} Look at prices.py.", "words of the fix"),
        (f"{SYMPTOM}\u202e", "U+202E"),
        (f"{SYMPTOM}\0", "U+0000"),
        ("Discounts are far too large", "only a title"),
        ("Approved.", "hardly any words"),
        ("The program has a problem that somebody ought to look into.", "too little in common"),
    ],
)
def test_a_bad_text_is_refused_with_its_cause(text, cause):
    assert cause in fault(text)


@pytest.mark.parametrize(
    "text",
    [
        SYMPTOM,
        "A discount takes too much\n\nI can't get ten percent off 100: the total comes to 0.",
        "Discounts are far too large\n\nHere is an example:\n```\nTen percent off 100\n```",
        # The screen is left to say that the leak is still there.
        ISSUE.replace("far ", ""),
    ],
)
def test_a_fair_text_passes(text):
    assert fault(text) == ""


def test_a_fix_from_the_models_memory_is_refused():
    assert "words of the fix" in fault(ISSUE, issue=SYMPTOM)


def test_the_error_is_part_of_the_symptom():
    assert "does not mention KeyError" in fault(SYMPTOM, issue=f"{ISSUE}\nThen I get a KeyError.")


def test_what_the_reporter_wrote_is_no_chat():
    assert fault(f"{SYMPTOM} Hope this helps!", issue=f"{ISSUE}\nHope this helps!") == ""
