"""A draft shows the failing case and its set-up. FAILS marks the line that the error names."""

import re

import pytest

from curation.issue_drafts.markdown import screened_draft
from grading.core.task import SourceFile
from tests.support.builders import GOLD_PATCH, ORIGINALS

GO = "p/a_test.go", "TestA:\n    a_test.go:{line}: {said}"
PYTEST = "tests/test_a.py", "tests/test_a.py:{line}: in test_a\nE   {said}"
JS = "test/a.test.js", "AssertionError: {said}\n    at /tmp/x/test/a.test.js:{line}:3"
TS = "test/a.test.ts", "AssertionError: {said}\n    at /tmp/x/test/a.test.ts:{line}:3"
JAVA = "src/test/java/ATest.java", "java.lang.AssertionError: {said}\n\tat ATest.a(ATest.java:{line})"
RUST = "tests/a.rs", "thread 'a' panicked at tests/a.rs:{line}:5:\n{said}"
CHAI, JUNIT = "expected 11 to equal 22", "expected:<22> but was:<11>"
ASSERT_EQ = "assertion `left == right` failed\n  left: 11\n right: 22"
# The value seen is the one that the first row expects.
CASES = [("ant", 11), ("bee", 22), *((f"cow {n}", 30 + n) for n in range(40))]


def drafted(runner, test, source, said):
    path, error = runner
    line = source[: source.index("FAILS")].count("\n") + 1
    failures = {test: error.format(line=line, said=said)}
    return screened_draft(failures, [SourceFile(path, source.replace("FAILS", ""))], GOLD_PATCH, ORIGINALS)


