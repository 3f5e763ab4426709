"""Mentions of the functions, types and constants that the fix edits."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from curation.screening.dialects import CONSTRUCTORS
from curation.screening.english import is_common_word, is_compound
from curation.screening.findings import Evidence, Verdict
from curation.screening.fix import FixedFile, Rule
from curation.screening.functions import EditedFunction
from curation.screening.issue import Issue, TextKind
from curation.screening.pointers import is_same_file
from curation.screening.tokens import Span
from grading.languages.suffixes import SOURCE_SUFFIX

PRIVATE = Rule("private_function", Verdict.LEAK, "names a private function that the fix edits")
IN_TRACE = Rule("stack_trace", Verdict.SUSPECT, "a stack trace shows a function that the fix edits")
IN_PROSE = Rule("named_function", Verdict.SUSPECT, "names a function that the fix edits")
DEFINED = Rule("shown_function", Verdict.SUSPECT, "shows the definition of a function that the fix edits")
CALLED = Rule("reproduction", Verdict.CLEAN, "the reproduction uses a function that the fix edits")
DECLARED = Rule("named_symbol", Verdict.SUSPECT, "names a type or constant whose declaration the fix changes")

_REACH = 80
_PATH_BEFORE = re.compile(r"(?:://|[/\\][\w.-]++[/\\])\S*+$")
_PATH_AFTER = re.compile(rf"(?:[/\\][\w.-]++)*?(?:[/\\][\w-]++)?(?:{SOURCE_SUFFIX}|\.pyc)\b")
_OWNER = re.compile(r"\b(\w++)(?:<.*>|[)>])?(?:\.|::|#)$")
_CALLED_A_FUNCTION_BEFORE = re.compile(r"\b(?:function|method) $")
_CALLED_A_FUNCTION_AFTER = re.compile(r"\(|['\"*]{0,2} (?:function|method)\b")


def named_functions(issue: Issue, file: FixedFile) -> Iterator[Evidence]:
    for function in file.functions:
        spans = issue.mentions(function.name)
        mentions = [(rule, span) for span in spans if (rule := _judge(issue, file, function, span))]
        telling = [(rule, span) for rule, span in mentions if rule is not CALLED]
        telling += [(IN_PROSE, span) for span in _capitalised(issue, file, function.name)]
        symbol = ".".join(filter(None, (function.owner, function.name)))
        for rule, span in telling or mentions[:1]:
            yield file.evidence(rule, issue, span, function.line, symbol)


def named_declarations(issue: Issue, file: FixedFile) -> Iterator[Evidence]:
    for name, line in file.declarations.items():
        for start, end in issue.mentions(name):
            is_marked = not is_common_word(name) or issue.is_inline_code(start)
            in_path = _is_file_name(name, issue.text[end : end + _REACH], file)
            if is_marked and not in_path and issue.kind_at(start) is TextKind.PROSE:
                yield file.evidence(DECLARED, issue, (start, end), line, name)


def _capitalised(issue: Issue, file: FixedFile, name: str) -> list[Span]:
    """Sentences that start with the name. One that has its capital anywhere else is another thing's."""
    if not name[:1].islower() or is_common_word(name) or name == PurePosixPath(file.buggy_path).stem:
        return []
    spans = issue.mentions(name[0].upper() + name[1:])
    opening = (issue.kind_at(at) is TextKind.PROSE and issue.sentence_at(at)[0] == at for at, _ in spans)
    return spans if all(opening) else []


def _judge(issue: Issue, file: FixedFile, function: EditedFunction, span: Span) -> Rule | None:
    start, end = span
    before, after = issue.text[max(0, start - _REACH) : start], issue.text[end : end + _REACH]
    line, kind = issue.line_at(start), issue.kind_at(start)
    if _is_file_name(function.name, after, file) or (
        _PATH_BEFORE.search(before) and (kind is not TextKind.TRACE or after.startswith(("/", "\\")))
    ):
        return None
    if line.frame_path:
        in_bundle = file.dialect.bundled and is_compound(function.name)
        if not in_bundle and not is_same_file(line.frame_path, file.buggy_path):
            return None
        return PRIVATE if function.private else IN_TRACE
    if not _means_the_function(function, file, before, after, issue.is_inline_code(start)):
        return None
    if kind is TextKind.CODE:
        return _judge_code(line.text, file, function)
    # A private `merge` often does the work of a public one, which is what the author has in mind.
    if function.private and (not is_common_word(function.name) or _owner_in(before) == function.owner != ""):
        return PRIVATE
    return IN_TRACE if kind is TextKind.TRACE else IN_PROSE


def _judge_code(code: str, file: FixedFile, function: EditedFunction) -> Rule:
    # Reproductions have their own `run` and `__init__`.
    if is_common_word(function.name.strip("_")) and not function.name.startswith("_"):
        return CALLED
    if function.private:
        return PRIVATE
    definition = file.dialect.definition.match(code)
    is_ours = definition and definition["name"] == function.name and not function.name.endswith("__")
    return DEFINED if is_ours else CALLED


def _owner_in(before: str) -> str:
    return match[1] if (match := _OWNER.search(before)) else ""


def _is_file_name(name: str, after: str, file: FixedFile) -> bool:
    path = PurePosixPath(file.buggy_path)
    is_module = name in (path.stem, *path.parent.parts) and re.match(r"\.\w| import ", after)
    return bool(is_module or _PATH_AFTER.match(after))


def _means_the_function(
    function: EditedFunction, file: FixedFile, before: str, after: str, in_backticks: bool
) -> bool:
    """A name that many things share must be marked as code, and as no other class's."""
    name = function.name
    owner = _owner_in(before)
    if name in CONSTRUCTORS:
        return owner == function.owner != "" if function.owner else owner[:1].isupper()
    if not is_common_word(name) and name != PurePosixPath(file.buggy_path).stem:
        return True
    if owner[:1].isupper() and function.owner not in ("", owner):
        return False
    return bool(
        owner
        or in_backticks
        or _CALLED_A_FUNCTION_BEFORE.search(before)
        or _CALLED_A_FUNCTION_AFTER.match(after)
    )
