"""Commands on small projects, with the real toolchains."""

import subprocess
from dataclasses import replace

import pytest

from grading.core.log import Log
from grading.core.task import Language, Task
from grading.evaluation.execution.workbench import Workbench
from grading.languages.interface import WorkArea
from grading.languages.registry import ecosystem_for
from grading.release.folder import open_release
from grading.release.row import ReleasedRow
from grading.runs.repeats import build_testbed
from grading.runs.states import apply_patches
from grading.workspace.git.tree import open_tree
from grading.workspace.toolchains.model import ToolKind, numbers
from tests.grading.languages.java import projects as java
from tests.grading.languages.java.test_builds import ANT, JUNIT, LEVEL, LIBRARIES, LIMIT, limit
from tests.grading.languages.java.test_toolchains import PLUGINS
from tests.grading.languages.javascript import projects as javascript
from tests.grading.languages.rust import crates as rust
from tests.support.repos import Repo

pytestmark = pytest.mark.slow

# It does not compile without the fix, which brings Limit.
JAVA_TEST = """package acme;
public class CalcTest {
    @org.junit.Test public void bound() { org.junit.Assert.assertEquals(1, Limit.MOST); }
}
"""
JAVA_BUILDS = {
    "maven": java.maven_modules(
        f"<properties>{LEVEL}</properties>{PLUGINS}", java.dependencies("acme:core:1-SNAPSHOT", JUNIT)
    ),
    "gradle": {
        "settings.gradle": "include 'core', 'app'\n",
        "build.gradle": "subprojects { apply plugin: 'java'; repositories { mavenCentral() } }\n",
        "app/build.gradle": f"dependencies {{ implementation project(':core'), '{JUNIT}' }}\n",
    },
    "ant": {"build.xml": ANT.replace("*.class", "*Test.class"), "scripts/libraries.xml": LIBRARIES},
}


@pytest.fixture
def workbench(demo, tmp_path):
    """For a row with the environment and the commands that its verification would publish."""

    def make(language, files, fix, tests, **recipe):
        config = replace(demo.config, git_base=str(tmp_path / "repositories"))
        repo = Repo(tmp_path / "repositories", f"acme/{tmp_path.name}")
        task = Task(language, repo.name, repo.commit(files), repo.diff(fix), repo.diff(tests))
        patched = apply_patches(task, open_tree(task.repo, task.base_commit, config, Log())).patched
        ecosystem = ecosystem_for(language)
        proposed = ecosystem.propose(patched)
        (area := tmp_path / "area").mkdir()
        testbed = build_testbed(
            ecosystem,
            replace(proposed, recipe=proposed.recipe | recipe),
            (patched.buggy, patched.fixed),
            WorkArea(config, Log(), area),
        )
        bench = Workbench(open_release(demo.folder), demo.real.id, tmp_path / "work", config)
        bench.row = ReleasedRow(
            id="row",
            language=language,
            repo=task.repo,
            base_commit=task.base_commit,
            gold_patch=task.gold_patch,
            test_patch=task.test_patch,
            fail_to_pass=(),
            test_cmds=testbed.test_commands(ecosystem.targets(patched)),
            environment=testbed.environment,
        )
        return bench

    return make


def assert_fails_then_passes(bench, fix, sign):
    def git(*words, stdin=None):
        return subprocess.check_output(["git", "-C", bench.work, *words], input=stdin, text=True)

    tests = ["bash", "-ec", "\n".join(bench.row.test_cmds)]
    before = bench.run(tests)
    assert before.exit_code and sign in before.output, before.output
    assert bench.run(["git", "rev-parse", "HEAD^{tree}"]).output == git("rev-parse", "HEAD^{tree}")
    git("apply", stdin=bench.row.gold_patch)
    after = bench.run(tests)
    assert after.exit_code == 0, after.output
    git("add", "--all")
    assert git("diff", "--cached", "--name-only").split() == sorted(fix)


@pytest.mark.parametrize(
    ("tool", "commands"),
    [("maven", ["mvn --batch-mode --quiet test-compile"]), ("gradle", []), ("ant", [])],
)
def test_java_whose_tests_compile_only_with_the_fix(need, workbench, tool, commands):
    need(ToolKind.JDK, ToolKind.MAVEN)
    files = JAVA_BUILDS[tool] | {
        java.CALC: java.BUGGY,
        java.TESTS: JAVA_TEST.replace("Limit.MOST", "Calc.add(1, 0)"),
    }
    fix = {LIMIT: limit(1)}
    bench = workbench(Language.JAVA, files, fix, {java.TESTS: JAVA_TEST}, commands=commands)

    assert_fails_then_passes(bench, fix, "cannot find symbol")


