"""Real builds that resist being driven, and what they need not compile twice."""

import re
from dataclasses import replace

import pytest

from grading.core.log import Phase
from grading.core.results import Status
from grading.core.task import SourceFile
from grading.languages.interface import InstallFailed, WorkArea
from grading.languages.java.ecosystem import Java
from grading.workspace.toolchains.model import ToolKind
from tests.grading.languages.java.projects import TESTS, Project, dependencies, maven_modules, pom, set_up

pytestmark = pytest.mark.slow

JUNIT = "junit:junit:4.13.2"
LIMIT = "core/src/main/java/acme/Limit.java"
SUM, BOUND = "acme.CalcTest#sum", "acme.CalcTest#bound"
CALC_TEST = """package acme;
public class CalcTest {
    @org.junit.Test public void sum() { org.junit.Assert.assertEquals(3, Calc.add(1, 2)); }
    @org.junit.Test public void bound() { org.junit.Assert.assertEquals(1, Limit.MOST); }
}
"""
SCALATEST = "org.scalatest:scalatest-funsuite_3:3.2.18"
SUITE = """package acme
class CalcSuite extends org.scalatest.funsuite.AnyFunSuite { test("it adds") { assert(Calc.add(1, 2) == 3) } }
"""
# There is no such version, so the build fails if it asks for the checker's libraries.
CHECKED = """<configuration><compilerArgs><arg>-Xplugin:ErrorProne</arg></compilerArgs>
<annotationProcessorPaths><path><groupId>com.google.errorprone</groupId>
<artifactId>error_prone_core</artifactId><version>0</version></path></annotationProcessorPaths>
</configuration>"""
LEVEL = "<maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target>"


def limit(most):
    return f"package acme;\npublic class Limit {{ public static final int MOST = {most}; }}\n"


def plugin(name, version, body="", group="org.apache.maven.plugins"):
    name = f"<groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>"
    return f"<plugin>{name}{body}</plugin>"


def goals(*names):
    listed = "".join(f"<goal>{name}</goal>" for name in names)
    return f"<executions><execution><goals>{listed}</goals></execution></executions>"


def build(*plugins):
    compiler = plugin("maven-compiler-plugin", "3.11.0", CHECKED)
    return f"<build><plugins>{compiler}{''.join(plugins)}</plugins></build>"


def test_maven_overrules_a_pom_and_compiles_only_what_has_changed(need, tmp_path):
    need(ToolKind.JDK, ToolKind.MAVEN)
    insists = """<configuration><failIfNoTests>true</failIfNoTests><test>Other</test>
        <skipTests>true</skipTests><disableXmlReport>true</disableXmlReport>
        <argLine>@{argLine} -ea</argLine></configuration>"""
    plugins = build(
        plugin("maven-surefire-plugin", "3.2.5", insists),
        plugin("jacoco-maven-plugin", "0.0.0", goals("prepare-agent"), "org.jacoco"),
    )
    files = maven_modules(
        f"<properties>{LEVEL}</properties>{plugins}", dependencies("acme:core:1-SNAPSHOT", JUNIT)
    )
    files |= {"mvnw": "exit 1", LIMIT: limit(1), "core/src/test/java/UnusedTest.java": "It does not compile."}
    project = Project(tmp_path, files, tests={TESTS: CALC_TEST})
    testbed, patched, targets = set_up(project, tmp_path)

    def run(tree):
        statuses = testbed.run(tree, targets, Phase.AFTER_1).statuses
        return statuses, re.findall(r"Compiling .* to target/(\S+)", project.log.entries[-1].output)

    assert run(patched.fixed) == ({SUM: Status.PASSED, BOUND: Status.PASSED}, []), project.output
    assert run(patched.buggy) == ({SUM: Status.FAILED, BOUND: Status.PASSED}, ["classes"])
    # The compiler copies a constant into the classes that use it.
    raised = patched.fixed.with_files([SourceFile(LIMIT, limit(2))])
    assert run(raised) == ({SUM: Status.PASSED, BOUND: Status.FAILED}, ["classes", "test-classes"])

    typed = testbed.shell_in(patched.buggy, Phase.ANSWER).run(
        Phase.ANSWER, "Type", ["./mvnw", "test-compile"]
    )
    assert (typed.exit_code, "Compiling" in typed.output) == (0, False), typed.output


