"""Finds the table that a test runs through, and the row of it that failed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tree_sitter import Node

from curation.issue_drafts.outline import (
    CLOSURES,
    ancestors,
    attributes_of,
    defined_by,
    descendants,
    lines_of,
    names_in,
    neighbours_of,
    parts_of,
    statements_around,
)
from grading.languages.common.parser import field_text, text_of

_LOOPS = {"for_statement", "for_in_statement", "enhanced_for_statement", "for_expression"}
_LISTS = {
    *("list", "tuple", "set", "dictionary", "array", "object", "literal_value", "array_expression"),
    *("array_initializer", "element_value_array_initializer"),
}
_MAKES_A_LIST = re.compile(r"(?:Stream|List|Set)\.of\(|(?:Arrays\.)?asList\(")
RUNS_EACH = re.compile(r"\.(?:forEach|for_each|map)$|^(?:it|test|describe)(?:\.\w+)*\.(?:each|for)\b")
_PARAMETERS = re.compile(r"@[\w.]*(?:parametrize|expand|Source|Parameters)\b")
_LITERAL = re.compile(
    r""""((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\\n])*)'|`([^`]*)`|((?<![\w.])-?\d[\w.]*|\b(?:[Tt]rue|[Ff]alse|None|null)\b)"""
)
_LONGEST_CLUE = 2000
# A message that shares less with a row may do so by chance, so a short table is then shown whole.
_TELLING = 3
_SHORT_TABLE = 8


@dataclass(frozen=True)
class Row:
    lines: range
    text: str


@dataclass(frozen=True)
class Clues:
    """What is known of the failing case."""

    # Its title or parameters.
    case: str = ""
    # Its place in the table, from 0.
    position: int | None = None
    # What the failure says, less the value seen, which may well be what another row expects.
    message: str = ""


def feeders_of(node: Node) -> Iterator[Node]:
    """What hands cases to the code at `node`: the heads of loops around it, and parametrising marks."""
    for each in ancestors(node):
        if each.type in _LOOPS:
            body = each.child_by_field_name("body")
            yield from (
                part for part in reversed(parts_of(each)) if part != body and "pattern" not in part.type
            )
        elif each.type == "call_expression":
            callee = each.child_by_field_name("function")
            if callee and RUNS_EACH.search(text_of(callee)):
                yield callee
        elif each.type in ("decorated_definition", "method_declaration", "class_declaration"):
            marks = [
                mark
                for part in parts_of(each)
                for mark in (parts_of(part) if part.type == "modifiers" else [part])
            ]
            yield from (mark for mark in marks if _PARAMETERS.match(text_of(mark)))
            if any(re.match(r"@RunWith\(Parameterized", text_of(mark)) for mark in marks):
                members = parts_of(each.child_by_field_name("body") or each)
                yield from (member for member in members if _PARAMETERS.match(text_of(member)))


def names_fed_by(feeder: Node) -> set[str]:
    """JUnit names the method that makes the cases in a string, or not at all if it is the test's namesake."""
    if not text_of(feeder).startswith(("@MethodSource", "@FieldSource")):
        return names_in(feeder)
    method = feeder.parent.parent if feeder.parent else None
    return set(re.findall(r'(\w+)"', text_of(feeder))) or {field_text(method, "name")}


def tables_of(feeders: Sequence[Node], body: Node) -> Iterator[list[Row]]:
    marks = [mark for mark in attributes_of(body) if re.match(r"#\[(test_)?case\b", text_of(mark))]
    if marks:
        yield rows_at(marks[::-1])
    for feeder in feeders:
        sources = (feeder, *_definitions(names_fed_by(feeder), feeder))
        if rows := next(filter(None, map(_rows_in, sources)), None):
            yield rows


def rows_at(nodes: Sequence[Node]) -> list[Row]:
    return [Row(range(node.start_point[0], lines_of(node).stop), text_of(node)) for node in nodes]


def other_rows(rows: Sequence[Row], clues: Clues) -> set[int]:
    """The lines that hold only rows which did not fail."""
    failing = failing_rows(rows, clues)
    return {line for row in rows for line in row.lines} - {line for row in failing for line in row.lines}


def failing_rows(rows: Sequence[Row], clues: Clues) -> Sequence[Row]:
    """Rows that fit the clues equally well all count."""
    position = clues.position
    # pytest numbers an argument that it cannot spell, after the parameter's name.
    numbered = re.search(r"(?:^|-)[a-z_]\w*?(\d{1,5})(?=-|$)", clues.case)
    if position is None and numbered and not any(numbered[0].lstrip("-") in row.text for row in rows):
        position = int(numbered[1])
    if position is not None and 0 <= position < len(rows):
        return [rows[position]]
    case, message = _plain(clues.case), _plain(clues.message)
    fits = [(_shared(row, case), _shared(row, message)) for row in rows]
    best = max(fits)
    if not best[0] and best[1] < _TELLING and rows[-1].lines.stop - rows[0].lines.start <= _SHORT_TABLE:
        return rows
    return [row for row, fit in zip(rows, fits, strict=True) if fit == best]


def _shared(row: Row, clue: str) -> int:
    """How much of the clue the row's literals spell out."""
    covered: set[int] = set()
    for literal in {_plain("".join(groups)) for groups in _LITERAL.findall(row.text)}:
        if literal and literal in clue:
            for found in re.finditer(rf"(?<![^\W_]){re.escape(literal)}(?![^\W_])", clue):
                covered.update(range(*found.span()))
    return len(covered)


def _plain(text: str) -> str:
    """Go writes a subtest's spaces as underscores, and each language escapes in its own way."""
    return re.sub(r"(?:\\[nt]|[\s_])+", " ", text[:_LONGEST_CLUE]).replace("\\", "").strip()


def _definitions(names: set[str], user: Node) -> Iterator[Node]:
    """The nearest first, and those above the user before those below."""
    for statement in statements_around(user):
        found = [each for each in neighbours_of(statement) if defined_by(each) & names]
        yield from sorted(found, key=lambda each: (each.start_byte > user.start_byte, -each.start_byte))


def _rows_in(source: Node) -> list[Row]:
    for node in descendants(source):
        if any(each.type in CLOSURES for each in ancestors(node) if each.start_byte > source.start_byte):
            continue
        if node.type in ("template_string", "string_literal") and len(lines_of(node)) > 2:
            # Jest's first line names the columns.
            lines = list(enumerate(text_of(node).split("\n"), node.start_point[0]))
            cases = lines[1 + (node.type == "template_string") : -1]
            return [Row(range(at, at + 1), text) for at, text in cases if text.strip()]
        if len(items := _items(node)) > 1 and not _names_parameters(node):
            return [row for item in items for row in _spread(item, source) or rows_at([item])]
    return []


def _spread(item: Node, source: Node) -> list[Row]:
    """The rows of another table above, which this one takes in."""
    names = names_in(item) if item.type in ("spread_element", "list_splat") else set()
    others = (
        [each for each in _definitions(names, item) if each.end_byte <= source.start_byte] if names else []
    )
    return _rows_in(others[0]) if others else []


def _items(node: Node) -> list[Node]:
    if node.type == "token_tree" and text_of(node).startswith("["):
        return [part for part in parts_of(node) if part.type != "identifier"]
    if node.type == "argument_list" and _MAKES_A_LIST.match(text_of(node.parent)):
        return parts_of(node)
    return parts_of(node) if node.type in _LISTS else []


def _names_parameters(node: Node) -> bool:
    call = node.parent.parent if node.parent else None
    return field_text(call, "function").endswith("parametrize") and node.prev_named_sibling is None
