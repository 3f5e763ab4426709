"""A test file as statements. The six grammars are alike enough here to be read by one set of rules."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from pathlib import PurePosixPath
from textwrap import dedent

from tree_sitter import Node

from grading.core.task import SourceFile
from grading.languages.common.parser import encoded, field_text, parse, text_of
from grading.languages.file_roles import inline_tests_of, is_test_path
from grading.languages.syntax import UnitKind, comments_of, syntax_of, unit_at, units_of

_BLOCKS = {
    *("module", "program", "source_file", "class_body", "declaration_list"),
    *("block", "statement_block", "statement_list", "constructor_body", "expression_case", "default_case"),
}
FUNCTIONS = {"function_definition", "function_declaration", "method_declaration", "function_item"}
CLOSURES = {
    "arrow_function",
    "function_expression",
    "func_literal",
    "lambda_expression",
    "closure_expression",
}
_NAMES = {
    "identifier",
    "type_identifier",
    "shorthand_property_identifier",
    "shorthand_property_identifier_pattern",
}
_HOLDS_DEFINITIONS = re.compile(
    r"decorated_definition|(expression|export)_statement|var_spec_list|"
    r"(lexical|variable|local_variable|var|const|type|field)_declaration"
)
_ASSIGNS = re.compile(r"assignment(_statement|_expression)?|(short_var|let)_declaration")
# A call that declares a test, or a group of them.
TEST_CALL = re.compile(r"(?:await )?(?:it|test|specify|It|\w+\.(?:test|Run))(?:\.\w+)*\s*[(`<]")
GROUP_CALL = re.compile(r"(?:describe|context|suite|Describe|Context|When)(?:\.\w+)*\s*[(`<]")


class Outline:
    """Lines are counted from 0."""

    def __init__(self, file: SourceFile, root: Node) -> None:
        self.path, self.text, self.root = file.path, file.content, root
        self.language = PurePosixPath(file.path).suffix[1:]

    @cached_property
    def lines(self) -> list[str | None]:
        """Without comments, which may explain the fix. None stands for a line that held nothing else."""
        pieces, done = [], 0
        for comment in comments_of(self.path, self.text):
            pieces += [self.text[done : comment.start], "\n" * comment.text.count("\n")]
            done = comment.end
        pairs = zip(self.text.split("\n"), "".join([*pieces, self.text[done:]]).split("\n"), strict=True)
        return [None if old.strip() and not new.strip() else new.rstrip() for old, new in pairs]

    def is_test_code(self, line: int) -> bool:
        """Tests may lie beside the code, which must never be quoted."""
        if is_test_path(self.path) or not inline_tests_of(self.path):
            return True
        unit = unit_at(_units(self.path, self.text), line + 1)
        return unit.kind is not UnitKind.IMPORT and any(each.test for each in (unit, *unit.ancestors()))

    def statement_at(self, line: int) -> Node | None:
        text = self.lines[line] if 0 <= line < len(self.lines) else None
        if not text or not self.is_test_code(line):
            return None
        column = len(text) - len(text.lstrip())
        leaf = self.root.descendant_for_point_range((line, column), (line, column + 1))
        return next(statements_around(leaf), None) if leaf else None

    def quote(self, lines: Iterable[int]) -> str:
        """Dots stand for what is left out of a block."""
        shown: list[str] = []
        numbers = sorted(set(lines))
        for previous, number in zip([*numbers[:1], *numbers], numbers, strict=False):
            gap = self.lines[previous + 1 : number]
            skipped = next(filter(None, gap), "")
            if margin := skipped[: len(skipped) - len(skipped.lstrip())]:
                shown.append(f"{margin}...")
            elif skipped or "" in gap:
                shown.append("")
            if (text := self.lines[number]) is not None:
                shown.append(text)
        text = re.sub(r"(?m)^([ \t]+\.\.\.)(?:\n+\1$)+", r"\1", "\n".join(shown))
        return re.sub(r"\n{3,}", "\n\n", dedent(text)).strip("\n")

    def size(self, lines: Iterable[int]) -> int:
        return sum(bool(self.lines[number]) for number in lines)


_units = lru_cache(maxsize=16)(units_of)


@lru_cache(maxsize=16)
def outline_of(file: SourceFile) -> Outline | None:
    syntax = syntax_of(file.path)
    if not syntax or not file.content.strip():
        return None
    return Outline(file, parse(syntax.grammar(file.path, file.content), encoded(file.content)))


def lines_of(node: Node) -> range:
    """With the attributes above it, which Rust's grammar keeps apart."""
    first = [node, *attributes_of(node)][-1]
    return range(first.start_point[0], node.end_point[0] + 1)


def attributes_of(node: Node) -> Iterator[Node]:
    """The nearest comes first."""
    above = node.prev_named_sibling
    while above and (above.type == "attribute_item" or above.is_extra):
        if not above.is_extra:
            yield above
        above = above.prev_named_sibling


def ancestors(node: Node) -> Iterator[Node]:
    """From the node itself outwards."""
    each: Node | None = node
    while each:
        yield each
        each = each.parent


def descendants(node: Node) -> Iterator[Node]:
    """The node itself and all below it, in source order."""
    waiting = [node]
    while waiting:
        yield (each := waiting.pop())
        waiting += reversed(each.named_children)


def parts_of(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]


def is_statement(node: Node) -> bool:
    in_block = node.parent is not None and node.parent.type in _BLOCKS
    return in_block and node.is_named and node.type not in ("statement_list", "attribute_item")


def statements_around(node: Node) -> Iterator[Node]:
    return filter(is_statement, ancestors(node))


def neighbours_of(statement: Node) -> list[Node]:
    """The other statements of its block."""
    others = parts_of(statement.parent) if statement.parent else []
    return [each for each in others if each != statement and each.type != "attribute_item"]


def function_name(statement: Node) -> str:
    node = statement.child_by_field_name("definition") or statement
    return field_text(node, "name") if node.type in FUNCTIONS else ""


def holds_tests(statement: Node) -> bool:
    """Whether it declares tests by calls, itself or in a loop."""
    return any(
        (TEST_CALL.match(text := text_of(node)) or GROUP_CALL.match(text))
        and any(each.type in CLOSURES for each in descendants(node))
        for node in descendants(statement)
        if node.type == "call_expression"
    )


def names_in(node: Node) -> set[str]:
    names = (each for each in descendants(node) if each.type in _NAMES and not _is_member(each))
    return set(map(text_of, names)) - {"_"}


def _is_member(name: Node) -> bool:
    """Of anything but the test's own class."""
    dot = name.prev_sibling
    return dot is not None and dot.type == "." and text_of(dot.prev_sibling) not in ("self", "cls", "this")


def defined_by(statement: Node) -> set[str]:
    """The names that it declares or assigns. An import defines none, as it shows nothing of a case."""
    if _HOLDS_DEFINITIONS.fullmatch(statement.type):
        return {name for part in parts_of(statement) for name in defined_by(part)}
    if _ASSIGNS.fullmatch(statement.type):
        target = statement.child_by_field_name("left") or statement.child_by_field_name("pattern")
        return names_in(target) if target and not re.search(r"[.\[]", text_of(target)) else set()
    is_definition = re.search(r"_(definition|declaration|declarator|item|spec)$", statement.type)
    if not is_definition or re.match(r"require\(", field_text(statement, "value")):
        return set()
    return {name for node in statement.children_by_field_name("name") for name in names_in(node)}
