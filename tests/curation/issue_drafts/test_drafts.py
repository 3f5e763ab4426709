import re

import pytest
from markdown_it import MarkdownIt

from curation.issue_drafts.markdown import screened_draft
from curation.screening.verdict import screen
from grading.core.task import SourceFile
from tests.support.builders import FAIL_TO_PASS, GOLD_PATCH, ORIGINALS, VERIFICATION, diff

COMPARISONS = {
    "pytest": "    def test_a():\n>       assert f() == 90\nE       assert 7 == 90\n"
    "E        +  where 7 = f()\n",
    "unittest": 'Traceback (most recent call last):\n  File "t.py", line 2, in a\n    f()\n'
    "AssertionError: 7 != 90",
    "exception group": "  | ExceptionGroup: two\n  +-+---------------- 1 ----------------\n"
    '    |   File "t.py", line 2, in a\n    |     f()\n    | AssertionError: assert 7 == 90\n'
    "    +------------------------------------",
    "go": "TestA:\n    a_test.go:9: F(1) = 7, want 90",
    "go, got first": "TestA:\n    a_test.go:9: got 7, want 90",
    "go, got last": "TestA:\n    a_test.go:9: expected 90 but got 7",
    "go, twice": "TestA:\n    a_test.go:9: expected: 90, got: 7\n    a_test.go:12: expected: 1, got: 2",
    "testify": "TestA:\n    a_test.go:9: \n        \tError Trace:\t/tmp/x/a_test.go:9\n"
    "        \tError:      \tNot equal: \n        \t            \texpected: 90\n"
    "        \t            \tactual  : 7\n        \tTest:       \tTestA",
    "junit 4": "org.junit.ComparisonFailure: expected:<[90]> but was:<[7]>\n\tat a.B.c(B.java:3)",
    "junit 5": "org.opentest4j.AssertionFailedError: expected: <90> but was: <7>\n\tat a.B.c(B.java:3)",
    "assertj": "org.opentest4j.AssertionFailedError: \n\nexpected: 90\n but was: 7\n\tat a.B.c(B.java:3)",
    "hamcrest": "java.lang.AssertionError: \nExpected: 90\n     but: was 7\n\tat a.B.c(B.java:3)",
    "jest": "Error: expect(received).toBe(expected)\n\nExpected: \x1b[32m90\x1b[39m\nReceived: 7\n"
    "    at a.js:1:2",
    "vitest": "AssertionError: expected 7 to be 90 // Object.is equality\n    at /tmp/x/a.test.ts:3:4",
    "chai": "AssertionError: expected 7 to deeply equal 90\n    at Context.<anonymous> (test/a.js:3:4)",
    "supertest": "Error: expected 90 response body, got 7\n    at a.js:1:2",
    "node": "AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:\n\n7 !== 90\n\n"
    "    at a.js:1:2",
    "rust": "thread 'a' (12) panicked at src/a.rs:3:5:\nassertion `left == right` failed\n"
    "  left: 7\n right: 90\n"
    "note: run with `RUST_BACKTRACE=1`",
    "old rust": "thread 'a' panicked at 'assertion failed: `(left == right)`\n  left: `7`,\n"
    " right: `90`', a.rs:3:5",
}
EXCEPTIONS = {
    "KeyError": "t.py:2: in test_a\n    f()\nsrc/a.py:31: in inner\n    return secret[k]\nE   KeyError: 'k'",
    "OSError": 'Traceback (most recent call last):\n  File "/x/a.py", line 31, in inner\n'
    "    secret()\nOSError: no",
    "TypeError": "TypeError: x is not a function\n    at inner (/tmp/x/secret.js:31:2)\n"
    "TypeError: x is not a",
    "IllegalStateException": "java.lang.IllegalStateException: shut\n\tat a.B.inner(secret.java:31)",
    "panic": "TestA:\npanic: nil map [recovered]\n\ngoroutine 7 [running]:\np.inner(0xc000012345)\n"
    "\t/x/secret.go:31",
}


def draft_issue(failures, files):
    return screened_draft(failures, files, GOLD_PATCH, ORIGINALS)


def draft(error, test="test_a", source=None):
    return draft_issue({test: error}, [SourceFile("tests/test_a.py", source)] if source else [])