def test_releases_stand_in_for_what_no_registry_holds_and_the_lock_keeps_them(need, tmp_path):
    need(ToolKind.JDK, ToolKind.MAVEN)
    parent = """<parent><groupId>org.sonatype.oss</groupId><artifactId>oss-parent</artifactId>
        <version>9-SNAPSHOT</version></parent>"""
    bom = dependencies("org.junit:junit-bom:5.9.9-SNAPSHOT").replace(
        "</version>", "</version><type>pom</type><scope>import</scope>"
    )
    root = f"{parent}<properties>{LEVEL}</properties><dependencyManagement>{bom}</dependencyManagement>"
    libraries = dependencies(
        "acme:core:1-SNAPSHOT", "org.hamcrest:hamcrest-core:1.3-SNAPSHOT", "junit:junit:4.12.9"
    )
    files = maven_modules(
        root + build(plugin("maven-surefire-plugin", "3.2.5-SNAPSHOT")),
        libraries.replace("4.12.9</version>", "4.12.9</version><scope>test</scope>"),
    )
    project = Project(tmp_path, files | {LIMIT: limit(1)}, tests={TESTS: CALC_TEST})
    testbed, patched, targets = set_up(project, tmp_path)

    lock = testbed.environment.lock
    assert [line for line in lock.splitlines() if " -> " in line] == [
        "junit:junit:4.12.9 -> 4.12",
        "org.apache.maven.plugins:maven-surefire-plugin:3.2.5-SNAPSHOT -> 3.2.5",
        "org.hamcrest:hamcrest-core:1.3-SNAPSHOT -> 1.3",
        "org.junit:junit-bom:5.9.9-SNAPSHOT -> 5.9.3",
        "org.sonatype.oss:oss-parent:9-SNAPSHOT -> 9",
    ]
    assert any("stand in" in entry.title for entry in project.log.entries)

    stored = replace(testbed.environment, lock=lock.replace("-> 4.12", "-> 4.11"))
    (tmp_path / "later").mkdir()
    area = WorkArea(project.config, project.log, tmp_path / "later")
    later = Java().build(stored, (patched.buggy, patched.fixed), area)
    before = later.run(patched.buggy, targets, Phase.BEFORE_1)
    assert later.environment.lock == stored.lock
    assert before.statuses == {SUM: Status.FAILED, BOUND: Status.PASSED}, project.output


def test_no_release_stands_in_for_the_repositorys_own_code(need, tmp_path):
    need(ToolKind.JDK, ToolKind.MAVEN)
    parent = "<parent><groupId>org.sonatype.oss</groupId><artifactId>oss-parent</artifactId>"
    files = maven_modules(f"{parent}<version>9-SNAPSHOT</version></parent>")
    project = Project(tmp_path, files | {"apart/pom.xml": pom("oss-${kind}")}, tests={TESTS: CALC_TEST})
    with pytest.raises(InstallFailed, match="Non-resolvable parent"):
        set_up(project, tmp_path)


