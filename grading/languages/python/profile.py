"""What shared code knows about Python."""

import re

from grading.core.task import Language
from grading.languages.profile import JUMPS, Conventions, LinePatterns, NodeTypes, Profile
from grading.languages.python.guards import GUARDS
from grading.languages.python.probe import PROBE
from grading.workspace.git.tree import Tree

_TEST = re.compile(r"^\s*(async )?def test|^class \w+\(.*Test", re.MULTILINE)
_CHECK = re.compile(r"\bassert|^\s*(import|from) (pytest|unittest|django\.test)\b", re.MULTILINE)


def _reads_as_test(tree: Tree, path: str) -> bool:
    text = tree.text(path) or ""
    return bool(_TEST.search(text) and _CHECK.search(text))


PYTHON = Profile(
    Language.PYTHON,
    suffixes=(".py", ".pyi"),
    other_suffixes=(".pyx", ".pxd"),
    ecosystem="grading.languages.python.ecosystem:Python",
    syntax="grading.languages.python.syntax",
    # The interpreter that runs PatchBench will do.
    toolchains=(),
    compiled=False,
    indentation_matters=True,
    manifests=re.compile(r"pyproject\.toml|setup\.py"),
    scaffolding=re.compile(r"setup\.py|noxfile\.py|.*\.pyi"),
    tests=Conventions(
        # Below the top, `testing` is a library for the tests of others, as `numpy/testing` is.
        re.compile(r"^testing/|(^|/)(tests?/|test_[^/]*$|[^/]*_tests?\.py$|tests\.py$|conftest\.py$)").search,
        definition=re.compile(r"\b(?:def|class) ([Tt]est\w*|\w+Test(?:s|Case)?)\b"),
        single_test=re.compile(r"^[ \t]*(?:async )?def (test\w*)", re.MULTILINE),
        never_product=re.compile(r"(^|/)(conftest\.py|\.?pytest\.(ini|toml))$|\.ambr$"),
        reads_as_test=_reads_as_test,
    ),
    guards=GUARDS,
    lines=LinePatterns(
        re.compile(r"(?:async )?def (?P<name>\w+)"),
        re.compile(r"(?:async )?def (?!__\w+__\b)_"),
        re.compile(r"#|>>>|import |from \S+ import "),
        comment_start="#",
        top_level=re.compile(r"\n\r?\n(?=def |class |@)"),
    ),
    probe=PROBE,
    # An f-string that stands alone looks like a docstring, but is evaluated.
    directive=re.compile(r"^#!|^[rR]?[fF]|^#.*coding[:=]|^#\s*(cython|distutils):"),
    nodes=NodeTypes(
        functions=("function_definition",),
        blocks=("block",),
        branches=("if_statement", "elif_clause", "conditional_expression", "if_clause"),
        loops=("while_statement",),
        operations=("binary_operator", "boolean_operator", "comparison_operator"),
        assignments=("assignment", "augmented_assignment"),
        calls=("call",),
        names=("identifier", "attribute", "subscript"),
        exits=(*JUMPS, "raise_statement"),
        closed=("string", "type", "decorator", "assert_statement", "raise_statement", "case_pattern"),
        negation=b"not ",
        typed=False,
    ),
)