def test_maven_shows_no_later_release_of_the_project(need, demo, workbench):
    need(ToolKind.JDK, ToolKind.MAVEN)
    files, fix = JAVA_BUILDS["maven"] | {java.CALC: java.BUGGY}, {LIMIT: limit(1)}
    others = set(demo.config.cache.glob("downloads/maven-*/"))
    bench = workbench(Language.JAVA, files, fix, {java.TESTS: JAVA_TEST})
    [store] = set(demo.config.cache.glob("downloads/maven-*/")) - others
    for version in ("0.9", "1", "1.10"):
        (folder := store / "acme/core" / version).mkdir(parents=True)
        (folder / "core.jar").write_text(version)

    assert bench.run(["sh", "-c", f"cat {store}/acme/core/*/core.jar"]).output == "0.9"
    assert_fails_then_passes(bench, fix, "cannot find symbol")


def test_javascript_whose_fix_adds_a_dependency(need, workbench):
    (node,) = need(ToolKind.NODE)
    scripts = {"test": "node --test"}
    files = {".nvmrc": str(numbers(node.version)[0]), "add.js": javascript.BUGGY}
    files["package.json"] = javascript.manifest(scripts, {"is-number": "7.0.0"})
    fix = {
        "package.json": javascript.manifest(scripts, {"is-number": "7.0.0", "isarray": "2.0.5"}),
        "add.js": f"require('isarray');\n{javascript.FIXED}",
    }
    test = "require('node:test')('sum', () => require('assert').equal(require('../add').add(1, 2), 3));"
    bench = workbench(Language.JAVASCRIPT, files, fix, {"test/add.test.js": test})

    assert bench.run(["grep", "-c", "isarray", "package.json"]).output == "0\n"
    assert_fails_then_passes(bench, fix, "-1 == 3")


def test_rust_whose_fix_adds_a_dependency(need, demo, workbench):
    need(ToolKind.RUST)
    files = {"Cargo.toml": rust.manifest("calc"), "src/lib.rs": ""}
    fix = {
        "Cargo.toml": rust.manifest("calc", '[dependencies]\nitoa = "=1.0.6"'),
        "src/lib.rs": f"pub use itoa;\n{rust.FIXED}",
    }
    test = "#[test] fn sum() { assert_eq!(calc::add(1, 2), 3); }"
    bench = workbench(Language.RUST, files, fix, {"tests/sum.rs": test})
    [pool] = (path.parent for path in demo.config.cache.glob("cargo/*/*/sources/itoa-1.0.6"))
    (later := pool / "calc-0.2.0").mkdir()
    (later / "lib.rs").write_text(rust.FIXED)

    assert bench.run(["ls", str(later)]).output == ""
    assert_fails_then_passes(bench, fix, "cannot find function")


def test_go_shows_no_release_of_the_project_that_another_row_fetched(need, demo, workbench):
    need(ToolKind.GO)
    buggy = "package calc\nfunc Add(a, b int) int { return a - b }\n"
    files, fix = {"go.mod": "module example.test/Calc\ngo 1.18\n"}, {"add.go": buggy.replace("-", "+")}
    test = 'package calc\nimport "testing"\nfunc TestSum(t *testing.T) { if Add(1, 2) != 3 { t.Fail() } }\n'
    bench = workbench(Language.GO, files | {"add.go": buggy}, fix, {"add_test.go": test})
    cache = demo.config.cache / bench.run(["go", "env", "GOMODCACHE"]).output.strip()
    names = ("example.test/!calc/v2@v2.0.0/add.go", "cache/download/example.test/!calc/@v/v1.1.0.zip")
    for name in (*names, other := "example.test/other@v1.0.0/add.go"):
        (cache / name).parent.mkdir(parents=True)
        (cache / name).write_text(fix["add.go"])

    found = bench.run(["grep", "-rlsF", "a + b", *(str(cache / name) for name in (*names, other))])

    assert found.output == f"{cache / other}\n"
    assert_fails_then_passes(bench, fix, "FAIL")
