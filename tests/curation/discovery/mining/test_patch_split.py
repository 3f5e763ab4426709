"""From two commits to a test patch and a gold patch."""

import pytest

from curation.discovery.mining import fixes
from curation.sources.candidate import TextKind
from grading.core.log import Log
from grading.core.task import Language
from grading.languages.file_roles import Layout
from grading.languages.registry import ecosystem_for
from grading.patches import read_patch
from grading.runs.states import apply_patches
from grading.workspace.git.tree import open_tree

PYTHON_TEST = "def test_it():\n    assert True\n"
SCRIPT_TEST = "it('works', () => {})\n"
JAVA_TEST = "class CalcTest {\n  @Test void works() {}\n}\n"
CARGO = '[package]\nname = "calc"\nversion = "0.1.0"\n'
ABOUT = fixes.Fix("key", "acme__widgets-1", "Title", "Text", TextKind.COMMIT_MESSAGE, "mined-offline", None)

FOR_TESTS = {
    "conftest.py": "",
    "pkg/tests/helpers.py": "",
    "pkg/testing/tests/test_tools.py": PYTHON_TEST,
    "pkg/calc_test.py": PYTHON_TEST,
    "app/tests.py": PYTHON_TEST,
    "testing/test_runner.py": PYTHON_TEST,
    "testing/examples/a.txt": "",
    "test/helper.js": "",
    "web/test/calc.js": SCRIPT_TEST,
    "web/test/page.html": "",
    "src/calc.spec.ts": "",
    "src/main/window.test.ts": "",
    "src/__snapshots__/a.snap": "",
    "src/calc-test.js": SCRIPT_TEST,
    "jest.config.js": "",
    "calc/calc_test.go": "",
    "calc/testdata/in.go": "",
    "internal/testutil/files.go": "",
    "core/src/test/resources/project/src/main/java/A.java": "",
    "core/src/integrationTest/java/Helper.java": "",
    "ant/CalcTest.java": JAVA_TEST,
    "crate/tests/ui/a.stderr": "",
    "crate/src/checks.rs": "",
}
PRODUCT = {
    "contest.py": "",
    "src/_pytest/unittest.py": "import unittest\nclass UnitTestCase(TestCase):\n    pass\n",
    "pkg/__init__.py": "",
    "pkg/testing/tools.py": "",
    "pkg/test/client.py": "",
    "pkg/test/testcases.py": "import unittest\nclass Simple(unittest.TestCase):\n    pass\n",
    "pkg/tests.py": "def test_odd(value):\n    return value % 2\n",
    "pkg/fixtures/__init__.py": "",
    "src/testing/render.ts": "",
    "src/test-utils.ts": "",
    "spec/openapi.json": "",
    "src/latest.js": "",
    "testing/fake.go": "",
    "test/src/main/java/MockTest.java": JAVA_TEST,
    "ant/TTest.java": "class TTest {}\n",
    "crate/src/lib.rs": "#[cfg(test)]\nmod checks;\npub mod test;\n",
    "crate/src/test.rs": "",
}


@pytest.fixture
def mined(repo, config):
    def lead(before, after):
        base, fixed = (open_tree(repo.name, repo.commit(files), config, Log()) for files in (before, after))
        return fixes.lead_from(base, fixed, ABOUT), base, fixed

    return lead


def paths(patch):
    return sorted(file.path for file in read_patch(patch))


def rust(operator, *tests):
    body = "".join(f"    #[test]\n    fn {name}() {{}}\n" for name in tests)
    return (
        f"pub fn add(a: u8, b: u8) -> u8 {{\n    a {operator} b\n}}\n\n#[cfg(test)]\nmod tests {{\n{body}}}\n"
    )


def test_each_language_has_its_own_places_for_tests(repo, config):
    tree = open_tree(repo.name, repo.commit(FOR_TESTS | PRODUCT), config, Log())
    assert set(filter(Layout(tree).is_for_tests, tree.paths())) == set(FOR_TESTS)


