"""Which changes are likeliest to mend a bug, by signs that cost no request and no test run."""

import re
from collections.abc import Iterable

from curation.discovery.mining import fixes, messages
from grading.languages.file_roles import is_test_path
from grading.workspace.git.store import Store

# Lines of code that a fix adds and removes.
SMALL, LARGE = 30, 150
# The most that `by_words` and `by_size` give together.
BEST = 7

_SYMPTOM = re.compile(
    r"\b(incorrect(ly)?|wrong(ly)?|broken?|fail(s|ed|ing|ure)|hangs?|leaks?|races?|deadlocks?|overflows?"
    r"|infinite|unexpected(ly)?|false[ -](positive|negative)s?|NPE|regression|crash(es)?|panics?"
    r"|prevent|avoid|correct(ly)?|properly|do(es)?(n't| not))\b|(?-i:[a-z](Error|Exception)\b)",
    re.IGNORECASE,
)
_CLOSES = re.compile(r"\b(fix(e[sd])?|close[sd]?|resolve[sd]?):? +(\S*#|gh-|\S+/issues/)\d+", re.IGNORECASE)
_OTHER_WORK = re.compile(
    r"(\[[^\]]*\] *|[\w./-]+: +)?"
    r"(feat(ure)?|refactor\w*|chore|docs?|perf|style|tests?|build|ci|deps|add(s|ed)?"
    r"|implement\w*|introduce\w*|support|deprecate\w*|rename\w*|bump|upgrade|release|clean ?up|simplify"
    r"|optimi[sz]e|drop|migrate|expose)\b",
    re.IGNORECASE,
)
_HOUSEKEEPING = re.compile(
    r"\b(typos?|spelling|lint(er|ing)?|clippy|(java|rust)?docs?|docstrings?|documentation|flaky|ci"
    r"|warnings|(compiler|build) warning|fix(e[sd])? (the )?(tests?|build))\b",
    re.IGNORECASE,
)
_FIX_TYPE = re.compile(r"(bug)?fix(\([^)]*\))?!?:", re.IGNORECASE)
_OTHER_LABEL = re.compile(r"feature|enhancement|documentation|refactor|dependenc", re.IGNORECASE)


def by_words(title: str, text: str, labels: Iterable[str] = ()) -> int:
    """`text` is the whole message or description."""
    # "Fixes #1" is written of features too, so it does not count as saying "fix".
    title, tags = _CLOSES.sub("", title).lstrip(" :,.-"), " ".join(labels)
    is_other = _OTHER_WORK.match(title) and not _FIX_TYPE.match(title)
    if is_other or _HOUSEKEEPING.search(title) or _OTHER_LABEL.search(tags):
        kind = -3
    else:
        kind = 3 if messages.says_fix(f"{title} {tags}") else 2 if _SYMPTOM.search(title) else 0
    return kind + bool(_SYMPTOM.search(text)) + bool(_CLOSES.search(text))


def by_size(store: Store, base: str, fixed: str) -> int:
    """A fix is mostly a small edit with a new test. A partial clone may be unable to tell."""
    listing = store.ask("diff-tree", "-r", "-z", "--numstat", "--no-renames", base, fixed, "--") or ""
    code = tests = 0
    for added, removed, path in re.findall(r"(\d+)\t(\d+)\t([^\0]+)\0", listing):
        if is_test_path(path):
            tests += int(added) - int(removed)
        elif fixes.is_code(path):
            code += int(added) + int(removed)
    return (tests > 0) + (1 if code <= SMALL else 0 if code <= LARGE else -2)
