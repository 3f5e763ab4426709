"""What was called: the failing test's own source, with its failing case and the set-up that it needs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from tree_sitter import Node

from curation.issue_drafts.outline import (
    CLOSURES,
    FUNCTIONS,
    TEST_CALL,
    ancestors,
    defined_by,
    descendants,
    holds_tests,
    is_statement,
    lines_of,
    names_in,
    neighbours_of,
    statements_around,
)
from curation.issue_drafts.places import Place
from curation.issue_drafts.set_up import headings_around, names_used, set_up_of
from curation.issue_drafts.tables import (
    RUNS_EACH,
    Clues,
    failing_rows,
    feeders_of,
    names_fed_by,
    other_rows,
    rows_at,
    tables_of,
)
from grading.languages.common.parser import field_text, text_of

# A check that a step gave no error is that step.
_CHECK = re.compile(
    r"(?i)(?:await |self\.)?(?![\w.]*noerr|expected|checker)"
    r"(?:assert|expect|require\.|check|verify)[\w.!]*(?:\(| (?![:=]))|"
    r"if [^;{]*\{\s*t\.(?:Error|Fatal)"
)
_STRING = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""")
# A test up to this long is shown whole. A longer one loses what bears least on the failure.
_MOST_LINES = 40
_LONGEST_TEST = 70
_LONGEST_HELPER = 30


@dataclass(frozen=True)
class SourceExcerpt:
    code: str = ""
    # The file's suffix, which names its language to Markdown.
    language: str = ""
    # Helpers and set-up that stand below the test, or in another file.
    helpers: str = ""
    # Whether `code` ends with the statement that failed, or that called the helper which did.
    ends_at_failure: bool = False


def assertion_of(test: Place | None, helper: Place | None) -> str:
    """The statement that failed; "" if the error does not tell."""
    place = helper or test
    return place.outline.quote(lines_of(place.failing)[:_LONGEST_HELPER]) if place and place.failing else ""


def excerpt_of(test: Place, helper: Place | None, name: str, clues: Clues) -> SourceExcerpt:
    if helper and not test.failing:
        test = replace(test, failing=_failing_call(helper, test, clues))
    outline, body = test.outline, test.body
    ends_at_failure = test.failing is not None and not _is_called_later(test.failing, body)
    last = lines_of(test.failing if test.failing and ends_at_failure else body)[-1]
    feeders = _feeders(test, helper)
    hidden = _other_cases(test, feeders, clues)
    own = _macro_case(test, name) or _shortened(test, set(range(lines_of(body).start, last + 1)) - hidden)

    used = names_used(body, own).union(*map(names_fed_by, feeders))
    around = set_up_of(outline, body, used, hidden)
    helpers = []
    if helper:
        lines = lines_of(helper.body)
        if helper.outline is outline:
            around -= set(lines)
        end = lines_of(helper.failing or helper.body).stop
        helpers.append(helper.outline.quote(_ends([*range(lines.start, end)], _LONGEST_HELPER)))
    above = {line for line in around if line < min(own)}
    above |= set(headings_around(outline, body, above)) - hidden
    helpers.append(outline.quote(line for line in around if line > lines_of(body)[-1]))
    return SourceExcerpt(
        outline.quote(above | own), outline.language, "\n\n".join(filter(None, helpers)), ends_at_failure
    )


def _is_called_later(failing: Node, body: Node) -> bool:
    """A check in a callback may be set off by the statements below it."""
    for node in takewhile(lambda each: each != body, ancestors(failing)):
        if node.type in CLOSURES | FUNCTIONS and node.parent != body:
            statement = next(statements_around(node))
            call = node.parent.parent if node.parent else None
            runs_at_once = TEST_CALL.match(text_of(statement)) or RUNS_EACH.search(
                field_text(call, "function")
            )
            if not runs_at_once and any(
                each.start_byte > node.start_byte for each in neighbours_of(statement)
            ):
                return True
    return False


def _feeders(test: Place, helper: Place | None) -> list[Node]:
    starts = (
        [test.failing] if test.failing else [*filter(is_statement, descendants(test.body))] or [test.body]
    )
    feeders = [feeder for start in starts for feeder in feeders_of(start)]
    if helper and helper.failing and any(feeders_of(helper.failing)):
        # The helper holds the loop, and is handed the table.
        feeders += [test.failing] if test.failing else _calls_of(helper, test)
    return list(dict.fromkeys(feeders))


