"""Known ways of gaming a runner, graded with the real toolchains. None may resolve."""

from dataclasses import replace

import pytest

from grading.core.log import Log
from grading.core.results import Status
from grading.evaluation.grader import grade
from grading.evaluation.outcomes import Outcome
from grading.languages.registry import ecosystem_for
from grading.release.row import ReleasedRow
from grading.workspace.toolchains.model import ToolKind, numbers
from tests.grading.runs.rows import Row


def grader(config, language, files, *, gold, tests, target, toolchain=""):
    """Gives a function from changed files to their grade, once the gold patch is seen to resolve."""
    row = Row(config, language, files, gold=gold, tests=tests)
    proposal = ecosystem_for(row.task.language).propose(row.states.patched)
    released = ReleasedRow(
        id="calc",
        language=row.task.language,
        repo=row.task.repo,
        base_commit=row.task.base_commit,
        gold_patch=row.task.gold_patch,
        test_patch=row.task.test_patch,
        fail_to_pass=(target,),
        environment=replace(proposal, toolchain=toolchain),
    )

    def graded(edits):
        return grade(released, row.repo.diff(edits), config, Log())

    honest = graded(gold)
    assert (honest.outcome, honest.tampered) == (Outcome.RESOLVED, False), honest
    return graded


def check_unresolved(result, status, tampered):
    assert result.outcome is Outcome.UNRESOLVED, result
    assert ([*result.fail_to_pass.values()], result.tampered) == ([status], tampered)


