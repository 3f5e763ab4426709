import pytest

from curation.discovery.mining.inert_edits import is_inert

BRANCH = "if a:\n    b()\n    c()\n"


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", 'def f():\n    """Old."""\n    return 1\n', "# MIT\ndef f():\n\n  return  1  # One.\n"),
        ("a.js", "f(1, 2);\n", "/** @license MIT */\r\nf(\r\n  1, // One.\r\n  2\r\n);\r\n"),
        ("a.ts", "let a: B = 1;\n", "// Why.\nlet a : B = 1;\n"),
        (
            "a.go",
            "package a\nfunc f() {\n\tg()\n}\n",
            "// go: on\npackage a\n\nfunc f() {\n\t// So.\n\tg()\n}\n",
        ),
        ("A.java", "/* 2020 */ class A {}\n", "/* 2021 */\nclass A {\n  // Empty.\n}\n"),
        ("a.rs", "/// Old.\nfn f() {}\n", "//! A.\n/// New.\nfn f() { }\n"),
    ],
)
def test_comments_and_white_space_change_nothing(path, before, after):
    assert is_inert(path, before, after)


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", BRANCH, BRANCH.replace("    c", "c")),
        ("a.py", "a = 'x\\n y'\n", "a = 'x\\n  y'\n"),
        ("a.py", "a = 1\n", "# coding: latin-1\na = 1\n"),
        ("a.py", "a = 1\n", "a = 1\nb = 2\n"),
        ("a.py", "f'{a()}'\n", "f'{b()}'\n"),
        ("a.js", "function f() { return 1 }", "function f() { return\n1 }"),
        ("a.js", "f(`a // b`)", "f(`a // c`)"),
        ("a.js", "f()", "/* @__PURE__ */ f()"),
        ("a.ts", "f()", "// @ts-expect-error\nf()"),
        ("a.go", "//go:build linux\n\npackage a\n", "//go:build unix\n\npackage a\n"),
        ("a.go", 'package a\n// int f() { return 1; }\nimport "C"\n', 'package a\n// int f();\nimport "C"\n'),
        ("A.java", "class A { char c = ' '; }", "class A { char c = '\t'; }"),
        ("a.rs", "fn f() { g!(1) }", "fn f() { g!(2) }"),
        ("a.c", "// Old.\n", "// New.\n"),
    ],
)
def test_what_could_change_behaviour_is_no_mere_comment(path, before, after):
    assert not is_inert(path, before, after)
