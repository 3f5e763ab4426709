"""A file whose functions each leave a mark when they are entered, under any runner and in any process."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from string import Template

from tree_sitter import Node

from grading.languages.common.parser import encoded, parse, text_of
from grading.languages.suffixes import profile_of
from grading.languages.syntax import syntax_of
from grading.mutation.operators.bug import Bug
from grading.patches.encoding import decode, encode

_FIRST_BYTES = re.compile(rb"(\xef\xbb\xbf)?(#!.*\n)?")
# Where text goes into a file, and the text.
_Insertion = tuple[int, str]


class ProbedFile:
    """A function is known by the byte at which it starts."""

    def __init__(self, path: str, text: str, bugs: Iterable[Bug]) -> None:
        """Only the functions that hold these bugs get probes."""
        syntax, profile = syntax_of(path), profile_of(path)
        assert syntax
        assert profile
        self.path, self._data, self._profile, self._probe = path, encode(text), profile, profile.probe
        self._root = parse(syntax.grammar(path, text), encoded(text))
        self._homes = {bug: self._innermost(bug) for bug in bugs}
        self._functions = {node.start_byte: node for node in self._homes.values()}

    @property
    def functions(self) -> frozenset[int]:
        return frozenset(self._functions)

    def function_of(self, bug: Bug) -> int:
        return self._homes[bug].start_byte

    def text(self, folder: Path) -> str:
        """With probes that each make an empty file in the folder."""
        values: dict[str, object] = {
            "folder": json.dumps(f"{folder}/", ensure_ascii=False),
            "count": len(self._functions),
        }
        insertions = list(self._surroundings(Template(self._probe.helper).substitute(values)))
        for index, node in enumerate(self._functions.values()):
            if self._takes_probe(node):
                call = Template(self._probe.call).substitute(values, index=index)
                insertions += self._at_entry(node, call)
        data = bytearray(self._data)
        for at, text in sorted(insertions, reverse=True):
            data[at:at] = encode(text)
        return decode(bytes(data))

    def entered(self, folder: Path) -> frozenset[int]:
        """A function that can take no probe is given the benefit of the doubt."""
        marks = {mark.name for mark in folder.iterdir()}
        return frozenset(
            start
            for index, (start, node) in enumerate(self._functions.items())
            if str(index) in marks or not self._takes_probe(node)
        )

    def _innermost(self, bug: Bug) -> Node:
        # A dropped statement takes white space along, which may lie outside a body that has no braces.
        start = bug.edit.end - len(self._data[bug.edit.start : bug.edit.end].lstrip())
        node = self._root.descendant_for_byte_range(start, start + 1)
        while node and not self._has_in_body(node, start):
            node = node.parent
        return node or self._root

    def _has_in_body(self, node: Node, byte: int) -> bool:
        body = node.child_by_field_name("body") if node.type in self._profile.nodes.functions else None
        return body is not None and body.start_byte <= byte

    def _takes_probe(self, node: Node) -> bool:
        body = node.child_by_field_name("body")
        head = self._data[node.start_byte : body.start_byte] if body else b""
        return body is not None and not self._probe.unfit.match(decode(head))

    def _surroundings(self, helper: str) -> Iterator[_Insertion]:
        yield len(self._data), f"\n{helper}\n"
        if clause := next((n for n in self._root.children if n.type == self._probe.header_after), None):
            yield clause.end_byte, self._probe.header
        elif start := _FIRST_BYTES.match(self._data):
            yield start.end(), self._probe.header

    def _at_entry(self, function: Node, call: str) -> list[_Insertion]:
        body = function.child_by_field_name("body")
        assert body
        if body.type not in self._profile.nodes.blocks:
            return [(body.start_byte, f"({call}, "), (body.end_byte, ")")]
        statements = [node for node in body.named_children if not node.is_extra]
        while statements[1:] and self._probe.prologue.match(text_of(statements[0])):
            del statements[0]
        at = statements[0].start_byte
        margin = self._data[self._data.rfind(b"\n", 0, at) + 1 : at]
        if self._profile.indentation_matters and not margin.strip():
            return [(at, f"{call}\n{decode(margin)}")]
        return [(at, f"{call}; ")]
