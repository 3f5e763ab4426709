"""One failing test, read into what a draft tells of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from textwrap import shorten

from curation.issue_drafts.censor import steady, words_of
from curation.issue_drafts.excerpts import SourceExcerpt, assertion_of, excerpt_of
from curation.issue_drafts.expectations import Expectation, outcome_of
from curation.issue_drafts.messages import arguments_of, is_from_a_compiler, message_of
from curation.issue_drafts.names import case_of, is_titled, position_of, short_name
from curation.issue_drafts.outline import function_name
from curation.issue_drafts.places import places_of
from curation.issue_drafts.tables import Clues
from grading.core.task import SourceFile
from grading.languages.common.parser import text_of

_LONGEST_TOPIC = 70
_LONGEST_CASE = 400
_ADVISORY = re.compile(r"GHSA(?:[-_ ][a-z\d]{4}){3}|CVE[-_ ]?\d{4}[-_ ]\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Example:
    # The test's name as plain words.
    topic: str
    case: str
    excerpt: SourceExcerpt
    # The statement that failed; "" if the error does not tell.
    assertion: str
    message: str
    outcome: Expectation

    @property
    def is_understood(self) -> bool:
        return self.outcome != Expectation()


def example_of(test: str, error: str, files: Sequence[SourceFile]) -> Example:
    tests = "\n".join(file.content for file in files)
    place, helper = places_of(test, error, files)
    assertion = assertion_of(place, helper)
    name = short_name(test)
    if place and is_from_a_compiler(error):
        # No test ran. The one that does not compile says what is wanted, below the faulty line too.
        place, helper, name = replace(place, failing=None), None, function_name(place.body) or name
    own = "".join(text_of(each.body) for each in (place, helper) if each)
    message = steady(_without_own_source(message_of(error), own), tests)
    outcome = outcome_of(message, assertion)
    if "panicked at" in error and outcome == Expectation() and (not assertion or "unwrap()" in message):
        outcome = replace(outcome, exception="panic")
    case, excerpt = case_of(test, error), SourceExcerpt()
    if place:
        said = _first_failure(message, outcome) + arguments_of(error)
        excerpt = excerpt_of(place, helper, name, Clues(case, position_of(test), said))
    if is_titled(test):
        # Only a title that the code computes tells more than the code.
        case = " > ".join(title for title in case.split(" > ") if title not in excerpt.code.replace("\\", ""))
    return Example(
        _topic(name, is_titled(test)),
        steady(case, tests)[:_LONGEST_CASE],
        excerpt,
        assertion,
        message,
        outcome,
    )


def _without_own_source(message: str, test: str) -> str:
    """Some messages quote the condition, which is the project's own source unless the test holds it."""
    quoted = re.match(r"(assertion failed: |.*falsy value:\s+)(?!`)(.+)", message)
    if quoted and "".join(quoted[2].split()) not in "".join(test.split()):
        return "An assertion failed."
    return message


def _first_failure(message: str, outcome: Expectation) -> str:
    """A Go test goes on after a failure, so the rest of its message is about other cases."""
    if outcome.seen is None or outcome.expected is None:
        return message.partition("\n")[0]
    last = max(message.find(value) + len(value) for value in (outcome.seen, outcome.expected))
    first = message[:last] + message[last:].partition("\n")[0]
    before, _, after = first.rpartition(outcome.seen or "\0")
    return f"{before} {after} {outcome.expected}\n"


def _topic(name: str, is_a_title: bool) -> str:
    name = _ADVISORY.sub("", name)
    if is_a_title:
        plain = " ".join(re.findall(r"[^\W_]+", name))
    else:
        plain = " ".join(word if word.isupper() else word.lower() for word in words_of(name))
    # An issue's number would lead to its fix.
    topic = re.sub(r"^test\b|\b(?:issue|gh|bug) \d+", "", plain)
    return shorten(topic, _LONGEST_TOPIC, placeholder="…")
