"""Telling that the tests which would lose a row fail only for want of the internet or Docker."""

import re
from collections.abc import Sequence
from itertools import chain

from grading.core.errors import Reason
from grading.core.results import Loss, Run
from grading.languages.common.causes import NO_NETWORK, Lack, lack_in, telling_line, without_cache
from grading.languages.common.service_signs import NO_HTTPS
from grading.verification.contract.evidence import RunEvidence
from grading.verification.contract.statuses import Course

# Stricter than `Lack.HOST`, since a test's failure may only mention an error's name.
_OFFLINE = re.compile(
    "|".join(
        (
            NO_NETWORK,
            # The C library's rarer words.
            r"nodename nor servname provided|no address associated with hostname|name does not resolve",
            r"no route to host",
            # Python, JavaScript and Chromium.
            r"\bgaierror\b:|NameResolutionError\b[(:]",
            r"(?:getaddrinfo|query\w+) (?:ENOTFOUND|EAI_AGAIN|ECONNREFUSED)",
            r"(?:connect|send) E(?:NET|HOST)UNREACH",
            r"net::ERR_(?:NAME_NOT_RESOLVED|INTERNET_DISCONNECTED|ADDRESS_UNREACHABLE)",
            # Go, Java and Rust.
            r"\blookup \S+(?: on \S+)?: (?:no such host|server misbehaving|(?:dial|read|write) (?:udp|tcp))",
            r"\b(?:UnknownHost|UnresolvedAddress|NoRouteToHost)Exception(?::|$)",
            r"kind: (?:Network|Host)Unreachable",
        )
    ),
    re.IGNORECASE,
)
_LOOPBACK = re.compile(r"\blocalhost\b|\b127(?:\.\d+){3}\b|\b0\.0\.0\.0\b|(?<![\w:])::1\b|\b(?:0:){7}1\b")
# Go names the name server that it asked, which is on loopback when none is set. Node names our end.
_OTHER_ADDRESS = re.compile(r"\S*:53\b| - Local \(.*")
# A test about such errors quotes them when it fails.
_COMPARISON = re.compile(r"^(?:E\s+)?\s*(?:(?:AssertionError: )?assert |[-+?] |(?:Expected|right)\b[\w ]*:)")
# Where a pytest failure has these, its other lines are the test's source.
_PYTEST_ERROR = re.compile(r"^E .*", re.MULTILINE)
_SUBTEST = ("/", " > ")


def offline_error(error: str) -> str:
    """The line that tells of a failed name lookup or an unreachable network, if any."""
    if error.endswith(NO_HTTPS):
        return NO_HTTPS
    lines = _PYTEST_ERROR.findall(error) or error.splitlines()
    told = [line for line in lines if _OFFLINE.search(line) and not _COMPARISON.match(line)]
    if not told or any(_LOOPBACK.search(_OTHER_ADDRESS.sub("", line)) for line in told):
        return ""
    # One with the address says what was wanted.
    return min(told, key=lambda line: ("://" not in line, len(line))).removeprefix("E ").strip()


def needs_network(evidence: RunEvidence, loss: Loss, blamed: Sequence[str]) -> Loss | None:
    """In place of `loss`. `blamed` are the listed tests that do not pass with the fix, though they must."""
    run = evidence.runs[-1]
    if loss.reason in (Reason.FIX_FAILS, Reason.FIX_BREAKS_TESTS):
        # One that fails for another cause would lose the row on any machine.
        if any(run.errors.get(name) and not _cause(run, name) for name in blamed):
            return None
        deciding = blamed
    elif loss.reason in (Reason.NO_FAIL_TO_PASS, Reason.NO_RESULTS):
        deciding = evidence.that(Course.NEVER_PASSES, Course.SKIPPED, among=evidence.hoped_for)
    else:
        return None
    for name in deciding:
        if cause := _cause(run, name):
            return _blocked(name, cause, test=name)
    # A file that fetches as it loads reports no test.
    if not run.unbuilt and (loss.reason is Reason.NO_RESULTS or any(n not in run.statuses for n in deciding)):
        for path, error in run.broken.items():
            if cause := _want(error):
                return _blocked(path, cause)
    return None


def _cause(run: Run, name: str) -> str:
    """A test fails for its subtest's error, and a subtest is never reached for its test's."""
    own = run.errors.get(name, "")
    related = (
        error
        for other, error in run.errors.items()
        if _is_inside(other, name) or (name not in run.statuses and _is_inside(name, other))
    )
    return next(filter(None, map(_want, chain([own], related))), "")


def _want(error: str) -> str:
    return offline_error(error) or (telling_line(error) if lack_in(error) is Lack.DOCKER else "")


def _is_inside(inner: str, outer: str) -> bool:
    return inner.startswith(outer) and inner.startswith(_SUBTEST, len(outer))


def _blocked(what: str, cause: str, test: str = "") -> Loss:
    cause = without_cache(cause)
    if lack_in(cause) is Lack.DOCKER:
        sentence = (
            f"{what} needs Docker, and tests run without it; import the row again with a test that does not, "
            f"or name its service in the recipe. The error was: {cause[:200]}"
        )
        return Loss(False, Reason.NO_RESULTS, sentence, test)
    sentence = (
        f"{what} needs the internet, and tests run without it; import the row again with a test that works "
        f"offline, or have its recipe fetch what the test reads. The error was: {cause[:200]}"
    )
    return Loss(False, Reason.NEEDS_NETWORK, sentence, test)
