"""What was expected and what was seen, in the words of each assertion library."""

import re
from dataclasses import dataclass

_ASSERTION = r"(?:[\w.]*(?:Assertion\w*|ComparisonFailure)(?: \[\w+\])?: )?"
# Python source up to an operator that is in no string.
_OPERAND = r"""(?>'(?:\\.|[^'\\\n])*+'|"(?:\\.|[^"\\\n])*+"|.)+?"""
# `left` and `right` are for libraries that do not know which value is the expected one.
_COMPARISONS = tuple(
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # JUnit
        r"expected: ?(?:[\w.]+)?<(?P<expected>[\s\S]*)> but was: ?(?:[\w.]+)?<(?P<seen>[\s\S]*)>$",
        # testify, Jest, AssertJ, Hamcrest and Truth
        r"(?i)^ *expected(?: value| length)? *: (?P<expected>.+)\n+ *"
        r"(?:actual|received(?: value| length)?|but was|but) *: (?:was )?(?P<seen>.+)$",
        r"Expecting(?: actual)?:\n +(?P<seen>.+)\nto be equal to:\n +(?P<expected>.+)$",
        # Rust
        r"left == right.*\n +left: `?(?P<left>.*?)(?:`,)?\n +right: `?(?P<right>.*?)(?:`(?:: .*)?)?$",
        # chai, Vitest and Jasmine
        r"(?i)\bexpected (?P<seen>.+) to (?:(?:deeply |strictly )?equal|be(?! an? |\w* (?:above|below|than)))"
        r" (?P<expected>(?:[^a-z\s]|true|false|null|undefined).*?)(?: // Object.is equality|\.)?$",
        # SuperTest
        r'expected "[\w-]+" of (?P<expected>".*"), got (?P<seen>".*")$',
        r"expected (?P<expected>.+) response body, got (?P<seen>.+)$",
        # Node's assert
        r"to be (?:strictly|loosely) (?:deep-)?equal:\n\n(?P<left>.+) !== (?P<right>.+)$",
        r"^\+ actual - expected\n\n\+ (?P<left>.+)\n- (?P<right>.+)(?:\n *\^)?\Z",
        # pytest, then unittest and Node's loose `equal`
        rf"\A{_ASSERTION}assert (?P<left>{_OPERAND}) (?:==|is(?! not)) (?P<right>.+)$",
        r"\AAssertionError(?: \[\w+\])?: (?:\w+ differ: )?"
        r"(?P<left>.+?) (?:!=|==(?= )) (?P<right>.+?)(?: : .*)?$",
    )
)
_GO_CUSTOMS = tuple(
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"(?i)\bgot:? (?P<seen>.+?)[,;]?\s+(?:but )?(?:want(?:ed)?|expected):? (?P<expected>.+)$",
        r"(?i)\b(?:want(?:ed)?|expected):? (?P<expected>.+?)[,;.]?\s+(?:but )?got:? (?P<seen>.+)$",
        r"(?i)\) = (?P<seen>.+?)[,;] (?:want|expected):? (?P<expected>.+)$",
        r"(?is)\b(?:want(?:ed)?|expected): *\n(?P<expected>.+?)\n *got: *\n(?P<seen>.+)\Z",
    )
)
_NOT_RAISED = re.compile(
    r"DID NOT RAISE|\w+ not raised|but nothing was thrown|function did not throw|to throw an error$|"
    r"Missing expected exception|did not panic|An error is expected but got nil|Expected exception: "
)
# A condition with no values to show. The group holds what it should have been, if not true.
_CONDITION = re.compile(
    r"\Aassertion failed: (?!`)|evaluated to a falsy value|"
    r"^expected to be (?:true|(false))$|\A(?:AssertionError: )?(?:assert False|False is not true)$|"
    r"\AShould be (?:true|(false))$",
    re.MULTILINE,
)
_EXCEPTION = re.compile(
    r"(?:[\w$]+\.)*(?P<name>(?!\w*Assertion|UnexpectedError)\w*(?:Error|Exception)|panic)\b"
    r"(?: \[\w+\])?(?::|$)"
)
_EXPECTED_FIRST = re.compile(
    r"""\bassert[\w.]*!?[ (]\s*(?:b?["'](?!.*["']\.\w+\()|[\d\[{-]|vec!|True|False|None|expect|want)"""
)
# JUnit 4 brackets the part in which two strings differ. With other brackets about, it cannot be told.
_MARKED_DIFFERENCE = re.compile(r"\A([^][]*)\[([^][]*)\](?=[^][]*\Z)")
_PREAMBLE = re.compile(r"AssertionError \[ERR_ASSERTION\]: Expected values to be .*")
# A test's own words before the values, such as `Parse("1.x")`, name the case.
_TELLS_THE_INPUT = re.compile(r"""["']|\b\d""")
_LONGEST_MESSAGE = 4000


@dataclass(frozen=True)
class Expectation:
    # Both are None unless the message compares two values.
    expected: str | None = None
    seen: str | None = None
    # The message tells more than those two.
    says_more: bool = True
    # The type of an exception that nobody expected, or "panic".
    exception: str = ""
    nothing_raised: bool = False


def _condition(message: str, assertion: str) -> Expectation:
    # JUnit 4 says nothing at all, so only the statement tells.
    is_bare = re.fullmatch(r"[\w.]*Assertion\w*", message)
    found = re.match(r"[\w.]*assert(?:True|(False))\(", assertion) if is_bare else _CONDITION.search(message)
    if not found:
        return Expectation()
    return Expectation("false", "true") if found.lastindex else Expectation("true", "false")


def outcome_of(message: str, assertion: str) -> Expectation:
    """`assertion` is the test's failing statement, which shows on which side it keeps the expected value."""
    message = message[:_LONGEST_MESSAGE]
    if _NOT_RAISED.search(message):
        return Expectation(nothing_raised=True)
    raised = _EXCEPTION.match(message)
    if raised and not re.match(r"Error: [Ee]xpect", message):
        return Expectation(exception=raised["name"])
    found = next(filter(None, (pattern.search(message) for pattern in _COMPARISONS)), None)
    if not (found or re.match(r"[\w.]*(?i:assert)", message)):
        # A Go test reports many failures, and a later match may straddle two of them.
        customs = filter(None, (pattern.search(message) for pattern in _GO_CUSTOMS))
        found = min(customs, key=lambda match: match.start(), default=None)
    if not found:
        return _condition(message, assertion)
    values = found.groupdict()
    seen, expected = values.get("left", values.get("seen")), values.get("right", values.get("expected"))
    if "left" in values and _EXPECTED_FIRST.search(assertion):
        seen, expected = expected, seen
    if "ComparisonFailure" in message:
        seen, expected = (_MARKED_DIFFERENCE.sub(r"\1\2", value or "") for value in (seen, expected))
    if seen == expected or (seen or "").endswith("' +"):
        # The runner cut both short before they differ, or the value goes on in the next line.
        return Expectation()
    rest = _PREAMBLE.sub("", message[: found.start()] + message[found.end() :])
    names_the_case = _TELLS_THE_INPUT.search(message[: found.start()]) or "failed: " in found[0]
    return Expectation(expected, seen, says_more=len(rest) > 60 or bool(names_the_case))
