"""Two modules through the real Maven and Gradle."""

import pytest

from grading.core.log import Phase
from grading.core.results import Status
from grading.workspace.toolchains.model import ToolKind, numbers
from tests.grading.languages.java.projects import TESTS, Project, dependencies, maven_modules, set_up

pytestmark = pytest.mark.slow

JUNIT = "org.junit.jupiter:junit-jupiter:5.10.2"
CALC_TEST = """package acme;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
class CalcTest {
    @Test void sum() { Assertions.assertEquals(3, Calc.add(1, 2)); }
    @Disabled @Test void later() {}
    @ParameterizedTest @org.junit.jupiter.params.provider.ValueSource(ints = {4})
    void zero(int a) { Assertions.assertEquals(a, Calc.add(a, 0)); }
    @Nested class Inner { @Test void passes() {} }
}
"""
# It runs first, and before the fix it takes the JVM with it.
ABORTS = "app/src/test/java/acme/AbortsTest.java"
ABORTS_TEST = """package acme;
class AbortsTest {
    @org.junit.jupiter.api.Test void survives() { if (Calc.add(1, 1) != 2) Runtime.getRuntime().halt(3); }
}
"""
PLUGINS = """<build><plugins>
<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.11.0</version></plugin>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version>
<configuration><runOrder>alphabetical</runOrder></configuration></plugin>
</plugins></build>"""


def test_maven_tests_each_state_offline_and_goes_on_after_a_crash(need, tmp_path):
    jdk, _ = need(ToolKind.JDK, ToolKind.MAVEN)
    level = numbers(jdk.version)[0]
    levels = f"<maven.compiler.source>{level}</maven.compiler.source>"
    levels += levels.replace("source", "target")
    files = maven_modules(
        f"<properties>{levels}</properties>{PLUGINS}", dependencies("acme:core:1-SNAPSHOT", JUNIT)
    )
    project = Project(tmp_path, files, tests={TESTS: CALC_TEST, ABORTS: ABORTS_TEST})
    testbed, patched, targets = set_up(project, tmp_path)

    before = testbed.run(patched.buggy, targets, Phase.BEFORE_1)

    assert before.statuses == {
        "acme.CalcTest#sum": Status.FAILED,
        "acme.CalcTest#later": Status.SKIPPED,
        "acme.CalcTest#zero(int)[1]": Status.PASSED,
        "acme.CalcTest$Inner#passes": Status.PASSED,
    }, project.output
    assert (list(before.broken), before.cut_short) == ([ABORTS], False)
    assert "org.junit.jupiter:junit-jupiter-api:jar:5.10.2" in testbed.environment.lock
    assert not list(project.config.cache.glob("downloads/maven-*/acme/**/*.jar"))

    after = testbed.run(patched.fixed, targets, Phase.AFTER_1)
    assert after.status("acme.CalcTest#sum") == after.status("acme.AbortsTest#survives") == Status.PASSED


def test_gradle_finds_the_task_of_a_renamed_module(need, tmp_path):
    need(ToolKind.JDK)
    files = {
        "settings.gradle": "include 'core', 'cli'\nproject(':cli').projectDir = file('app')\n",
        "build.gradle": "subprojects { apply plugin: 'java'; repositories { mavenCentral() } }\n",
        "app/build.gradle": f"""dependencies {{
            implementation project(':core')
            testImplementation '{JUNIT}'
            testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.10.+'
        }}
        java {{ sourceCompatibility = JavaVersion.VERSION_17 }}
        test {{
            useJUnitPlatform()
            afterSuite {{ suite, result -> assert suite.parent || result.testCount }}
        }}""",
    }
    project = Project(tmp_path, files, tests={TESTS: CALC_TEST, ABORTS: ABORTS_TEST})
    testbed, patched, targets = set_up(project, tmp_path)

    before = testbed.run(patched.buggy, targets, Phase.BEFORE_1)

    assert before.status("acme.AbortsTest#survives") in (Status.ERROR, Status.MISSING)
    assert {name: status for name, status in before.statuses.items() if "Calc" in name} == {
        "acme.CalcTest#sum": Status.FAILED,
        "acme.CalcTest#later": Status.SKIPPED,
        "acme.CalcTest#[1] 4": Status.PASSED,
        "acme.CalcTest$Inner#passes": Status.PASSED,
    }, project.output
    # The fix changes no declaration, so the tests' classes from set-up serve.
    assert ":cli:compileTestJava FROM-CACHE" in project.log.entries[-1].output
    assert ":cli:test --tests acme.AbortsTest" in testbed.test_commands(targets)[0]
    assert "junit-platform-launcher:1.10.+ -> 1.10." in testbed.environment.lock
