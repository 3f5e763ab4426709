"""Related files spend no lines on licence headers, nor on headers whose bodies are left out."""

import pytest

from curation.slicing.licence_headers import licence_header
from grading.languages.syntax import split_lines
from grading.patches.gaps import gap_marker
from tests.curation.slicing.projects import contents, function, functions
from tests.curation.slicing.test_languages import GO, JAVA, JAVASCRIPT, RUST, TYPESCRIPT, named

PYTHON = {
    "prices.py": "from cents import cents\ndef total():\n    return cents(1)\n",
    "cents.py": "def cents(n):\n    return n\n",
}
LINES = "{0} Copyright 2020 Acme\n{0}\n{0} Licensed under the Apache License.\n\n"
BLOCK = "/*\n * Copyright (c) Acme. All rights reserved.\n */\n\n"


@pytest.mark.parametrize(
    ("files", "notice"),
    [
        (PYTHON, LINES.format("#")),
        (GO, LINES.format("//")),
        (RUST, LINES.format("//")),
        (JAVA, BLOCK),
        (JAVASCRIPT, BLOCK),
        (TYPESCRIPT, BLOCK),
    ],
    ids=["python", "go", "rust", "java", "javascript", "typescript"],
)
def test_only_a_buggy_file_shows_its_licence_header(project, files, notice):
    buggy, related = named(files, "prices"), named(files, "cents")
    shop = project(files | {path: notice + files[path] for path in (buggy, related)})
    context = shop.slice(shop.fix(buggy, "(1)", "(2)"))
    assert contents(context)[buggy] == notice + files[buggy]
    assert contents(context)[related] == f"{gap_marker(related, 1, 4)}\n{files[related]}"
    file = next(file for file in context.files if file.path == related)
    assert file.ranges == ((5, file.total_lines),)


@pytest.mark.parametrize(
    ("path", "text", "lines"),
    [
        ("a.py", '#!/bin/python\n# Copyright 2020 A\n# More.\n"""What it does."""\n', [2, 3]),
        ("a.py", '"""\n    :copyright: A\n    :license: BSD\n"""\nimport os\n', [1, 2, 3, 4]),
        ("a.py", '"""Copyright 2020 A\n' + "A manual.\n" * 20 + '"""\n', []),
        ("a.py", "# Checks the licence of\n# each package.\nx = 1\n", []),
        ("a.py", function("a") + "# Copyright 2020 A\n# wrote this.\nx = 1\n", []),
        ("a.go", "//go:build x\n\n// Copyright 2020 A\n\n// Package a adds.\npackage a\n", [3, 4]),
        ("A.java", f"package a;\r\n{BLOCK}class A {{}}\r\n", [2, 3, 4, 5]),
        ("a.js", "/*\n Copyright 2020 A\n*/ run();\n", []),
        ("a.rs", "//! Adds.\n//! Licensed under MIT.\nfn a() {}\n", []),
        ("a.rs", "// SPDX-License-Identifier: MIT\nfn a() {}\n", []),
    ],
)
def test_a_licence_header_holds_neither_code_nor_documentation(path, text, lines):
    assert list(licence_header(path, split_lines(text))) == lines


def test_a_class_that_extends_the_buggy_one_comes_with_a_body_or_not_at_all(project):
    methods = "".join(f"    def m{n}(self):\n" + "        self.x = 1\n" * 9 for n in range(3))
    files = {
        "base.py": "class Base:\n    size = 1\n" + functions("base", 60),
        "child.py": "from base import Base\nclass Child(Base):\n" + methods,
        "outer.py": "from base import Base\nclass Outer(Base):\n    class Inner:\n" + "        x = 1\n" * 9,
    }
    shop = project(files)
    shown = contents(shop.slice(shop.fix("base.py", "size = 1", "size = 2"), issue="Base"))
    assert list(shown) == ["base.py", "child.py"]
    assert "def m0" in shown["child.py"] and "def m1" not in shown["child.py"]


def test_padding_does_not_stop_at_a_header(project):
    fields = "".join(f"  int field{n} = {n};\n" for n in range(300))
    files = {"A.java": "class A {\n" + "  int a = 1;\n" * 497 + "}\n", "B.java": f"class B {{\n{fields}}}\n"}
    shop = project(files)
    assert "field0" in contents(shop.slice(shop.fix("A.java", "class A", "final class A")))["B.java"]