def test_failsafe_runs_an_integration_test_with_its_own_settings(need, tmp_path):
    need(ToolKind.JDK, ToolKind.MAVEN)
    settings = (
        "<configuration><systemPropertyVariables><sum>3</sum></systemPropertyVariables></configuration>"
    )
    plugins = build(
        plugin("maven-surefire-plugin", "3.2.5"),
        plugin("maven-jar-plugin", "3.3.0"),
        plugin("maven-failsafe-plugin", "3.2.5", settings + goals("integration-test", "verify")),
    )
    files = maven_modules(
        f"<properties>{LEVEL}</properties>{plugins}", dependencies("acme:core:1-SNAPSHOT", JUNIT)
    )
    test = CALC_TEST.replace("CalcTest", "CalcIT").replace("(3,", '((int) Integer.getInteger("sum"),')
    project = Project(tmp_path, files | {LIMIT: limit(1)}, tests={TESTS.replace("CalcTest", "CalcIT"): test})
    testbed, patched, targets = set_up(project, tmp_path)

    after = testbed.run(patched.fixed, targets, Phase.AFTER_1)

    assert after.statuses == dict.fromkeys(["acme.CalcIT#sum", "acme.CalcIT#bound"], Status.PASSED), (
        project.output
    )
    assert "-Dit.test=acme.CalcIT verify" in testbed.test_commands(targets)[0]
    # With tests skipped, the plug-in would not fetch what it runs them with.
    assert "-Dit.test=acme.CalcIT#noSuchTest" in testbed.setup_commands()[0]


def test_scalatests_plugin_runs_only_the_rows_suites(need, tmp_path):
    need(ToolKind.JDK, ToolKind.MAVEN)
    plugins = build(
        plugin("maven-surefire-plugin", "3.2.5"),
        plugin("scala-maven-plugin", "4.9.2", goals("testCompile"), "net.alchim31.maven"),
        plugin("scalatest-maven-plugin", "2.2.0", goals("test"), "org.scalatest"),
    )
    libraries = ("acme:core:1-SNAPSHOT", "org.scala-lang:scala3-library_3:3.3.3", SCALATEST)
    files = maven_modules(f"<properties>{LEVEL}</properties>{build()}", dependencies(*libraries) + plugins)
    path = "app/src/test/scala/acme/{}Suite.scala".format
    files[path("Other")] = SUITE.replace("Calc", "Other", 1)
    project = Project(tmp_path, files, tests={path("Calc"): SUITE})
    testbed, patched, targets = set_up(project, tmp_path)

    before = testbed.run(patched.buggy, targets, Phase.BEFORE_1)

    assert before.statuses == {"acme.CalcSuite#it adds": Status.FAILED}, project.output


ANT = """<project default="jar"><import file="scripts/libraries.xml"/>
  <target name="jar"/>
  <target name="compile" depends="libraries">
    <mkdir dir="out"/>
    <javac srcdir="core/src/main/java:app/src/test/java" destdir="out"
           source="17" target="17" classpathref="all"/>
  </target>
  <target name="unit" depends="compile">
    <junit haltonfailure="yes">
      <classpath refid="all"/><formatter type="brief" usefile="false"/>
      <batchtest><fileset dir="out" includes="**/*.class"/></batchtest>
    </junit>
  </target>
</project>"""
LIBRARIES = """<project>
  <path id="all"><pathelement location="out"/><fileset dir="lib"/></path>
  <target name="libraries"><mkdir dir="lib"/>
    <get dest="lib/junit.jar" src="https://repo.maven.apache.org/maven2/junit/junit/4.10/junit-4.10.jar"/>
  </target>
</project>"""


def test_ant_runs_only_the_rows_classes_with_the_libraries_that_it_fetched(need, tmp_path):
    need(ToolKind.JDK)
    files = {"build.xml": ANT, "scripts/libraries.xml": LIBRARIES, LIMIT: limit(1)}
    project = Project(tmp_path, files, tests={TESTS: CALC_TEST})
    testbed, patched, targets = set_up(project, tmp_path)

    before, after = (testbed.run(tree, targets, Phase.AFTER_1) for tree in (patched.buggy, patched.fixed))

    assert (before.statuses, before.broken) == ({SUM: Status.FAILED, BOUND: Status.PASSED}, {}), (
        project.output
    )
    assert after.statuses == {SUM: Status.PASSED, BOUND: Status.PASSED}
    assert testbed.test_commands(targets) == ("ant unit",)