TABLES = {
    "go subtests": (
        GO, "p::TestA/bee", "got 11, want 22", '\t\t{{\n\t\t\tin: "{}",\n\t\t\twant: {},\n\t\t}},',
        "package p\nfunc TestA(t *testing.T) {\n\tcases := []row{\nROWS\n\t}\n\tfor _, c := range cases {\n"
        "\t\tt.Run(c.in, func(t *testing.T) {\n\t\t\tif got := Legs(c.in); got != c.want {\n"
        '\t\t\t\tt.Errorf("got %d, want %d", got, c.want)FAILS\n\t\t\t}\n\t\t})\n\t}\n}\n',
    ),
    "go map outside the test": (
        GO, "p::TestA", 'Legs("bee") = 11, want 22\n    a_test.go:1: Legs("cow 10") = 1, want 40',
        '\t"{}": {},',
        "package p\nvar cases = map[string]int{\nROWS\n}\nfunc TestA(t *testing.T) {\n"
        "\tfor in, want := range cases {\n\t\tt.Log(in)\n\t\tsame(t, Legs(in), want)FAILS\n\t}\n}\n",
    ),
    "go loop in a helper": (
        GO, "p::TestA/#01", "got 11, want 22", '\t\t{{"{}", {}}},',
        "package p\nfunc TestA(t *testing.T) {\n\trun(t, []row{\nROWS\n\t})\n}\n"
        'func run(t *testing.T, rows []row) {\n\tfor _, c := range rows {\n'
        '\t\tt.Run("", func(t *testing.T) {\n'
        "\t\t\tsame(t, Legs(c.in), c.want)FAILS\n\t\t})\n\t}\n}\n",
    ),
    "pytest": (
        PYTEST, "tests/test_a.py::test_a[bee-22]", "assert 11 == 22", '    ("{}", {}),',
        '@pytest.mark.parametrize(("name", "n"), [\nROWS\n])\ndef test_a(name, n):\n'
        '    assert legs(name) == nFAILS\n',
    ),
    "pytest with numbered ids": (
        PYTEST, "tests/test_a.py::test_a[animal1]", "assert False", '    Animal("{}", {}),',
        'ALL = [\nROWS\n]\n@pytest.mark.parametrize("animal", ALL)\n'
        'def test_a(animal):\n    assert legs(animal)FAILS\n',
    ),
    "python loop": (
        PYTEST, "tests/test_a.py::T::test_a", "assert 11 == 22", '        "{}": {},',
        "class T:\n    ALL = {\nROWS\n    }\n    def test_a(self):\n"
        "        for name, n in self.ALL.items():\n"
        "            assert legs(name) == nFAILS\n",
    ),
    "test.each": (
        TS, "test/a.test.ts > counts bee", CHAI, "  ['{}', {}],",
        "test.each([\nROWS\n])('counts %s', (name: string, n) => {\n  expect(legs(name)).toBe(n)FAILS\n})\n",
    ),
    "test.each with a template": (
        JS, "test/a.test.js > counts bee", CHAI, "  ${{'{}'}} | ${{{}}}",
        "test.each`\n  name | n\nROWS\n`('counts $name', ({name, n}) => {\n"
        "  expect(legs(name)).toBe(n)FAILS\n})\n",
    ),
    "describe.each": (
        JS, "test/a.test.js > bee > counts", CHAI, "  ['{}', {}],",
        "describe.each([\nROWS\n])('%s', (name, n) => {\n  it('counts', () => {\n"
        "    expect(legs(name)).toBe(n)FAILS\n  })\n})\n",
    ),
    "forEach around tests": (
        JS, "test/a.test.js > all > bee", CHAI, "    {{ name: '{}', n: {} }},",
        "describe('all', () => {\n  const rows = [\nROWS\n  ]\n"
        "  rows.forEach((row) => {\n    it(row.name, () => {\n"
        "      expect(legs(row.name)).toBe(row.n)FAILS\n    })\n  })\n})\n",
    ),
    "a table spread into another": (
        JS, "test/a.test.js > bee", CHAI, "  ['{}', {}],",
        "const some = [\nROWS\n]\nconst all = [\n  ...some,\n  ['cow', 4],\n]\n"
        "for (const [name, n] of all) {\n  it(name, () => {\n    same(legs(name), n)FAILS\n  })\n}\n",
    ),
    "loop in a test": (
        TS, "test/a.test.ts > counts", CHAI, "    ['{}', {}],",
        "it('counts', () => {\n  for (const [name, n] of [\nROWS\n  ]) {\n"
        "    expect(legs(name)).toBe(n)FAILS\n  }\n})\n",
    ),
    "junit csv": (
        JAVA, "ATest#a(String, int)[2]", JUNIT, '    "{}, {}",',
        "class ATest {\n  @ParameterizedTest\n  @CsvSource({\nROWS\n  })\n  void a(String name, int n) {\n"
        "    assertEquals(n, legs(name));FAILS\n  }\n}\n",
    ),
    "junit method source": (
        JAVA, "ATest#a(String, int)[2]", JUNIT, '      arguments("{}", {}),',
        'class ATest {\n  @ParameterizedTest\n  @MethodSource("all")\n  void a(String name, int n) {\n'
        "    assertEquals(n, legs(name));FAILS\n  }\n"
        "  static Stream<Arguments> all() {\n    return Stream.of(\n"
        'ROWS\n      arguments("cow", 4)\n    );\n  }\n}\n',
    ),
    "junit 4": (
        JAVA, "ATest#a[1]", JUNIT, '      {{"{}", {}}},',
        "@RunWith(Parameterized.class)\nclass ATest {\n  @Parameters\n"
        "  public static List<Object[]> data() {\n"
        "    return Arrays.asList(new Object[][] {\nROWS\n    });\n  }\n  @Test\n  public void a() {\n"
        "    assertEquals(n, legs(name));FAILS\n  }\n}\n",
    ),
    "rust loop": (
        RUST, "c::a a", ASSERT_EQ, '        ("{}", {}),',
        "#[test]\nfn a() {\n    let rows = vec![\nROWS\n    ];\n    for (name, n) in rows {\n"
        "        assert_eq!(legs(name), n);FAILS\n    }\n}\n",
    ),
    "rstest": (
        RUST, "c::a a::case_02", ASSERT_EQ, '#[case("{}", {})]',
        "#[rstest]\nROWS\nfn a(#[case] name: &str, #[case] n: u8) {\n"
        "    assert_eq!(legs(name), n);FAILS\n}\n",
    ),
    "rust macro": (
        RUST, "c::a n22", ASSERT_EQ, '    n{1}: ("{0}", {1}),',
        "macro_rules! cases {\n    ($($name:ident: $row:expr,)*) => {$(\n        #[test]\n"
        "        fn $name() { assert_eq!(legs($row.0), $row.1); }\n    )*};\n}\ncases! {FAILS\nROWS\n}\n",
    ),
}  # fmt: skip


