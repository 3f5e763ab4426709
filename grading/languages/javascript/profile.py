"""What shared code knows about JavaScript and TypeScript."""

import re
from dataclasses import replace

from grading.core.task import Language
from grading.languages.javascript.guards import GUARDS
from grading.languages.javascript.probe import PROBE
from grading.languages.javascript.testfiles import holds_tests, in_test_area
from grading.languages.profile import (
    C_COMMENT,
    JUMPS,
    NOT_A_STATEMENT,
    Conventions,
    LinePatterns,
    NodeTypes,
    Profile,
)
from grading.workspace.git.tree import Tree
from grading.workspace.toolchains.model import ToolKind

_CHECK = re.compile(r"""(require\(|from )["'](node:)?(assert|test|tape?|ava)\b""")


def _reads_as_test(tree: Tree, path: str) -> bool:
    return holds_tests(tree, path) or bool(_CHECK.search(tree.text(path) or ""))


JAVASCRIPT = Profile(
    Language.JAVASCRIPT,
    suffixes=(".js", ".jsx", ".mjs", ".cjs"),
    ecosystem="grading.languages.javascript.ecosystem:JavaScript",
    syntax="grading.languages.javascript.syntax",
    toolchains=(ToolKind.NODE,),
    compiled=False,
    manifests=re.compile(r"package\.json"),
    scaffolding=re.compile(r".*\.(config|conf|d)\.[cm]?[jt]s"),
    tests=Conventions(
        # Folders such as `flow-tests` hold tests too, though not for the project's runner.
        lambda path: in_test_area(path) or "-tests/" in path,
        definition=re.compile(
            r"""\b(?:describe|context|suite|it|test|specify)(?:\.\w+)*\(\s*(['"`])((?:\\.|(?!\1)[^\\\n])+)\1"""
        ),
        single_test=re.compile(
            r"""(?<![\w.$])(?:(?:t|tap|QUnit)\.)?(?:describe|context|suite|it|test|specify)"""
            r"""(?:\.(?!todo|step)\w+)*"""
            r"""\(\s*(['"`])((?:\\.|(?!\1)[^\\\n])+)\1"""
        ),
        titled=True,
        never_product=re.compile(
            r"\.(test|spec)(-d)?\.[cm]?[jt]sx?$"
            r"|(^|/)(\.mocharc(\.\w+)?|(jest|vitest|karma|ava|playwright)\.(conf|config|setup)\.\w+)$"
        ),
        reads_as_test=_reads_as_test,
    ),
    guards=GUARDS,
    lines=LinePatterns(
        re.compile(
            r"(?:(?:export|default|async|static|public|protected|private|get|set|const|let|var) )*+"
            rf"(?:(?P<keyword>(?:[\w$.]++ = (?:async )?)?function[ *]++(?=[\w$]))"
            rf"|(?:[\w$]++\.)*+{NOT_A_STATEMENT})#?(?P<name>[\w$]++)"
            r"(?(keyword)|(?: ?[=:] ?(?:async )?(?:function\b|\([^()]*+\)[^=]*+=>|\w++ =>)"
            r"|(?:<[^()]*>)?\([^()'\"]*+\)(?::[^{;]++)? ?\{))"
        ),
        re.compile(r"(?:[\w$]++[ .])*(?:private |[_#])"),
        re.compile(rf"{C_COMMENT}|import |(?:const|let|var) [^=]++= require\("),
        bundled=True,
    ),
    probe=PROBE,
    directive=re.compile(r"^///\s*<|@(ts-|jsx|flow\b)|[@#]__[A-Z_]+__|\bwebpack[A-Z]|@vite-ignore"),
    nodes=NodeTypes(
        functions=(
            "function_declaration",
            "function_expression",
            "generator_function",
            "generator_function_declaration",
            "arrow_function",
            "method_definition",
        ),
        blocks=("statement_block", "switch_case", "switch_default"),
        branches=("if_statement", "ternary_expression"),
        loops=("while_statement", "do_statement", "for_statement"),
        operations=("binary_expression",),
        assignments=("assignment_expression", "augmented_assignment_expression", "update_expression"),
        calls=("call_expression", "new_expression"),
        names=("identifier", "member_expression", "subscript_expression"),
        exits=(*JUMPS, "throw_statement"),
        closed=("template_string", "type_annotation", "type_arguments", "decorator", "throw_statement"),
        typed=False,
    ),
)
TYPESCRIPT = replace(
    JAVASCRIPT,
    language=Language.TYPESCRIPT,
    suffixes=(".ts", ".tsx", ".mts", ".cts"),
    nodes=replace(JAVASCRIPT.nodes, typed=True),
)
