"""Whether another release line of Node could mend an error, and which."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from grading.languages.interface import Setback
from grading.languages.javascript.managers import Manager
from grading.languages.javascript.recipe import Recipe
from grading.languages.javascript.versions import OLDEST

_WANTS_NEWER = re.compile(
    r"ERR_REQUIRE_ESM|ERR_UNKNOWN_BUILTIN_MODULE|Cannot find module 'node:|module 'node:\S+ does not provide"
    r"|bad option|not allowed in NODE_OPTIONS|Invalid regular expression flags|Unexpected token '?(\?|with)"
    r"|requires (at least )?Node|Unsupported Node|UNSUPPORTED_ENGINE"
)
_WANTS_OLDER = re.compile(
    r"primordials|Unexpected identifier 'assert'|Cannot set property (navigator|crypto)|localstorage-file"
    r"|No such module: http_parser|ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX|ERR_INTERNAL_ASSERTION"
    # Where Node strips types by itself, it takes TypeScript away from the project's own loader.
    r"|(ERR_MODULE_NOT_FOUND|ERR_UNSUPPORTED_DIR_IMPORT).* imported from \S+\.ts\b"
)
_SAME_ON_ANY = re.compile(
    r"Cannot find (module|package)|Failed to (resolve|load url)|(Could not|Can't) resolve|ENOENT|: not found"
    r"|\bTS\d{4,5}\b|ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED|failed to lookup address"
    r"|No tests? (files )?found|No supported runner|Executable doesn't exist"
    r"|non-existing file|No projects (were found|matched)"
)


def other_nodes(setbacks: Sequence[Setback], tried: Sequence[Recipe]) -> Iterator[Recipe]:
    """The lines on either side of those that were asked for."""
    last, majors = setbacks[-1], [int(version.partition(".")[0]) for version in tried[0].node]
    if not (majors and last.severe):
        return
    newer, older = max(majors) + 2, min(majors) - 2
    if _WANTS_NEWER.search(last.evidence):
        choices = [newer, newer + 2]
    elif _WANTS_OLDER.search(last.evidence):
        choices = [older, older - 2]
    elif last.installed and "Error" in last.evidence and not _SAME_ON_ANY.search(last.evidence):
        choices = [newer, older]
    else:
        return
    least = max(OLDEST, Manager(tried[-1].manager).least_node)
    for major in choices:
        if major >= least and all(recipe.node != (str(major),) for recipe in tried):
            yield replace(tried[-1], node=(str(major),))
