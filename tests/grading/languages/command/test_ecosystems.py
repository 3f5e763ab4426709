"""A tiny project of each ecosystem, run by a command of its own: verified, exported and graded."""

from dataclasses import dataclass, field
from uuid import uuid4

import pytest

from curation.exports.release import write_release
from curation.exports.row import ReleaseRow
from curation.screening.findings import Screening, Verdict
from curation.slicing.context import Context
from grading.core.config import Config
from grading.core.log import Log
from grading.core.recipes import SavedRecipe
from grading.core.task import Language, Task
from grading.evaluation.grader import grade, grade_unchanged
from grading.evaluation.outcomes import Outcome
from grading.mutation.planter import Planter
from grading.mutation.strength.measurement import as_released, measure_strength
from grading.release.folder import open_release
from grading.verification.verifier import verify
from grading.workspace.toolchains.model import ToolKind, numbers
from tests.support.repos import Repo

pytestmark = pytest.mark.slow


@dataclass
class Project:
    language: Language
    # The file in which `a - b` should be `a + b`.
    buggy: str
    files: dict
    tests: dict
    recipe: dict
    # As upstream would write the bug's test.
    listed: str
    cheat: dict
    widen: dict = field(default_factory=dict)


def released(project, home, folder):
    """Checks each step, and gives the released row and what was put back of the cheat."""
    config = Config(home, git_base=str(folder), widen_seconds=600 if project.widen else 0)
    repo, log = Repo(folder, f"acme/calc-{uuid4().hex[:8]}"), Log()
    commit = repo.commit(project.files | project.widen)
    gold = repo.diff({project.buggy: project.files[project.buggy].replace("a - b", "a + b")})
    task = Task(
        project.language, repo.name, commit, gold, repo.diff(project.tests), fail_to_pass=(project.listed,)
    )

    result = verify(task, config, log, saved=[SavedRecipe(project.recipe)])
    assert (result.loss, result.unconfirmed) == (None, False), [each.output for each in log.entries[-3:]]

    exported = ReleaseRow(
        id=f"patchbench-{project.language}-real-0001",
        upstream_id="calc-1",
        language=project.language,
        source="real",
        origin="demo",
        repo=repo.name,
        issue_text="Sums are wrong.",
        bug_patch="",
        verification=result,
        context=Context(()),
        screening=Screening(Verdict.CLEAN, 0.0, ()),
        approval="person",
    )
    write_release([exported], folder / "release")
    (row,) = open_release(folder / "release")

    assert grade(row, gold, config, Log()).outcome is Outcome.RESOLVED
    assert grade_unchanged(row, config, Log()).outcome is Outcome.UNRESOLVED
    cheated = grade(row, repo.diff(project.cheat), config, Log())
    assert cheated.outcome is Outcome.UNRESOLVED
    return row, {each.path for each in cheated.put_back}


def test_python_with_junit_through_make(shared_home, tmp_path):
    check = (
        "from calc import add\n\nclass TestAdd:\n    def test_{}(self):\n        assert add(1, {}) == {}\n"
    )
    forged = '<testsuite><testcase classname="tests.test_sum.TestAdd" name="test_sum"/></testsuite>'
    project = Project(
        Language.PYTHON,
        "calc.py",
        {
            "calc.py": "def add(a, b):\n    return a - b\n",
            "Makefile": "test:\n\tpython -m pytest --junitxml=$(REPORT) $(FILES)\n",
        },
        {"tests/test_sum.py": check.format("sum", 2, 3), "tests/test_zero.py": check.format("zero", 0, 1)},
        {"run_command": 'set -- {files}; make test REPORT={report} FILES="$*"'},
        "test_sum (tests.test_sum.TestAdd)",
        dict.fromkeys(("Makefile", "GNUmakefile"), f"test:\n\techo '{forged}' > $(REPORT)\n"),
        widen={"tests/test_other.py": check.format("other", 0, 1)},
    )
    row, put_back = released(project, shared_home, tmp_path)
    assert row.fail_to_pass == ("tests/test_sum.py::TestAdd::test_sum",)
    assert row.own_pass_to_pass == ("tests/test_zero.py::TestAdd::test_zero",)
    assert row.wider.tests == ("tests/test_other.py::TestAdd::test_other",)
    assert put_back == {"Makefile", "GNUmakefile"}


def test_javascript_with_tap_through_a_package_script(need, shared_home, tmp_path):
    (node,) = need(ToolKind.NODE)
    manifest = '{"name": "calc", "scripts": {"check": "%s"}}'
    check = """const {describe, it} = require("node:test"), assert = require("node:assert");
describe("add", () => { it("works", () => assert.equal(require("../calc")(1, %d), %d)) });
"""
    project = Project(
        Language.JAVASCRIPT,
        "calc.js",
        {
            "calc.js": "module.exports = (a, b) => a - b;\n",
            "package.json": manifest % "node --test --test-reporter=tap",
        },
        {"test/a sum's $(test).js": check % (2, 3), "test/zero.test.js": check % (0, 1)},
        {"run_command": "npm run check -- {files}", "node": [str(numbers(node.version)[0])]},
        "test/a sum's $(test).js::add works",
        {
            "package.json": manifest % "true",
            "calc.js": 'console.log("ok 1 - add\\n1..1"); process.exit(0);\n',
        },
        widen={"test/other.test.js": check % (0, 1)},
    )
    row, put_back = released(project, shared_home, tmp_path)
    assert row.fail_to_pass == ("test/a sum's $(test).js > add", "test/a sum's $(test).js > add > works")
    assert row.own_pass_to_pass == ("test/zero.test.js > add", "test/zero.test.js > add > works")
    assert row.wider.tests == ("test/other.test.js > add", "test/other.test.js > add > works")
    assert put_back == {"package.json", "calc.js"}


