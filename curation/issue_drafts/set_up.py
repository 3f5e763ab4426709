"""What a test needs from around it: its groups, hooks, fixtures, constants and helpers."""

import re
from collections.abc import Collection, Iterator

from tree_sitter import Node

from curation.issue_drafts.outline import (
    CLOSURES,
    FUNCTIONS,
    Outline,
    ancestors,
    defined_by,
    holds_tests,
    lines_of,
    names_in,
    neighbours_of,
    statements_around,
)
from grading.languages.common.parser import text_of

_HOOK = re.compile(
    r"(?:before(?:Each|All)?|(?:Just)?BeforeEach)\(|@Before|@[\w.]*fixture\(.*autouse=True|"
    r"(?:@classmethod\s+)?def (?:setUp|setup)(?:Class|_method|_class)?\("
)
_MOST_LINES = 45
_LONGEST_PIECE = 30
_MOST_STEPS = 3


def set_up_of(outline: Outline, body: Node, used: Collection[str], hidden: Collection[int]) -> set[int]:
    """Its lines, less the `hidden` ones. What the test uses itself comes first, while there is room."""
    waiting = [
        (each, defined_by(each), _runs_first(each, body))
        for statement in statements_around(body)
        for each in neighbours_of(statement)
        if outline.is_test_code(each.start_point[0]) and each.type != "mod_item"
    ]
    shown: set[int] = set()
    wanted, met = set(used), set[str]()
    for _ in range(_MOST_STEPS):
        taken = []
        for each, names, runs_first in waiting:
            # Of two namesakes, the one in the nearer scope is meant.
            if runs_first or names & (wanted - met):
                met |= names
                taken.append(each)
        waiting = [entry for entry in waiting if entry[0] not in taken]
        for each in taken:
            lines = [line for line in lines_of(each) if line not in hidden]
            if outline.size(lines) > _LONGEST_PIECE:
                lines = lines[:_LONGEST_PIECE]
            if outline.size({*shown, *lines}) <= _MOST_LINES and not holds_tests(each):
                shown.update(lines)
                wanted |= names_used(each, lines)
    return shown


def names_used(node: Node, lines: Collection[int]) -> set[str]:
    """Those on the lines, unless the node gives them a meaning of its own."""
    used, own = set(), set()
    waiting = [node]
    while waiting:
        each = waiting.pop()
        waiting += each.named_children
        if each.start_point[0] in lines:
            used |= set() if each.named_child_count else names_in(each)
            # JavaScript and Java assign to what is declared further out.
            is_own = each != node and not each.type.startswith(("expression_", "assignment_"))
            own |= defined_by(each) if is_own and each.parent != node else set()
    return used - own


def headings_around(outline: Outline, body: Node, shown: Collection[int]) -> Iterator[int]:
    """The lines that open each loop and group around the test, and each class of which more is shown."""
    inner = body
    for statement in list(statements_around(body))[1:]:
        block, inner = inner.parent or inner, statement
        is_bare = bool(re.search(r"class_|mod_item|decorated_", statement.type))
        if outline.is_test_code(statement.start_point[0]) and (
            not is_bare or any(line in shown for line in lines_of(statement))
        ):
            # Python's block starts with its first statement, and the others with a brace.
            yield from range(statement.start_point[0], block.start_point[0] + text_of(block).startswith("{"))


def _runs_first(statement: Node, body: Node) -> bool:
    """A hook, or a plain step of the group that declares the test."""
    if _HOOK.match(text_of(statement)):
        return True
    in_group = any(each.type in CLOSURES | FUNCTIONS for each in list(ancestors(statement))[1:])
    is_step = statement.type == "expression_statement" and not text_of(statement).lower().startswith("after")
    return in_group and is_step and statement.start_byte < body.start_byte and not holds_tests(statement)
