"""What a test's name says: which function it is, and which of its cases."""

import re

_CASE = re.compile(r"[\w)]\[(.+)\]$|\bTest\w*/(?!\S* Test)([^:]+)$|::(case_\d+\w*)$|#(\[\d+\] .*)$")
# Each runner's way to number cases, and the number of the first.
_POSITIONS = (
    (re.compile(r"\)\[(\d+)\]|#\[(\d+)\] |::case_(\d+)\w*$"), 1),
    (re.compile(r"#\w+\[(\d+)[]:]|/#(\d+)$"), 0),
)


def is_titled(test: str) -> bool:
    """Whether titles name it, as in JavaScript, and not a function."""
    return " > " in test and not re.match(r"\S+(::|#)", test)


def short_name(test: str) -> str:
    """Without its file, package or class, and without Go's subtest or any parameters."""
    if is_titled(test):
        return re.sub(r" \[#\d+\]$", "", test.rpartition(" > ")[2])
    plain = re.sub(r"::case_\d+\w*$", "", re.split(r"[\[(]", test)[0].strip())
    return re.split(r"::|#(?!\d)", plain)[-1].partition("/")[0].rpartition(" ")[2]


def case_of(test: str, error: str) -> str:
    """Which input of a table failed: its titles, its parameters, or its subtest."""
    if is_titled(test):
        return test.partition(" > ")[2]
    found, subtest = _CASE.search(test), re.match(r"Subtest: (.+)", error)
    return " ".join(each[each.lastindex or 0] for each in (found, subtest) if each)


def position_of(test: str) -> int | None:
    """The place of its case in the table, from 0, if the name tells."""
    for pattern, first in _POSITIONS:
        if found := pattern.search(test):
            return int(found[found.lastindex or 0][:6]) - first
    return None
