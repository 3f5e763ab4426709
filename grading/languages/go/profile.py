"""What shared code knows about Go."""

import re

from grading.core.task import Language
from grading.languages.go.guards import GUARDS
from grading.languages.go.probe import PROBE
from grading.languages.profile import C_COMMENT, JUMPS, Conventions, LinePatterns, NodeTypes, Profile
from grading.workspace.toolchains.model import ToolKind

GO = Profile(
    Language.GO,
    suffixes=(".go",),
    ecosystem="grading.languages.go.ecosystem:Go",
    syntax="grading.languages.go.syntax",
    toolchains=(ToolKind.GO,),
    compiled=True,
    # Each package's tests are built apart.
    manifests=re.compile(r"go\.mod|.*_test\.go"),
    tests=Conventions(
        re.compile(r"_test\.go$|(^|/)testdata/").search,
        definition=re.compile(r"\bfunc (?:\([^)]*\) )?((?:Test|Example|Fuzz)\w*)\("),
        # A function's name, or the text of a Ginkgo spec.
        single_test=re.compile(
            r'(?:^func (?:\([^)]*\) )?|\bIt\(")'
            r'((?<=")(?:[^"\\\n]|\\.)+|(?:Test(?!Main\b)|Example|Fuzz)\w*(?=\())',
            re.MULTILINE,
        ),
        # What tests share is kept in ordinary packages.
        never_product=re.compile(r"_test\.go$|(^|/)test[-_]?(utils?|helpers?)/.*\.go$"),
        # An example's output is compared with the comments that follow this.
        executed_comment=re.compile(r"//\s*+(?:unordered )?output:", re.IGNORECASE),
    ),
    guards=GUARDS,
    lines=LinePatterns(
        re.compile(r"func (?:\([^()]*+\) )?(?P<name>\w+)"),
        re.compile(r"func (?:\([^()]*+\) )?[a-z_]"),
        re.compile(rf'{C_COMMENT}|import |package |"[\w./-]++"$'),
    ),
    probe=PROBE,
    directive=re.compile(r"^//(go:|export |line |\s*\+build)"),
    compiles_comments=re.compile(r'^import "C"', re.MULTILINE),
    nodes=NodeTypes(
        functions=("function_declaration", "method_declaration", "func_literal"),
        blocks=("block", "statement_list", "expression_case", "type_case", "default_case"),
        branches=("if_statement",),
        loops=("for_statement",),
        operations=("binary_expression",),
        assignments=("assignment_statement", "inc_statement", "dec_statement"),
        calls=("call_expression",),
        names=("identifier", "selector_expression", "index_expression"),
        exits=JUMPS,
        closed=("type_arguments", "array_type", "const_declaration"),
        forbids_unused=True,
    ),
)