def draft_for_a_bug_in(function, failures, source):
    buggy = f"def {function}(text):\n    return text[1:]\n"
    fix = diff("links.py", buggy, buggy.replace("1:", "2:"))
    text = screened_draft(failures, [SourceFile("tests/test_a.py", source)], fix, {"links.py": buggy})
    assert screen(text, fix, {"links.py": buggy}).verdict == "clean"
    return text


@pytest.mark.parametrize("style", COMPARISONS)
def test_expected_and_seen_are_read_from_each_runner(style):
    text = draft(COMPARISONS[style])
    assert text.startswith("A: got `7` instead of `90`\n")
    assert "**Expected:** `90`\n\n**Seen:** `7`" in text


@pytest.mark.parametrize("name", EXCEPTIONS)
def test_an_exception_is_told_without_its_frames(name):
    text = draft(EXCEPTIONS[name])
    assert f"**Seen:** it stops with `{name}`." in text
    assert not re.search("secret|inner|31", text)


def test_the_test_is_quoted_up_to_the_failure_without_comments():
    source = "def test_a():\n    # Divide by 100.\n    assert 90 == f(\n        1)  # too\n    later()\n"
    text = draft("tests/test_a.py:3: in test_a\nE   assert 90 == 7", source=source)
    assert "```py\ndef test_a():\n    assert 90 == f(\n        1)\n```\n\n**Expected:** `90`" in text


def test_a_statement_that_fails_halfway_is_quoted_whole():
    source = "def test_a():\n    assert (\n        f()[0]\n        == 90\n    )\n    later()\n"
    assert "== 90\n    )\n```" in draft("tests/test_a.py:3: in test_a\nE   KeyError: 0", source=source)


def test_rust_code_beside_its_tests_is_never_quoted():
    source = (
        "fn f(n: u8) {\n    assert!(n < 4);\n}\n#[cfg(test)]\nmod t {\n    #[test]\n"
        "    fn big() { g(9) }\n}\n"
    )
    error = "thread 't::big' panicked at src/lib.rs:2:5:\nassertion failed: n < 4"
    text = draft_issue({"lib t::big": error}, [SourceFile("src/lib.rs", source)])
    assert ("g(9)" in text, "n < 4" in text, "lib.rs" in text) == (True, False, False)


def test_a_public_function_is_called_in_the_reproduction_and_named_in_no_sentence():
    source = "def test_parse_url():\n    assert parse_url('a') == 'b'\n"
    error = "tests/test_a.py:2: in test_parse_url\nE   assert <function parse_url> == 'b'"
    text = draft_for_a_bug_in("parse_url", {"test_parse_url": error}, source)
    assert "assert parse_url('a') == 'b'" in text
    assert "**Seen:**\n\n```text\n<function parse_url>\n```" in text
    assert "[redacted]" not in text


def test_a_title_that_names_the_function_is_not_used():
    text = draft_for_a_bug_in("parseUrl", {"a.js > parseUrl works": "AssertionError: 7 != 90"}, "")
    assert text.startswith("Got `7` instead of `90`\n")


def test_a_private_function_is_hidden_and_so_is_the_test_named_after_it():
    source = "def test_parse_url_twice():\n    assert _parse_url('a')\n"
    text = draft_for_a_bug_in("_parse_url", {"test_parse_url_twice": "E   ValueError: no"}, source)
    assert "assert [redacted]('a')" in text
    assert "parse" not in text.lower()


def test_an_example_that_needs_no_redaction_is_preferred_and_stands_alone():
    source = "def test_a():\n    assert _parse_url('a') == 1\ndef test_b():\n    assert parse_url('b') == 2\n"
    text = draft_for_a_bug_in(
        "_parse_url", {"test_a": "E   assert 0 == 1", "test_b": "E   assert 0 == 2"}, source
    )
    assert ("parse_url('b')" in text, "[redacted]" in text) == (True, False)


def test_long_values_are_shown_where_they_differ():
    text = draft(f"E   assert '{'a' * 600}seen' == '{'a' * 600}wanted'")
    assert ("aseen'" in text, "awanted'" in text) == (True, True)


def test_an_operator_in_a_string_is_no_comparison():
    assert "Expected" not in draft("E   assert 'it is so' in 'no'")


@pytest.mark.parametrize(
    ("error", "expected"),
    [("expected to be false", "false"), ("E   assert False", "true")],
)
def test_a_bare_condition_is_told_as_true_or_false(error, expected):
    assert f"**Expected:** `{expected}`" in draft(error)


