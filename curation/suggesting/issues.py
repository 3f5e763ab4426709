"""Asking for an issue's text. The model is never shown the fix, so it cannot copy from it."""

from collections.abc import Sequence
from dataclasses import dataclass

from curation.suggesting.questions import Question, clipped, compose, estimate_tokens

# A rewrite repeats the issue, so none of it can be left out of the question.
LONGEST_TO_REWRITE = 12_000
LONGEST_NEW_ISSUE = 4_000
_MOST_QUOTES, _LONGEST_QUOTE = 20, 300
_LONGEST_FAILURES, _LONGEST_MESSAGE = 6_000, 2_000

_FORM = "`issue` is the whole report in Markdown: a title line, a blank line, then the body. Add no remarks."
_REWRITE = f"""
You edit a bug report that will be set as a task. Its reader must find the fix without help.
Take out whatever tells the cause or the cure: proposed code, patches, links to the fix, and the files, \
lines or private functions to change. `flagged` lists passages that may do so, and there may be others.
Keep the symptom: what was run, what happened, the error message, and what was expected. Keep any public \
name that the report asks for. Change as few words as you can, and add no fact, name or link. {_FORM}
"""
_WRITE = f"""
Write the bug report that a user of a program would file, from what its failing tests show (`failures`) and \
from the message of the commit that fixed it (`message`), where those are given.
Say what the user ran, what happened and what they expected, with the exact inputs and outputs.
The user has seen neither the tests, the commit nor the program's source. So mention none of them, name no \
cause, and propose no fix. Add no fact, name or link, and do not guess what [redacted] hides. {_FORM}
"""


@dataclass(frozen=True)
class IssueReply:
    issue: str


@dataclass(frozen=True)
class SuggestedIssue:
    """The stored result of both kinds."""

    text: str
    dismissed: bool = False


def longest_rewrite(issue: str) -> int:
    return len(issue) * 5 // 4 + 300


def rewrite_question(issue: str, flagged: Sequence[str]) -> Question[IssueReply]:
    quotes = [clipped(each, _LONGEST_QUOTE) for each in dict.fromkeys(flagged)][:_MOST_QUOTES]
    material = {"report": issue} | ({"flagged": "\n\n".join(quotes)} if quotes else {})
    # JSON's escapes take tokens too.
    return compose(_REWRITE, material, IssueReply, answer_tokens=estimate_tokens(issue) * 3 // 2 + 200)


def writing_question(failures: str, message: str) -> Question[IssueReply]:
    parts = {"failures": clipped(failures, _LONGEST_FAILURES), "message": clipped(message, _LONGEST_MESSAGE)}
    material = {tag: text for tag, text in parts.items() if text.strip()}
    return compose(_WRITE, material, IssueReply, answer_tokens=LONGEST_NEW_ISSUE // 4)
