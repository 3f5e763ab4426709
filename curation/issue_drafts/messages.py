"""What an error says, less its stack frames and the source that they quote."""

import re
from textwrap import dedent

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_PYTEST = re.compile(r"(?:^E(?: .*)?(?:\n|\Z))+", re.MULTILINE)
_PYTEST_FRAME = re.compile(r"^\S+\.py:\d+: ?(?:in \S+|(\w*))$", re.MULTILINE)
_PYTHON_FRAME = re.compile(r'^( *)File ".*", line \d+.*\n?(?:\1 +.*\n?)*', re.MULTILINE)
_RUST = re.compile(
    r"panicked at (?:'(?P<old>.*?)', \S+:\d+:\d+$|"
    r"\S+:\d+:\d+:\n(?P<new>.*?)(?=^note: |^stack back|^thread '|\Z))",
    re.MULTILINE | re.DOTALL,
)
_GO_PANIC = re.compile(r"^(?:panic|fatal error): .*?(?= \[recovered|$)", re.MULTILINE)
_TESTIFY = re.compile(r"^\s*Error:[ \t]+(.*?)(?=^\s*(?:Test|Error Trace):|\Z)", re.MULTILINE | re.DOTALL)
_GO_REPORT = re.compile(r"^( +|\t+)\S+\.go:\d+: ?(.*(?:\n\1[ \t].*)*)", re.MULTILINE)
_FIRST_FRAME = re.compile(
    r"^\s+at \S.*[\d)>]$|^\S*@\S+:\d+|^ \u276f |^goroutine \d+|"
    r"^\[ERROR\] Failed to execute goal .*Compilation",
    re.MULTILINE,
)
# Quoted source, and what Go's runner says of every test.
_CHATTER = re.compile(
    r"^(?:\s*>?\s*\d* \|(?: .*)?|\s*(?:-->|:::) .*|\s*(?:--- FAIL|=== ).*|(?:Test|Example|Fuzz)\S*:)$\n?",
    re.MULTILINE,
)


def message_of(error: str) -> str:
    error = re.sub(r"\ASubtest: .*\n", "", _COLOUR.sub("", error).replace("\r\n", "\n"))
    readers = (_exception_group, _pytest, _traceback, _rust, _go)
    found = next((message for reader in readers if (message := reader(error)) is not None), None)
    if found is None:
        found = _CHATTER.sub("", _FIRST_FRAME.split(error, maxsplit=1)[0])
    return dedent(found).strip()


def is_from_a_compiler(error: str) -> bool:
    return bool(
        re.search(r"(?m)\A# \S+ \[\S+\]$|^error\[E\d+\]|^\[ERROR\] COMPILATION|\.java:\d+: error:", error)
    )


def arguments_of(error: str) -> str:
    """The values of a test's parameters, which pytest lists above its source."""
    found = re.match(r"(?:\w+ = .*\n)+\n", error)
    return found[0] if found else ""


def _exception_group(error: str) -> str | None:
    members = re.split(r"(?m)^ +\+(?:-\+)?-{8,}(?: \d+ -{8,})?$", error)
    return _traceback(re.sub(r"(?m)^ +\| ?", "", members[1])) if members[1:] else None


def _pytest(error: str) -> str | None:
    if blocks := _PYTEST.findall(error):
        lines = dedent(re.sub(r"(?m)^E", "", blocks[-1]))
        return re.sub(
            r"(?m)^ *(Use -v+ to get|\.\.\.Full output trunc).*\n?", "", _PYTHON_FRAME.sub("", lines)
        )
    # All else is source.
    frames = _PYTEST_FRAME.findall(error)
    return frames[-1] if frames else None


def _traceback(error: str) -> str | None:
    frames = list(_PYTHON_FRAME.finditer(error))
    return error[frames[-1].end() :] if frames else None


def _rust(error: str) -> str | None:
    found = _RUST.search(error)
    return found["old"] or found["new"] or "" if found else None


def _go(error: str) -> str | None:
    if "Error Trace:" in error and (found := _TESTIFY.search(error)):
        return re.sub(r"(?m)^[ \t]*\t", "", found[1])
    if found := _GO_PANIC.search(error):
        return found[0]
    reports = (report.partition("\n") for _, report in _GO_REPORT.findall(error))
    return "\n".join(f"{first}\n{dedent(rest)}".strip() for first, _, rest in reports) or None
