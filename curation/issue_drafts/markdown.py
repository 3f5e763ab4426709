"""The draft as Markdown. All that a test or an error says stands in a code span or a fence."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from curation.issue_drafts.censor import Censor, printable
from curation.issue_drafts.examples import Example, example_of
from grading.core.task import SourceFile

_MOST_READ = 30
_MOST_SHOWN = 3
# Further examples are left out of a draft that they would make longer than this.
_LONGEST_DRAFT = 6000
_MOST_LINES = 30
_LONGEST_LINE = 400
_LONGEST_SPAN = 100
_FITS_A_TITLE = re.compile(r"(?!.*(\.\.\.|…|\[redacted\])).{1,30}")


def screened_draft(
    failures: Mapping[str, str],
    test_files: Sequence[SourceFile],
    gold_patch: str,
    originals: Mapping[str, str],
) -> str:
    """`failures` holds each failing test's error. The most telling few are shown, less any leak."""
    censor = Censor(gold_patch, originals)
    read = [example_of(test, failures[test], test_files) for test in sorted(failures)[:_MOST_READ]]
    if not read:
        return "Some tests fail\n\nThey report nothing more.\n"
    chosen = _chosen({example: _told(example, censor) for example in read}, censor)
    first = next(iter(chosen))
    titles = (_title(first, first.topic), _title(first, ""))
    title = next((title for title in titles if not censor.objections(title)), "wrong result")
    # Only after screening, since a capital would hide a name from the screen.
    blocks = [title[0].upper() + title[1:]]
    for number, account in enumerate(chosen.values(), 1):
        blocks += [f"### Example {number}", account] if len(chosen) > 1 else [account]
    return censor.redacted("\n\n".join(blocks) + "\n")


def _told(example: Example, censor: Censor) -> str:
    """A name in a sentence points at a function, where the same name in pasted output does not."""
    inline, pasted = (printable("\n\n".join(_account(example, longest))) for longest in (_LONGEST_SPAN, 0))
    objections = len(censor.objections(inline))
    return pasted if objections and len(censor.objections(pasted)) < objections else inline


def _chosen(accounts: Mapping[Example, str], censor: Censor) -> dict[Example, str]:
    """The best, and others that need no redaction and show both other code and another result."""
    is_whole = {example: not censor.objections(account) for example, account in accounts.items()}

    def worth(each: Example) -> tuple[bool, ...]:
        is_short = len(accounts[each]) < _LONGEST_DRAFT // _MOST_SHOWN
        return bool(each.message), bool(each.excerpt.code), is_whole[each], each.is_understood, is_short

    best, *others = sorted(accounts, key=worth, reverse=True)
    chosen = {best: accounts[best]}
    for each in others:
        is_new = all(
            each.message != other.message and (each.excerpt != other.excerpt or not each.excerpt.code)
            for other in chosen
        )
        fits = len(chosen) < _MOST_SHOWN and len("".join(chosen.values()) + accounts[each]) <= _LONGEST_DRAFT
        if each.message and is_new and is_whole[each] and fits:
            chosen[each] = accounts[each]
    return chosen


def _title(example: Example, topic: str) -> str:
    outcome = example.outcome
    values = [outcome.seen or "", outcome.expected or ""]
    if outcome.exception:
        symptom = f"unexpected {_span(outcome.exception)}"
    elif outcome.nothing_raised:
        symptom = "an expected error does not come"
    elif all(map(_FITS_A_TITLE.fullmatch, values)):
        symptom = "got {} instead of {}".format(*map(_span, values))
    else:
        symptom = "wrong result"
    return f"{topic}: {symptom}" if topic else symptom


def _account(example: Example, longest_span: int) -> Iterator[str]:
    labelled = partial(_labelled, longest_span=longest_span)
    excerpt, outcome = example.excerpt, example.outcome
    if excerpt.code:
        yield "This goes wrong at its last statement:" if excerpt.ends_at_failure else "This goes wrong:"
        yield fenced(_narrowed(excerpt.code), excerpt.language)
        if excerpt.helpers:
            yield "It uses:"
            yield fenced(_narrowed(excerpt.helpers), excerpt.language)
        if example.assertion and not excerpt.ends_at_failure:
            yield labelled("Fails at", example.assertion)
    else:
        yield f"The check {_span(example.topic)} fails." if example.topic else "A check fails."
    if example.case:
        yield labelled("Case", example.case)
    if outcome.expected is not None and outcome.seen is not None:
        expected, seen = _from_the_difference(outcome.expected, outcome.seen)
        yield labelled("Expected", expected)
        yield labelled("Seen", seen)
    elif outcome.exception:
        yield "**Expected:** it runs to its end."
        yield f"**Seen:** it stops with {_span(outcome.exception)}."
    elif outcome.nothing_raised:
        yield "**Expected:** an error."
        yield "**Seen:** none."
    if example.message and outcome.says_more:
        yield "The report reads:"
        yield fenced(_shortened(example.message), "text")


def _labelled(label: str, value: str, longest_span: int) -> str:
    if not value.strip():
        return f"**{label}:** nothing"
    if "\n" in value or len(value) > longest_span:
        return f"**{label}:**\n\n{fenced(_shortened(value), 'text')}"
    return f"**{label}:** {_span(value)}"


def _from_the_difference(expected: str, seen: str) -> tuple[str, str]:
    """Long values lose the start that they share, so that shortening cannot make them alike."""
    pairs = enumerate(zip(expected, seen, strict=False))
    shared = expected[: next((at for at, (ours, theirs) in pairs if ours != theirs), len(seen))]
    if len(shared) < _LONGEST_LINE * 3 // 4 and shared.count("\n") < _MOST_LINES // 3:
        return expected, seen
    start = len(shared) - len("\n".join(shared[-_LONGEST_SPAN:].split("\n")[-3:]))
    return f"…{expected[start:]}", f"…{seen[start:]}"


def _narrowed(text: str) -> str:
    lines = text.split("\n")
    return "\n".join(line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…" for line in lines)


def _shortened(text: str) -> str:
    """A long report makes its point at the start or at the end."""
    lines, half = _narrowed(text).split("\n"), _MOST_LINES // 2
    return "\n".join(lines if len(lines) <= _MOST_LINES else [*lines[:half], "…", *lines[-half:]])


def _span(text: str) -> str:
    ticks, padding = _ticks(text, 1), " " * ("`" in text)
    return f"{ticks}{padding}{text}{padding}{ticks}"


def fenced(text: str, language: str = "") -> str:
    ticks = _ticks(text, 3)
    return f"{ticks}{language}\n{text}\n{ticks}"


def _ticks(text: str, least: int) -> str:
    """More than any run of them in the text, so that it cannot end its own quotation."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
