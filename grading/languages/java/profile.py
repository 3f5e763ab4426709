"""What shared code knows about Java."""

import re

from grading.core.task import Language
from grading.languages.java.guards import GUARDS
from grading.languages.java.probe import PROBE
from grading.languages.profile import (
    C_COMMENT,
    JUMPS,
    NOT_A_STATEMENT,
    Conventions,
    LinePatterns,
    NodeTypes,
    Profile,
)
from grading.workspace.toolchains.model import ToolKind

_TEST_PATH = re.compile(r"(^|/)(src/(it|test\w*|\w+Test)|tests?)/|(Tests?|TestCase|[a-z]IT)\.java$")
_TEST = re.compile(r"^\s*@\w*Test\b|\bextends \w*Test(Case)?\b", re.MULTILINE)

JAVA = Profile(
    Language.JAVA,
    suffixes=(".java",),
    ecosystem="grading.languages.java.ecosystem:Java",
    syntax="grading.languages.java.syntax",
    toolchains=(ToolKind.JDK, ToolKind.MAVEN),
    compiled=True,
    manifests=re.compile(r"pom\.xml|build\.xml|.*\.gradle(\.kts)?"),
    tests=Conventions(
        lambda path: "/src/main/" not in f"/{path}" and _TEST_PATH.search(path),
        definition=re.compile(r"\bclass (\w*(?:Test|IT|Spec)\w*)"),
        single_test=re.compile(r"(?:@\w*Test\b[^;]{0,2000}?\bvoid\s+|\bpublic void (?=test))(\w+)\s*\("),
        reads_as_test=lambda tree, path: bool(_TEST.search(tree.text(path) or "")),
    ),
    guards=GUARDS,
    lines=LinePatterns(
        re.compile(rf"{NOT_A_STATEMENT}(?:[\w@<][\w<>\[\],.?]*+ |\? )++(?P<name>\w++)\([^;]*+$"),
        re.compile(r"(?:@?\w++ )*private "),
        re.compile(rf"{C_COMMENT}|import |package |@\w++$"),
    ),
    probe=PROBE,
    nodes=NodeTypes(
        functions=("method_declaration", "constructor_declaration", "compact_constructor_declaration"),
        blocks=("block", "constructor_body", "switch_block_statement_group"),
        branches=("if_statement", "ternary_expression"),
        loops=("while_statement", "do_statement", "for_statement"),
        operations=("binary_expression",),
        assignments=("assignment_expression", "update_expression"),
        calls=("method_invocation", "object_creation_expression"),
        names=("identifier", "field_access", "array_access"),
        exits=(*JUMPS, "throw_statement"),
        closed=("annotation", "assert_statement", "throw_statement", "switch_label", "string_literal"),
    ),
)