@pytest.mark.parametrize("style", TABLES)
def test_only_the_failing_row_of_a_table_is_shown(style):
    runner, test, said, row, source = TABLES[style]
    text = drafted(runner, test, source.replace("ROWS", "\n".join(row.format(*case) for case in CASES)), said)
    code = " ".join("".join(text.partition("**")[0].split("```")[1::2]).split())
    assert " ".join(row.format("bee", 22).split()) in code
    assert "legs(" in code.lower()
    assert not re.search(r"\b(ant|cow)\b", code)


def test_a_table_stays_whole_if_nothing_tells_its_rows_apart():
    source = (
        'def test_a():\n    for name in [\n        "ant",\n        "bee",\n    ]:\n'
        "        assert legs(name)FAILS\n"
    )
    assert '"ant",\n        "bee",' in drafted(PYTEST, "test_a", source, "assert False")


def test_a_list_that_is_an_input_is_no_table():
    source = (
        'def test_a():\n    names = [\n        "ant",\n        "bee",\n    ]\n'
        '    assert last(names) == "bee"FAILS\n'
    )
    assert '"ant",' in drafted(PYTEST, "test_a", source, "assert None == 'bee'")


def test_a_long_test_loses_passed_checks_and_unrelated_steps_but_not_its_set_up():
    steps = "".join(f"    other{n} = Cart({n})\n    assert cart.has({n})\n" for n in range(50))
    source = (
        f"def test_a():\n    cart = Cart()\n    pear = Pear()\n    cart.add(pear)\n"
        f"{steps}    assert cart.total == 2FAILS\n"
    )
    text = drafted(PYTEST, "test_a", source, "assert 1 == 2")
    assert "    cart = Cart()\n    pear = Pear()\n    cart.add(pear)\n    ...\n" in text
    assert "assert cart.total == 2\n```" in text
    assert ("other" in text, text.count("\n") < 60) == (False, True)


def test_of_many_rounds_in_one_test_only_the_failing_round_is_shown():
    rounds = (f"    got = run({n})\n    expected = 'r{n}'\n    assert got == expected\n\n" for n in range(30))
    source = f"def test_a():\n{''.join(rounds).rstrip()}FAILS\n"
    text = drafted(PYTEST, "test_a", source, "no")
    assert "def test_a():\n    ...\n\n    got = run(29)\n    expected = 'r29'\n    assert got" in text


def test_a_helper_that_holds_the_assertion_is_shown_with_the_call_that_failed():
    calls = "".join(f'    check("{name}", {n});\n' for name, n in CASES)
    source = (
        f"#[test]\nfn a() {{\n{calls}}}\nfn check(name: &str, n: u8) {{\n"
        f"    assert_eq!(legs(name), n);FAILS\n}}\n"
    )
    text = drafted(RUST, "c::a a", source, ASSERT_EQ)
    assert 'check("bee", 22);\n```\n\nIt uses:\n\n```rs\nfn check' in text
    assert "assert_eq!(legs(name), n);\n```" in text