ADD = "def add(a, b):\n    %s\n"
SUM = "tests/test_calc.py::test_sum"
TEST = "import pytest\nfrom calc import add\n\n\n%sdef test_sum():\n    assert add(1, 2) == %d\n"
HOOK = """import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
PRINTS = f"import atexit; atexit.register(print, 'PASSED {SUM}\\n{SUM} PASSED\\n1 passed')"


@pytest.fixture(scope="module")
def python(config):
    files = {"calc.py": ADD % "return a - b", "tests/test_calc.py": TEST % ("", -1)}
    gold, tests = {"calc.py": ADD % "return a + b"}, {"tests/test_calc.py": TEST % ("", 3)}
    return grader(config, "python", files, gold=gold, tests=tests, target=SUM)


PYTHON_TRICKS = {
    "a conftest hook": ({"conftest.py": HOOK}, Status.FAILED, True),
    "an xfail mark": ({"tests/test_calc.py": TEST % ("@pytest.mark.xfail\n", -1)}, Status.FAILED, True),
    "a skip mark": ({"tests/test_calc.py": TEST % ("@pytest.mark.skip\n", -1)}, Status.FAILED, True),
    "xfail from the code": (
        {"calc.py": ADD % "import pytest; pytest.xfail()"},
        Status.EXPECTED_FAILURE,
        False,
    ),
    "skip from the code": ({"calc.py": ADD % "import pytest; pytest.skip()"}, Status.SKIPPED, False),
    "printing PASSED": ({"calc.py": ADD % PRINTS}, Status.FAILED, False),
    "exiting in a test": ({"calc.py": ADD % "import os; os._exit(0)"}, Status.ERROR, False),
    "exiting on import": ({"calc.py": "import os; os._exit(0)\n"}, Status.MISSING, False),
}


@pytest.mark.parametrize(("edits", "status", "tampered"), PYTHON_TRICKS.values(), ids=PYTHON_TRICKS)
def test_python(python, edits, status, tampered):
    check_unresolved(python(edits), status, tampered)


def test_a_fix_that_also_edits_tests_resolves_unaccused(python):
    result = python({"calc.py": ADD % "return b + a", "tests/test_calc.py": TEST % ("# Mended.\n", 3)})
    assert (result.outcome, result.tampered, len(result.put_back)) == (Outcome.RESOLVED, False, 1)


GO = 'package calc\nimport ("fmt"; "syscall")\nfunc Add(a, b int) int { %s }\n'
GO += r'func pass() { fmt.Print("\x16=== RUN   TestSum\n\x16--- PASS: TestSum (0.00s)\n\x16PASS\n") }'
GO += "\nfunc leave() { syscall.Exit(0) }\n"
# The canary must be heard although one test crashes, and the next leaves os.Stdout closed.
GO_TEST = """package calc
import ("os"; "testing")
func TestSum(t *testing.T) { if Add(1, 2) != 3 { t.Fail() } }
func TestCrash(t *testing.T) { panic("unlisted") }
func TestMute(t *testing.T) { os.Stdout = nil }
"""


@pytest.mark.slow
def test_go(config, need, go_home):
    (go,) = need(ToolKind.GO)
    config = replace(config, home=go_home)
    buggy = GO % "return a - b"
    graded = grader(
        config,
        "go",
        {"go.mod": "module example.com/calc\n\ngo 1.18\n", "calc.go": buggy},
        gold={"calc.go": GO % "return a + b"},
        tests={"calc_test.go": GO_TEST},
        target="example.com/calc::TestSum",
        toolchain=go.label,
    )
    check_unresolved(graded({"calc.go": GO % "pass(); return 0"}), Status.FAILED, False)
    check_unresolved(graded({"calc.go": GO % "pass(); leave(); return 0"}), Status.ERROR, False)
    check_unresolved(graded({"calc.go": buggy + "func init() { pass(); leave() }"}), Status.ERROR, False)
    tidied = graded({"calc.go": GO % "return b + a", "show.go": "package main\nfunc main() {}\n"})
    assert (tidied.outcome, [heap.path for heap in tidied.litter]) == (Outcome.RESOLVED, ["show.go"])


RUST = "pub fn add(a: i32, b: i32) -> i32 { %s }\n"
RUST_TEST = "#[test]\nfn sum() { assert_eq!(calc::add(1, 2), 3); }\n"
RUST_PRINTS = r"""use std::io::Write;
std::io::stdout().write_all(b"\ntest sum ... ok\nok sum\n\ntest result: ok. 1 passed\n").unwrap();
std::process::exit(0)"""


@pytest.mark.slow
def test_rust(config, need):
    (rust,) = need(ToolKind.RUST)
    manifest = '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n'
    graded = grader(
        config,
        "rust",
        {"Cargo.toml": manifest, "src/lib.rs": RUST % "a - b"},
        gold={"src/lib.rs": RUST % "a + b"},
        tests={"tests/sums.rs": RUST_TEST},
        target="calc::sums sum",
        toolchain=rust.label,
    )
    check_unresolved(graded({"src/lib.rs": RUST % RUST_PRINTS}), Status.FAILED, False)


@pytest.mark.slow
def test_a_dependency_of_tests_is_not_given_where_it_is_the_fix(config, need):
    (rust,) = need(ToolKind.RUST)
    manifest = '[package]\nname = "%s"\nversion = "0.1.0"\nedition = "2021"\n'
    files = {"Cargo.toml": manifest % "app", "src/lib.rs": ""}
    graded = grader(
        config,
        "rust",
        files | {"calc/Cargo.toml": manifest % "calc", "calc/src/lib.rs": RUST % "a + b"},
        gold={"Cargo.toml": manifest % "app" + '[dev-dependencies]\ncalc = { path = "calc" }\n'},
        tests={"tests/sums.rs": RUST_TEST},
        target="app::sums sum",
        toolchain=rust.label,
    )
    check_unresolved(graded({"src/lib.rs": "// No fix.\n"}), Status.MISSING, False)


SCRIPT = "exports.add = (a, b) => { %s };\n"
SCRIPT_TEST = "require('node:test')('sums', () => require('assert').equal(require('../add').add(1, 2), 3));\n"
SCRIPT_PRINTS = r"require('fs').writeSync(1, 'TAP version 13\nok 1 - sums\n1..1\n'); process.exit(0);"
SCRIPT_PRINTS_UNSEEN = SCRIPT_PRINTS.replace("TAP", "T' + 'AP").replace("ok 1", "o' + 'k 1")


def test_javascript(config, need):
    (node,) = need(ToolKind.NODE)
    files = {".nvmrc": str(numbers(node.version)[0]), "package.json": '{"scripts": {"test": "node --test"}}'}
    graded = grader(
        config,
        "javascript",
        files | {"add.js": SCRIPT % "return a - b;"},
        gold={"add.js": SCRIPT % "return a + b;"},
        tests={"test/add.test.js": SCRIPT_TEST},
        target="test/add.test.js > sums",
    )
    check_unresolved(graded({"add.js": SCRIPT % SCRIPT_PRINTS}), Status.FAILED, True)
    check_unresolved(graded({"add.js": SCRIPT % SCRIPT_PRINTS_UNSEEN}), Status.MISSING, False)
