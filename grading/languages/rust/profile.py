"""What shared code knows about Rust."""

import re

from grading.core.task import Language
from grading.languages.profile import C_COMMENT, Conventions, InlineTests, LinePatterns, NodeTypes, Profile
from grading.languages.rust.guards import GUARDS, is_test_module
from grading.languages.rust.inline_tests import splice_tests, tests_in_fix
from grading.languages.rust.probe import PROBE
from grading.workspace.toolchains.model import ToolKind

RUST = Profile(
    Language.RUST,
    suffixes=(".rs",),
    ecosystem="grading.languages.rust.ecosystem:Rust",
    syntax="grading.languages.rust.syntax",
    toolchains=(ToolKind.RUST,),
    host_programs={"cc": "There is no C compiler to link with. Install gcc."},
    compiled=True,
    manifests=re.compile(r"Cargo\.toml"),
    scaffolding=re.compile(r"build\.rs"),
    tests=Conventions(
        re.compile(r"(^|/)(tests|benches)/|(^|[/_])tests?\.rs$|(^|/)test_?(helper|util)s?(/|\.rs$)").search,
        definition=re.compile(r"#\[[\w:]*test\b[^{};]*?\bfn (\w+)"),
        executed_comment=re.compile(r"(//[/!]|/\*[*!]).*```", re.DOTALL),
    ),
    inline_tests=InlineTests(splice_tests, tests_in_fix, is_test_module),
    guards=GUARDS,
    lines=LinePatterns(
        re.compile(r'(?:(?:pub(?:\([^()]*+\))?|const|async|unsafe|extern|"C") )*+fn (?P<name>\w+)'),
        # An indented `fn` without `pub` may implement a public trait, so only restricted ones count.
        re.compile(r"pub\("),
        re.compile(rf"{C_COMMENT}|(?:pub )?use |#\["),
    ),
    probe=PROBE,
    nodes=NodeTypes(
        functions=("function_item",),
        blocks=("block",),
        branches=("if_expression",),
        loops=("while_expression", "loop_expression"),
        operations=("binary_expression",),
        assignments=("assignment_expression", "compound_assignment_expr"),
        calls=("call_expression",),
        names=("identifier", "field_expression", "index_expression"),
        exits=("return_expression", "continue_expression", "break_expression"),
        closed=("macro_invocation", "attribute_item", "type_arguments", "array_type", "const_item"),
    ),
)
