"""Reading libtest's `--logfile`, which no test's output can reach. Printed output gives only error texts."""

import re
from collections.abc import Collection

from grading.core.results import Status
from grading.languages.common.cases import both_ends

ERROR_CHARACTERS = 2000
_LONG_VALUE = re.compile(r"^( +(?:left|right): .{240}).{2,}(.{120})$", re.MULTILINE)
_OUTCOMES = {"ok": Status.PASSED, "failed": Status.FAILED, "ignored": Status.SKIPPED}
_RECORD = re.compile(r"^(?=(?:ok|failed|ignored)[ :])", re.MULTILINE)


def listed_tests(log: str) -> list[str]:
    """From `--list`, in the order in which one thread runs them."""
    return re.findall(r"^test (.+)$", log, re.MULTILINE)


def outcomes(log: str, tests: Collection[str]) -> dict[str, Status]:
    """A record is an outcome, at times a message of several lines, and then the name."""
    found = {}
    for record in _RECORD.split(log)[1:]:
        outcome, rest = re.split(r"[ :]", record, maxsplit=1)
        words = rest.removesuffix("\n").rpartition("\n")[2].split(" ")
        endings = (" ".join(words[start:]) for start in range(len(words)))
        if rest.endswith("\n") and (name := next((end for end in endings if end in tests), None)):
            found[name] = _OUTCOMES[outcome]
    return found


def failure_texts(output: str) -> dict[str, str]:
    sections = re.split(r"^---- (.+) stdout ----$", output.rpartition("\nfailures:\n")[0], flags=re.M)
    texts = (_shortened(text.strip()) for text in sections[2::2])
    return dict(zip(sections[1::2], texts, strict=True))


def _shortened(text: str) -> str:
    """The panic's place, and both ends of each value that it compares, are kept however long those are."""
    if len(text) > ERROR_CHARACTERS:
        text = _LONG_VALUE.sub(r"\1…\2", text)
    panic = text.rfind("thread '", 0, text.rfind("panicked at") + 1)
    if 0 <= panic < len(text) - ERROR_CHARACTERS:
        return both_ends(text[panic:], ERROR_CHARACTERS)
    return text[-ERROR_CHARACTERS:]


def compile_error(output: str) -> str:
    """From the first error on, closed by that error's line: a verdict quotes the last line."""
    first = re.search(r"^error\b.*", output, re.MULTILINE)
    if not first:
        return output[-ERROR_CHARACTERS:]
    errors = output[first.start() :].strip()
    if len(errors) > 4 * ERROR_CHARACTERS:
        errors = f"{errors[: 2 * ERROR_CHARACTERS]}\n…\n{errors[-2 * ERROR_CHARACTERS :]}"
    return f"{errors}\n{first[0]}"