def test_a_path_of_the_machine_is_left_out_of_a_diff_and_of_a_list():
    text = draft("-file:///tmp/x/a\nPATH=bin:/usr/local/bin\nhttp://tmp/x/a")
    assert "-…\nPATH=bin:…\nhttp://tmp/x/a" in text


def test_two_runs_give_the_same_text():
    error = (
        "E   OSError: <A at 0x7f{0}d6cd4602> B@1b6d358{0} /tmp/pytest-{0}/a 127.0.0.1:3682{0} "
        "2031-01-0{0} 10:00:0{0} Mon, 0{0} Jan 2031 10:00:0{0} GMT took 0.{0}s for /api/users"
    )
    assert draft(error.format(1)) == draft(error.format(2))
    assert "/api/users" in draft(error.format(1))


@pytest.mark.parametrize(
    "error", ["```\n# <b>x</b>\n````\n[a](b)\0\udc80", "E   assert '`` <b>' == '[a](b)`'"]
)
def test_what_a_test_says_stays_text(error):
    text = draft(error, test="a.js > <b>x</b> [a](b)")
    assert not re.search("<b>|<a |<h1", MarkdownIt().render(text))
    assert b"\0" not in text.encode()


def test_an_unknown_error_is_quoted_and_none_at_all_is_no_fault():
    assert "```text\nIt broke.\n```" in draft("It broke.")
    assert draft("") == "A: wrong result\n\nThe check `a` fails.\n"
    assert draft_issue({}, []).startswith("Some tests fail")


def test_a_few_different_failures_are_shown():
    failures = {f"test_{n}": f"E   assert {n // 2} == 90" for n in range(10)} | {"a_parent": ""}
    assert re.findall(r"Seen:\*\* `(\d)`", draft_issue(failures, [])) == ["0", "1", "2"]


def test_what_the_screen_would_object_to_is_redacted():
    said = "the basket must hold at least one item"
    buggy = "def total(items):\n    return sum(items)\n"
    fix = diff(
        "a.py", buggy, buggy.replace("    ret", f"    if not items:\n        raise Empty('{said}')\n    ret")
    )
    failures, originals = {FAIL_TO_PASS: f"E   Failed: wanted raise Empty('{said}')"}, {"a.py": buggy}
    assert screen(draft_issue(failures, []), fix, originals).verdict != "clean"
    assert (
        screen(screened_draft(failures, VERIFICATION.test_files, fix, originals), fix, originals).verdict
        == "clean"
    )


def test_a_failing_block_is_shown_with_its_body():
    source = "def test_a():\n    with raises(KeyError):\n        f()\n    later()\n"
    text = draft("tests/test_a.py:2: in test_a\nE   Failed: DID NOT RAISE", source=source)
    assert "    with raises(KeyError):\n        f()\n```" in text


@pytest.mark.parametrize(
    ("test", "case"),
    [
        ("tests/test_a.py::test_a[x-1]", "x-1"),
        ("example.com/a TestA/empty_list", "empty_list"),
        ("a.test.ts > /a with {}", "/a with {}"),
        ("a.test.ts > test_a", None),
        ("tests/test_a.py::test_a", None),
    ],
)
def test_the_failing_case_of_a_table_is_named(test, case):
    text = draft("tests/test_a.py:2: in test_a\nE   KeyError", test=test, source="def test_a():\n    f()\n")
    assert re.findall(r"\*\*Case:\*\* `(.*)`", text) == ([case] if case else [])


def test_a_stack_quoted_inside_a_message_is_left_out():
    text = draft("Error: no <br> at View.lookup (/tmp/x/lib/view.js:9:3)<br> end")
    assert "no <br> …<br> end" in text


@pytest.mark.parametrize("name", ["TestSum", "Example_sum", "FuzzSum"])
def test_what_go_says_of_every_failure_is_no_report(name):
    assert "The report reads" not in draft(f"{name}:\n--- FAIL: {name} (0.00s)", f"example.com/m::{name}")


@pytest.mark.parametrize("advisory", ["GHSA_2a3b_4c5d_6e7f", "CVE_2020_12345"])
def test_a_title_holds_no_advisorys_number(advisory):
    assert draft("panic: no", f"example.com/m::TestLongHeader_{advisory}").startswith("Long header: ")