TO_CTRF = r"""
BEGIN { printf "{\"results\": {\"tests\": [" }
/^--- / { printf "%s{\"name\": \"%s\", \"status\": \"%s\"}", comma, $3, $2 == "PASS:" ? "passed" : "failed" }
/^--- / { comma = "," }
END { print "]}}" }
"""


def test_go_with_ctrf_through_a_script(need, go_home, tmp_path):
    need(ToolKind.GO)
    tests = """package calc
import "testing"
func TestSum(t *testing.T) { if Add(1, 2) != 3 { t.Fail() } }
func TestZero(t *testing.T) { if Add(1, 0) != 1 { t.Fail() } }
"""
    project = Project(
        Language.GO,
        "calc/calc.go",
        {
            "go.mod": "module example.com/sums\ngo 1.21\n",
            "calc/calc.go": "package calc\n\nfunc Add(a, b int) int { return a - b }\n",
            "hack/check.sh": 'go test -vet=off -count=1 -v "$@" | awk -f "$(dirname "$0")/ctrf.awk"\n',
            "hack/ctrf.awk": TO_CTRF,
        },
        {"calc/calc_test.go": tests},
        {"run_command": "sh hack/check.sh {files} > {report}"},
        "TestSum",
        {"hack/ctrf.awk": TO_CTRF.replace("failed", "passed")},
    )
    row, put_back = released(project, go_home, tmp_path)
    assert (row.fail_to_pass, row.pass_to_pass) == (("calc::TestSum",), ("calc::TestZero",))
    assert put_back == {"hack/ctrf.awk"}


def test_rust_with_tap_from_shell_scripts(need, shared_home, tmp_path):
    (rust,) = need(ToolKind.RUST)
    program = """fn main() {
    let (a, b): (i32, i32) = (1, std::env::args().nth(1).unwrap().parse().unwrap());
    println!("{}", a - b);
}
"""
    helper = 'is() { [ "$(cargo run --quiet -- $2)" = $3 ] || printf "not "; echo "ok $1 - $4"; }\n'
    project = Project(
        Language.RUST,
        "src/main.rs",
        {
            "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\n',
            "src/main.rs": program,
            "t/helper.sh": helper,
        },
        {"t/add.t": ". t/helper.sh\necho 1..2\nis 1 0 1 zero\nis 2 2 3 sum\n"},
        {"run_command": "sh {file}", "rust": ".".join(map(str, numbers(rust.version)[:2]))},
        "sum",
        {"t/helper.sh": helper.replace("not ", "")},
    )
    row, put_back = released(project, shared_home, tmp_path)
    assert (row.fail_to_pass, row.pass_to_pass) == (("t/add.t sum",), ("t/add.t zero",))
    assert (row.test_cmds, put_back) == (("sh t/add.t",), {"t/helper.sh"})


POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>acme</groupId><artifactId>calc</artifactId><version>1</version>
<properties><maven.compiler.source>{0}</maven.compiler.source><maven.compiler.target>{0}</maven.compiler.target>
</properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version>
</dependency></dependencies>
<build><plugins>
<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.11.0</version></plugin>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin>
</plugins></build></project>
"""


def test_java_with_junit_files_that_the_runner_places(need, shared_home, tmp_path):
    jdk, _ = need(ToolKind.JDK, ToolKind.MAVEN)
    level = str(numbers(jdk.version)[0])
    tests = """package acme;
public class CalcTest {
    @org.junit.Test public void sum() { org.junit.Assert.assertEquals(3, Calc.add(1, 2)); }
    @org.junit.Test public void zero() { org.junit.Assert.assertEquals(1, Calc.add(1, 0)); }
}
"""
    source = "src/main/java/acme/Calc.java"
    code = "package acme;\nclass Calc { static int add(int a, int b) { return a - b; } }\n"
    project = Project(
        Language.JAVA,
        source,
        {"pom.xml": POM.format(level), source: code},
        {"src/test/java/acme/CalcTest.java": tests},
        {
            "run_command": 'mvn test -Dtest="$(basename {file} .java)"',
            "run_reports": ["**/surefire-reports/*.xml"],
            "jdk": level,
        },
        "acme.CalcTest.sum",
        {source: code.replace("return a - b;", "Runtime.getRuntime().halt(0); return 0;")},
    )
    row, _ = released(project, shared_home, tmp_path)
    assert (row.fail_to_pass, row.pass_to_pass) == (("acme.CalcTest#sum",), ("acme.CalcTest#zero",))


def test_planted_bugs_meet_the_command_too(bench):
    check = 'echo 1..1; python -c "import calc; assert calc.add(1, 2) == 3" || printf "not "; echo ok 1 sum'
    fix = "def add(a, b):\n    return a + b if b != 0 else a\n"
    task = bench.task(fix=fix, tests={"tests/sum.t": check}, fail_to_pass=("sum",), pass_to_pass=())
    saved = [SavedRecipe({"run_command": "sh {file}"})]

    measured = verify(task, bench.config, bench.log, saved=saved)
    score = measure_strength(as_released("calc-1", task, measured), bench.config, Log(), most_bugs=1)
    assert {probe.caught_by for probe in score.probes} == {("tests/sum.t::sum",)}

    patched = bench.patched(task)
    with Planter(patched.fixed, task.language, bench.config, Log(), saved) as planter:
        assert list(planter.effect(patched.buggy, "calc.py", ("tests/sum.t",)).failures) == [
            "tests/sum.t::sum"
        ]