def test_the_two_patches_rebuild_the_fix_with_its_renames_and_binaries(mined):
    long = "".join(f"n{n} = {n}\n" for n in range(2000))
    before = {"calc.py": "a = 1\r\n", "old.py": long, "tests/tool.py": "b = 1\n", "tests/test_a.py": "\n"}
    after = {
        "calc.py": "a = 2\r\n",
        "old.py": None,
        "new.py": long,
        "tests/tool.py": None,
        "tool.py": "b = 1\n",
    }
    after |= {"tests/test_a.py": PYTHON_TEST, "tests/caf\u00e9 1.png": b"\0\xff", "logo.png": b"\0\xfe"}
    lead, base, fixed = mined(before, after)
    task = lead.candidate.task
    assert paths(task.test_patch) == ["tests/caf\u00e9 1.png", "tests/test_a.py", "tests/tool.py"]
    assert paths(task.gold_patch) == ["calc.py", "logo.png", "new.py", "tool.py"]
    assert apply_patches(task, base).patched.fixed.id == fixed.id
    assert (task.base_commit, task.fail_to_pass, task.pass_to_pass) == (base.commit, (), ())


def test_rusts_inline_tests_go_into_the_test_patch(mined):
    before = {"Cargo.toml": CARGO, "src/lib.rs": rust("-", "old")}
    lead, base, fixed = mined(before, {"src/lib.rs": rust("+", "old", "new")})
    patched = apply_patches(lead.candidate.task, base).patched
    assert (patched.buggy.text("src/lib.rs"), patched.fixed.id) == (rust("-", "old", "new"), fixed.id)
    assert ecosystem_for(Language.RUST).targets(patched) == ("src/lib.rs",)


@pytest.mark.parametrize(
    ("language", "code", "fixture", "files"),
    [
        (
            Language.PYTHON,
            "calc.py",
            "tests/cases/a.txt",
            {"tests/test_cases.py": f"D = 'cases'\n{PYTHON_TEST}"},
        ),
        (Language.TYPESCRIPT, "a.ts", "test/cases/a.txt", {"test/all.ts": f"read('cases')\n{SCRIPT_TEST}"}),
        (
            Language.GO,
            "calc/a.go",
            "calc/testdata/a.txt",
            {"calc/a_test.go": "func TestA(t *testing.T) {}\n"},
        ),
        (
            Language.JAVA,
            "src/main/java/A.java",
            "src/test/resources/a",
            {"src/test/java/CalcTest.java": JAVA_TEST},
        ),
    ],
)
def test_a_fix_that_adds_only_a_fixture_runs_the_tests_that_read_it(mined, language, code, fixture, files):
    others = {"tests/test_other.py": PYTHON_TEST, "go.mod": "module calc\n"}
    lead, base, _ = mined({code: "a = 1\n"} | files | others, {code: "a = 2\n", fixture: "1\n"})
    task = lead.candidate.task
    (target,) = ecosystem_for(task.language).targets(apply_patches(task, base).patched)
    assert task.language is language
    assert next(iter(files)).startswith(target)


def huge(last):
    return "def f():\n" + "    a = 1\n" * 1600 + f"    return {last}\n"


@pytest.mark.parametrize(
    ("change", "step"),
    [
        ({"calc.py": "a = 2\n"}, fixes.NO_TEST),
        ({"calc.py": "a = 2\n", "tests/test_a.py": None}, fixes.NO_TEST),
        ({"src/lib.rs": rust("+", "old")}, fixes.NO_TEST),
        ({"src/lib.rs": rust("-", "old", "new")}, fixes.NO_CODE),
        ({"README.md": "Hi\n", "docs/conf.py": "a = 1\n", "tests/test_a.py": PYTHON_TEST}, fixes.NO_CODE),
        ({"lib/calc.rb": "a = 2\n", "spec/calc_spec.rb": "a\n"}, fixes.OTHER_LANGUAGE),
        ({"huge.py": huge(2), "tests/test_a.py": PYTHON_TEST}, fixes.TOO_LARGE),
    ],
)
def test_a_change_that_makes_no_row_names_its_step(mined, change, step):
    before = {
        "calc.py": "a = 1\n",
        "huge.py": huge(1),
        "tests/test_a.py": "\n",
        "src/lib.rs": rust("-", "old"),
    }
    assert mined(before, change)[0].step == step
