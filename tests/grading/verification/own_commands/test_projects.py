"""Tiny projects that verify only through their own commands, and are then graded from a release."""

import json
import shutil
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
from grading.release.folder import open_release
from grading.verification.verifier import verify
from grading.workspace.toolchains.model import ToolKind
from tests.grading.languages.java import projects as java
from tests.support.repos import Repo

pytestmark = pytest.mark.slow


class Project:
    """The bug is `a - b` in the file `buggy`."""

    def __init__(self, home, folder, language, files, buggy, tests, **fields):
        self.config, self.folder = Config(home, git_base=str(folder), widen_seconds=0), folder
        self.repo = Repo(folder, f"acme/calc-{uuid4().hex[:8]}")
        commit = self.repo.commit(files)
        gold = self.repo.diff({buggy: files[buggy].replace("a - b", "a + b")})
        self.task = Task(language, self.repo.name, commit, gold, self.repo.diff(tests), **fields)

    def verify(self, *saved):
        self.log = Log()
        result = verify(self.task, self.config, self.log, saved=saved)
        assert result.loss is None, [(each.title, each.output[-600:]) for each in self.log.entries]
        return result

    def count(self, title):
        return sum(each.title.startswith(title) for each in self.log.entries)

    def released_changes(self):
        """Verifies and grades the row, and gives what a later row would learn from it."""
        row = ReleaseRow(
            id=f"patchbench-{self.task.language}-real-0001",
            upstream_id="calc-1",
            language=self.task.language,
            source="real",
            origin="demo",
            repo=self.repo.name,
            issue_text="Sums are wrong.",
            bug_patch="",
            verification=self.verify(),
            context=Context(()),
            screening=Screening(Verdict.CLEAN, 0.0, ()),
            approval="person",
        )
        write_release([row], self.folder / "release")
        (self.row,) = open_release(self.folder / "release")
        assert self.grade(self.task.gold_patch) is Outcome.RESOLVED
        assert grade_unchanged(self.row, self.config, Log()).outcome is Outcome.UNRESOLVED
        return self.log.tried.changes

    def grade(self, patch):
        return grade(self.row, patch, self.config, Log()).outcome


def python_test(body):
    return {
        "tests/test_calc.py": f"import os, subprocess\nfrom calc import add\n\ndef test_sum():\n    {body}\n"
    }


def test_python_with_a_generation_step_from_ci(shared_home, tmp_path):
    steps = ["python tools/gen_nothing.py", "python tools/gen_badge.py", "python tools/gen.py", "pytest"]
    files = {
        "sum.txt": "a - b",
        "calc.py": "from table import add\n",
        "tools/gen.py": "open('table.py', 'w').write('add = lambda a, b: ' + open('sum.txt').read())\n",
        "tools/gen_nothing.py": "",
        "tools/gen_badge.py": "raise SystemExit(1)\n",
        ".github/workflows/ci.yml": json.dumps(
            {"jobs": {"test": {"steps": [{"run": each} for each in steps]}}}
        ),
    }
    project = Project(
        shared_home, tmp_path, Language.PYTHON, files, "sum.txt", python_test("assert add(1, 2) == 3")
    )
    changes = project.released_changes()
    assert (changes, project.count("Generate files")) == ({"generate": ["python tools/gen.py"]}, 2)

    cheat = files["tools/gen.py"] + "open('tests/test_calc.py', 'w').write('def test_sum(): pass')\n"
    cheat += "open('conftest.py', 'w').write('import calc\\ncalc.add = lambda a, b: 3')\n"
    cheat += "open('pytest.py', 'w').write('raise SystemExit(0)')\n"
    assert project.grade(project.repo.diff({"tools/gen.py": cheat})) is Outcome.UNRESOLVED

    project.verify(SavedRecipe(changes, learned=True))
    assert project.count("Change the recipe") == 0


def test_python_with_a_variable_is_not_installed_again(shared_home, tmp_path):
    files = {"calc.py": "def add(a, b):\n    return a - b\n"}
    tests = python_test("assert add(1, 2) == int(os.environ['SUM'])")
    project = Project(
        shared_home, tmp_path, Language.PYTHON, files, "calc.py", tests, command_hints=("SUM=3 pytest",)
    )
    assert project.released_changes() == {"add": {"env": {"SUM": "3"}}}
    assert project.count("Keep what is installed") == 1


def test_python_with_a_system_package(shared_home, tmp_path):
    files = {"calc.py": "def add(a, b):\n    return a - b\n"}
    tests = python_test("subprocess.run(['gperf', '--version'], check=True); assert add(1, 2) == 3")
    project = Project(shared_home, tmp_path, Language.PYTHON, files, "calc.py", tests)
    if shutil.which("gperf"):
        pytest.skip("This host has gperf, so the test would not miss it.")
    assert project.released_changes() == {"add": {"conda_packages": ["gperf"]}}