SET_UPS = {
    "pytest": (
        PYTEST, "test_a",
        "SIZE = 'needed'\nOTHER = 'spare'\n@pytest.fixture\ndef cart():\n    return Cart(SIZE)\n"
        "def test_b():\n    spare()\ndef test_a(cart):\n    assert cart.OTHERFAILS\n",
    ),
    "unittest": (
        PYTEST, "T::test_a",
        "class T(TestCase):\n    def setUp(self):\n        self.cart = needed()\n"
        "    def test_b(self):\n        spare()\n"
        "    def test_a(self):\n        assert self.cartFAILS\n",
    ),
    "mocha": (
        JS, "test/a.test.js > cart > sums",
        "describe('other', () => {\n  beforeEach(() => spare())\n})\ndescribe('cart', () => {\n"
        "  beforeEach(() => needed())\n  afterEach(() => spare())\n  it('is new', () => spare())\n"
        "  it('sums', () => {\n    assert(sum())FAILS\n  })\n})\n",
    ),
    "junit": (
        JAVA, "ATest#a",
        "class ATest {\n  Cart cart;\n  int other = spare();\n  @Before\n"
        "  public void fill() { cart = needed(); }\n"
        "  @Test\n  public void a() {\n    assertTrue(cart.ok());FAILS\n  }\n}\n",
    ),
    "go": (
        GO, "p::TestA/two",
        'package p\nfunc TestA(t *testing.T) {\n\tcart := needed()\n'
        '\tt.Run("one", func(t *testing.T) {\n\t\tspare()\n\t})\n'
        '\tt.Run("two", func(t *testing.T) {\n\t\tok(t, cart)FAILS\n\t})\n}\n',
    ),
    "rust beside the code": (
        ("src/lib.rs", "thread 'a' panicked at src/lib.rs:{line}:5:\n{said}"), "c tests::a",
        'pub fn total(text: &str) -> u8 {\n    spare()\n}\n#[cfg(test)]\n'
        'mod tests {\n    const TEXT: &str = "needed";\n'
        "    #[test]\n    fn a() {\n        assert_eq!(total(TEXT), 1);FAILS\n    }\n}\n",
    ),
}  # fmt: skip


@pytest.mark.parametrize("style", SET_UPS)
def test_the_set_up_that_a_test_needs_is_shown_and_no_other(style):
    text = drafted(*SET_UPS[style], "no")
    assert ("needed" in text, "spare" in text) == (True, False)


def test_a_check_in_a_callback_is_shown_with_what_sets_it_off():
    source = "it('a', () => {\n  app.use((req) => {\n    assert(req.ok)FAILS\n  })\n  app.get('/pears')\n})\n"
    text = drafted(JS, "test/a.test.js > a", source, "no")
    assert "app.get('/pears')\n})\n```\n\n**Fails at:** `assert(req.ok)`" in text


def test_another_test_that_does_not_compile_is_no_helper():
    source = "#[test]\nfn a() {\n    ant();FAILS\n}\n#[test]\nfn b() {\n    bee();\n}\n"
    assert "bee" not in drafted(
        (RUST[0], "no\n --> tests/a.rs:{line}:5\n --> tests/a.rs:7:5"), "c::a a", source, ""
    )


def test_the_test_that_does_not_compile_is_shown_whole_in_place_of_the_one_asked_for():
    source = "class ATest {\n  @Test\n  void a() {}\n"
    source += "  @Test\n  void sums() {\n    add();FAILS\n    same(2);\n  }\n}\n"
    error = f"[ERROR] COMPILATION ERROR :\n[ERROR] {JAVA[0]}:[{{line}},5] cannot find symbol"
    text = drafted((JAVA[0], error), "ATest#a", source, "")
    assert text.startswith("Sums:")
    assert "  same(2);\n}\n```\n\n**Fails at:** `add();`" in text
    assert "[ERROR] cannot find symbol" in text


@pytest.mark.parametrize(
    ("call", "expected"), [("assertTrue", ["true"]), ("assertFalse", ["false"]), ("assertNull", [])]
)
def test_a_bare_junit_error_is_read_from_its_statement(call, expected):
    source = f"class ATest {{\n  void a() {{\n    {call}(ok());FAILS\n  }}\n}}\n"
    text = drafted((JAVA[0], JAVA[1].replace(": {said}", "")), "ATest#a", source, "")
    assert re.findall(r"Expected:\*\* `(\w+)`", text) == expected


def test_without_a_frame_a_test_is_told_from_its_namesake_by_its_group():
    source = "".join(f"describe('{n}', () => {{\n  it('works', () => {n}())\n}})\n" for n in ("ant", "bee"))
    files = [SourceFile("a.test.js", source)]
    text = screened_draft({"a.test.js > bee > works": "Timeout"}, files, GOLD_PATCH, ORIGINALS)
    assert ("bee()" in text, "ant()" in text) == (True, False)
