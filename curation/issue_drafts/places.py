"""Where in the test files a test stands, and where it failed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from tree_sitter import Node

from curation.issue_drafts.names import is_titled, short_name
from curation.issue_drafts.outline import (
    GROUP_CALL,
    TEST_CALL,
    Outline,
    ancestors,
    attributes_of,
    descendants,
    function_name,
    is_statement,
    outline_of,
    statements_around,
)
from grading.core.task import SourceFile
from grading.languages.common.parser import text_of

_FRAME = re.compile(r'(?<![\w./@+-])([\w./@+-]++)(?::\[?|", line )(\d{1,7})')
# Go gives the line of what a test logs, just as of a failure.
_LOGS = re.compile(r"\w+\.Logf?\(")
_TEST_FUNCTION = re.compile(r"func Test[A-Z_]|@\w*Test\b|public void test")
_PLACEHOLDER = re.compile(r"\$\{[^}]*\}|\$[\w.]+|%[a-z#]|\\.")


@dataclass(frozen=True)
class Place:
    outline: Outline
    # A test or a helper.
    body: Node
    # The statement in it that failed, if the error tells.
    failing: Node | None = None


def places_of(test: str, error: str, files: Sequence[SourceFile]) -> tuple[Place | None, Place | None]:
    """The test, and the helper in which it failed."""
    name, frames = short_name(test), list(_frames(error, files))
    if is_titled(test):
        own = [place for place in frames if TEST_CALL.match(text_of(place.body))]
    else:
        own = [place for place in frames if function_name(place.body) == name]
        # What does not compile fails every test, so the error may lie in another.
        own = own or [place for place in frames if _is_a_test(place.body)]
    found = own[0] if own else _by_name(test, files)
    helpers = [place for place in frames if place not in own and not _is_a_test(place.body)]
    if not found:
        return next(iter(frames), None), None
    # Python lists the innermost frame last.
    innermost_first = helpers[::-1] if found.outline.language == "py" else helpers
    return found, next((place for place in innermost_first if place.failing), None)


def _frames(error: str, files: Sequence[SourceFile]) -> Iterator[Place]:
    """Runners give a file's name, its path, or its path in the sandbox."""
    for written, line in dict.fromkeys(_FRAME.findall(error)):
        for file in files:
            is_meant = f"/{written}".endswith(f"/{file.path}") or f"/{file.path}".endswith(f"/{written}")
            outline = outline_of(file) if is_meant else None
            if outline and (failing := outline.statement_at(int(line) - 1)):
                body = _body_around(failing, outline)
                if not _LOGS.match(text_of(failing)):
                    yield Place(outline, body, None if failing == body else failing)


def _body_around(statement: Node, outline: Outline) -> Node:
    around = [each for each in statements_around(statement) if outline.is_test_code(each.start_point[0])]
    calls = [each for each in around if TEST_CALL.match(text_of(each))]
    functions = [each for each in around if function_name(each)]
    # Go's subtests share the variables of their function.
    if functions and (not calls or outline.language == "go"):
        return functions[-1]
    if calls:
        return calls[0]
    body = statement
    for each in around[1:]:
        if GROUP_CALL.match(text_of(each)) or each.type == "mod_item":
            break
        body = each
    return body


def _is_a_test(body: Node) -> bool:
    is_marked = any(text_of(attribute).endswith("test]") for attribute in attributes_of(body))
    return is_marked or bool(_TEST_FUNCTION.match(text_of(body)) or TEST_CALL.match(text_of(body)))


def _by_name(test: str, files: Sequence[SourceFile]) -> Place | None:
    name = short_name(test)
    for file in sorted(
        files, key=lambda file: (file.path not in test, PurePosixPath(file.path).stem not in test)
    ):
        may_hold_it = file.path in test or (name and name in file.content)
        if may_hold_it and (outline := outline_of(file)):
            found = _titled(test, outline) if is_titled(test) else _named(test, outline)
            if found:
                return Place(outline, found)
    return None


def _named(test: str, outline: Outline) -> Node | None:
    """The function, or else the macro that makes it. Classes and modules tell namesakes apart."""
    name, words = short_name(test), set(re.findall(r"\w+", test))
    found = []
    for line, text in enumerate(outline.lines):
        if name in re.findall(r"\w+", text or "") and (statement := outline.statement_at(line)):
            is_macro = statement.type.startswith("macro_") or re.match(r"\w+!", text_of(statement))
            if function_name(statement) == name or (
                is_macro and _body_around(statement, outline) == statement
            ):
                owners = {text_of(each.child_by_field_name("name")) for each in ancestors(statement)}
                found.append((len(owners & words), statement))
    return max(found, key=lambda each: each[0])[1] if found else None


def _titled(test: str, outline: Outline) -> Node | None:
    """The call whose title, and whose groups' titles, spell out most of the name."""
    titles = [*test.split(" > ")[1:-1], short_name(test)]
    best, most = None, 0
    for node in filter(is_statement, descendants(outline.root)):
        if TEST_CALL.match(text_of(node)) and outline.is_test_code(node.start_point[0]):
            groups = (each for each in statements_around(node) if GROUP_CALL.match(text_of(each)))
            fits = [_fit(node, titles[-1:]), *(_fit(group, titles[:-1]) for group in groups)]
            if min(fits) >= 0 and sum(fits) > most:
                best, most = node, sum(fits)
    return best


def _fit(statement: Node, titles: Sequence[str]) -> int:
    """How many letters of a title the call spells out; -1 if it can have none of them."""
    call = next((each for each in descendants(statement) if each.type == "call_expression"), statement)
    arguments = call.child_by_field_name("arguments")
    title = arguments.named_child(0) if arguments and arguments.named_child_count else None
    if not title or title.type not in ("string", "template_string"):
        return 0
    pieces = _PLACEHOLDER.split(text_of(title)[1:-1])
    if len(pieces) == 1:
        return len(pieces[0]) if pieces[0] in titles else -1
    return sum(map(len, pieces)) if any(all(piece in each for piece in pieces) for each in titles) else -1