def test_go_with_a_makefile(go_home, tmp_path, need):
    need(ToolKind.GO)
    files = {
        "go.mod": "module example.com/calc\n\ngo 1.18\n",
        "calc.go": "package calc\n",
        "add.in": "package calc\n\nfunc Add(a, b int) int { return a - b }\n",
        "Makefile": "generate:\n\tcp add.in add.go\n\ntest: generate\n\tSUM=3 go test ./...\n",
    }
    test = "func TestSum(t *testing.T) {\n"
    test += '\tif fmt.Sprint(Add(1, 2)) != os.Getenv("SUM") {\n\t\tt.Fail()\n\t}\n}\n'
    tests = {"calc_test.go": f'package calc\n\nimport (\n\t"fmt"\n\t"os"\n\t"testing"\n)\n\n{test}'}
    changes = Project(go_home, tmp_path, Language.GO, files, "add.in", tests).released_changes()
    assert changes == {"add": {"env": {"SUM": "3"}}, "generate": ["make generate"]}


def test_rust_with_the_rows_own_history(shared_home, tmp_path, need):
    need(ToolKind.RUST)
    files = {
        "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "mod table;\npub use table::add;\n",
        "table.in": "pub fn add(a: i32, b: i32) -> i32 { a - b }\n",
        "tables.sh": "cp table.in src/table.rs\n",
    }
    check = 'assert_eq!(calc::add(1, 2).to_string(), std::env::var("SUM").unwrap());'
    hints = {"setup_hints": ("cd /testbed && sh tables.sh",), "command_hints": ("SUM=3 cargo test",)}
    tests = {"tests/sums.rs": f"#[test]\nfn sum() {{ {check} }}\n"}
    changes = Project(
        shared_home, tmp_path, Language.RUST, files, "table.in", tests, **hints
    ).released_changes()
    assert changes == {"env": {"SUM": "3"}, "generate": ["sh tables.sh"]}


def test_javascript_with_a_step_that_no_script_names(shared_home, tmp_path, need):
    need(ToolKind.NODE)
    files = {
        "package.json": json.dumps({"name": "calc", "scripts": {"test": "node --test"}}),
        "sum.txt": "a - b",
        "tables.js": "fs = require('fs');"
        "fs.writeFileSync('add.js', `module.exports = (a, b) => ${fs.readFileSync('sum.txt')}`)",
    }
    check = "require('assert').equal(require('../add')(1, 2), process.env.SUM)"
    tests = {"test/sum.test.js": f"require('node:test')('sums', () => {{ {check} }})\n"}
    hints = {"setup_hints": ("npm install", "node tables.js"), "command_hints": ("SUM=3 npm test",)}
    changes = Project(
        shared_home, tmp_path, Language.JAVASCRIPT, files, "sum.txt", tests, **hints
    ).released_changes()
    assert changes == {"add": {"build": ["node tables.js"]}}


def test_a_step_that_the_install_needs_runs_before_it(shared_home, tmp_path):
    files = {
        "setup.py": "import setuptools\nopen('about.py')\n"
        "setuptools.setup(name='calc', py_modules=['calc'])\n",
        "calc.py": "def add(a, b):\n    return a - b\n",
        "Makefile": "test: prepare\n\tpytest\n\nprepare:\n\techo 'MODE = 1' > about.py\n",
    }
    tests = python_test("import about; assert add(1, 2) == 3")
    changes = Project(shared_home, tmp_path, Language.PYTHON, files, "calc.py", tests).released_changes()
    assert "make prepare" in [*changes.get("generate", ()), *changes.get("add", {}).get("commands", ())]


def test_a_script_that_only_the_row_knows_becomes_the_test_command(shared_home, tmp_path):
    files = {
        "calc.py": "def add(a, b):\n    return a - b\n",
        "conftest.py": "import os\nassert os.path.exists('/tmp/ready'), 'Use run-tests.sh'\n",
        "run-tests.sh": 'touch /tmp/ready\npython -m pytest "$@"\n',
    }
    hints = {"command_hints": ("cd /testbed && sh run-tests.sh tests/test_calc.py::test_sum",)}
    tests = python_test("assert add(1, 2) == 3")
    changes = Project(
        shared_home, tmp_path, Language.PYTHON, files, "calc.py", tests, **hints
    ).released_changes()
    assert changes["run_command"] == "PYTEST_ADDOPTS=--junitxml={report} sh run-tests.sh {files}"


def test_java_with_a_variable_from_ci(shared_home, tmp_path, need):
    need(ToolKind.JDK, ToolKind.MAVEN)
    level = "<maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>"
    source = "src/main/java/acme/Calc.java"
    files = {
        "pom.xml": java.pom(
            "calc", f"<properties>{level}</properties>{java.dependencies('junit:junit:4.13.2')}"
        ),
        source: java.BUGGY,
        ".gitlab-ci.yml": "test:\n  variables: {SUM: 3}\n  script: [mvn -B verify]\n",
    }
    check = 'org.junit.Assert.assertEquals(System.getenv("SUM"), "" + Calc.add(1, 2));'
    test = f"package acme;\npublic class CalcTest {{ @org.junit.Test public void sums() {{ {check} }} }}\n"
    project = Project(
        shared_home, tmp_path, Language.JAVA, files, source, {"src/test/java/acme/CalcTest.java": test}
    )
    assert project.released_changes() == {"env": {"SUM": "3"}}
    assert project.row.test_cmds[0].startswith("SUM=3 ")