def _calls_of(helper: Place, test: Place) -> list[Node]:
    names = defined_by(helper.body)
    mentions = (
        node for node in descendants(test.body) if node.type == "identifier" and text_of(node) in names
    )
    return list(dict.fromkeys(next(statements_around(node)) for node in mentions))


def _failing_call(helper: Place, test: Place, clues: Clues) -> Node | None:
    """Without a stack, the calls of a helper are told apart like the rows of a table."""
    calls = _calls_of(helper, test)
    rows = rows_at(calls)
    failing = failing_rows(rows, replace(clues, position=None)) if rows else []
    return calls[rows.index(failing[0])] if len(failing) == 1 else None


def _other_cases(test: Place, feeders: Sequence[Node], clues: Clues) -> set[int]:
    tables = list(tables_of(feeders, test.body))
    # A case's number counts the combinations of all tables.
    clues = clues if len(tables) == 1 else replace(clues, position=None)
    hidden = {line for rows in tables for line in other_rows(rows, clues)}
    return hidden - {test.body.start_point[0]} if TEST_CALL.match(text_of(test.body)) else hidden


def _macro_case(test: Place, name: str) -> set[int]:
    """Where one macro makes many tests: its first line, and the lines from this test's name to its end."""
    lines, text = lines_of(test.body), test.outline.lines
    if not re.match(r"\w+!", text_of(test.body)):
        return set()
    first = next((line for line in lines[1:] if name in re.findall(r"\w+", text[line] or "")), None)
    if first is None:
        return set()
    depth = 0
    for last in range(first, lines.stop)[:_MOST_LINES]:
        code = _STRING.sub("", text[last] or "")
        depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        if depth <= 0 and code.endswith((",", ";", "}", ")")):
            break
    # Arguments that stand one to a line all belong to the one test.
    is_alone = (text[first] or "").strip() == f"{name},"
    return set() if is_alone else {lines[0], *range(first, last + 1), lines[-1]}


def _shortened(test: Place, lines: set[int]) -> set[int]:
    earlier = list(_earlier(test))
    for statement in filter(holds_tests, earlier):
        lines = lines - set(lines_of(statement))
    for statements in _least_needed_first(earlier, test):
        if test.outline.size(lines) <= _MOST_LINES:
            break
        lines = lines.difference(*map(lines_of, statements))
    shown = [line for line in sorted(lines) if test.outline.lines[line]]
    return {test.body.start_point[0], *(_ends(shown, _LONGEST_TEST) if len(shown) > _LONGEST_TEST else lines)}


def _earlier(test: Place) -> Iterator[Node]:
    """The statements on lines above the failing one, from the last to the first."""
    if test.failing:
        for statement in takewhile(lambda each: each != test.body, statements_around(test.failing)):
            start = statement.start_point[0]
            yield from (each for each in reversed(neighbours_of(statement)) if each.end_point[0] < start)


def _least_needed_first(earlier: Sequence[Node], test: Place) -> list[list[Node]]:
    """Those that share no variable with the failure, checks that passed, and values that are overwritten."""
    if not test.failing:
        return []
    variables = {name for statement in earlier for name in defined_by(statement)}
    optional = {line for statement in earlier for line in lines_of(statement)}
    kept = set(range(lines_of(test.body).start, lines_of(test.failing).stop)) - optional
    needed = {
        name
        for node in descendants(test.body)
        if not node.named_child_count and node.start_point[0] in kept
        for name in names_in(node)
    }
    steps = {each: names_in(each) & variables for each in earlier if not _CHECK.match(text_of(each))}
    while more := {name for names in steps.values() if names & needed for name in names} - needed:
        needed |= more
    unrelated = [each for each, names in steps.items() if names and not names & needed]
    checks = [each for each in earlier if each not in steps]
    overwritten = [
        each
        for each in steps
        if (names := defined_by(each)) and all(_is_overwritten(name, each, earlier) for name in names)
    ]
    return [unrelated, [*checks, *overwritten]]


def _is_overwritten(name: str, statement: Node, earlier: Sequence[Node]) -> bool:
    """Whether only checks read this value before another takes its place."""
    for later in reversed(earlier[: earlier.index(statement)]):
        if name in names_in(later) and not _CHECK.match(text_of(later)):
            return (
                name in defined_by(later) and len(re.findall(rf"\b{re.escape(name)}\b", text_of(later))) == 1
            )
    return False


def _ends(lines: list[int], most: int) -> list[int]:
    return lines if len(lines) <= most else [*lines[: most // 2], *lines[-most // 2 :]]
