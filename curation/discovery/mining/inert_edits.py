"""Whether an edit leaves a program as it was: it changes only comments, docstrings or white space."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from tree_sitter import Node

from grading.languages.common.parser import captured, encoded, parse, text_of
from grading.languages.suffixes import profile_of
from grading.languages.syntax import syntax_of

# White space counts inside these, and a grammar need not make nodes of all their text.
_VERBATIM = re.compile(r"string|text|char|regex")
# A depth, a node's type and its own text.
_Token = tuple[int, str, bytes]


def is_inert(path: str, before: str, after: str) -> bool:
    """False if in doubt, as for a file that no grammar reads."""
    pairs = zip_longest(_tokens(path, before), _tokens(path, after))
    return all(old is not None and old == new for old, new in pairs)


def _tokens(path: str, text: str) -> Iterator[_Token | None]:
    """None stands for what cannot be read. The depths show a change of indentation that matters."""
    syntax, profile = syntax_of(path), profile_of(path)
    if not (syntax and profile):
        yield None
        return
    grammar, source = syntax.grammar(path, text), encoded(text)
    root = parse(grammar, source)
    comments = set(captured(grammar, syntax.COMMENTS, root).get("comment", ()))
    all_count = profile.compiles_comments.search(text)
    stack = [(0, node) for node in reversed(root.children)]
    while stack:
        depth, node = stack.pop()
        if node in comments or _is_docstring(node, comments):
            if all_count or profile.directive.search(text_of(node)):
                yield depth, node.type, source[node.start_byte : node.end_byte]
        elif node.is_error or not node.child_count or _VERBATIM.search(node.type):
            yield depth, node.type, source[node.start_byte : node.end_byte]
        else:
            yield depth, node.type, b""
            stack += [(depth + 1, child) for child in reversed(node.children)]


def _is_docstring(node: Node, comments: set[Node]) -> bool:
    return node.type == "expression_statement" and node.child_count == 1 and node.children[0] in comments
