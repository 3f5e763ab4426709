"""Which tests are run and how, worked out without a JVM."""

import pytest

from grading.core.config import Config
from grading.core.errors import Blocked
from grading.languages.interface import Setback
from grading.languages.java import ecosystem
from grading.languages.java.ecosystem import Java
from grading.languages.java.gradle_files import without_vendor
from grading.languages.java.recipe import Recipe
from grading.languages.java.targets import MOST_CLASSES
from tests.grading.languages.java.projects import TESTS, Project, maven_modules, pom
from tests.support.remedies import next_proposal

TEST = "package acme;\nclass CalcTest { @Test void sum() {} }\n"
COMPILER = (
    "<build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId>{}</plugin></plugins></build>"
)


def patched_of(folder, files, **options):
    return Project(folder, files, tests=options.pop("tests", {TESTS: TEST}), **options).patched


def level(version):
    configuration = "<configuration><source>${jdk}</source></configuration>"
    return maven_modules(f"<properties><jdk>{version}</jdk></properties>{COMPILER.format(configuration)}")


def gradle(version, script=""):
    wrapper = f"distributionUrl=https\\://example.invalid/gradle-{version}-bin.zip"
    return {
        "settings.gradle": "",
        "app/build.gradle": script,
        "gradle/wrapper/gradle-wrapper.properties": wrapper,
    }


CI = {".github/workflows/ci.yml": "jobs: {test: {strategy: {matrix: {java: [8, 11, 17, 22]}}}}"}


@pytest.mark.parametrize(
    ("files", "hints", "jdk"),
    [
        (level("1.8"), (), "8"),
        (level("14"), (), "17"),
        (level("1.8") | CI, (), "17"),
        (level("1.6") | CI, (), "11"),
        (level("1.5") | CI, (), "8"),
        (level("1.8") | CI, ("JAVA_HOME=/usr/lib/jvm/java-21-openjdk-amd64 mvn test",), "21"),
        (gradle("6.8.3") | CI, (), "11"),
        (gradle("9.1.0"), (), "17"),
        (gradle("8.7", "languageVersion = JavaLanguageVersion.of(21)") | CI, (), "21"),
        (gradle("8.7", "sourceCompatibility = JavaVersion.VERSION_11"), (), "11"),
        (gradle("9.1.0") | {"gradle/gradle-daemon-jvm.properties": "toolchainVersion=21\n"} | CI, (), "21"),
        ({"pom.xml": "not XML"}, (), "8"),
    ],
)
def test_the_jdk_suits_the_levels_the_wrapper_and_ci(tmp_path, files, hints, jdk):
    assert Java().propose(patched_of(tmp_path, files, command_hints=hints)).recipe["jdk"] == jdk


@pytest.mark.parametrize(
    ("script", "left"),
    [
        (b"toolchain {\n  vendor = JvmVendorSpec.AZUL\n}", b"toolchain {\n\n}"),
        (b"vendor.set(JvmVendorSpec.ADOPTIUM)\r\nnext()", b"\r\nnext()"),
        (b"toolchainVendor=AZUL\ntoolchainVersion=21", b"\ntoolchainVersion=21"),
        (b"vendor = 'Acme'", b"vendor = 'Acme'"),
    ],
)
def test_gradle_takes_any_vendors_jdk(script, left):
    assert without_vendor(script) == left


def test_the_newest_maven_3_stands_in_for_a_wrappers_maven_4(tmp_path):
    wrapper = {".mvn/wrapper/maven-wrapper.properties": "distributionUrl=apache-maven-4.0.0-rc-4-bin.zip"}
    assert Java().propose(patched_of(tmp_path, level("17") | wrapper)).recipe["tool_version"] == "3.9"


def test_a_module_outside_the_reactor_is_built_alone(tmp_path):
    files = {"pom.xml": pom("top", "<modules><module>core</module></modules>"), "app/pom.xml": pom("app")}
    recipe = Java().propose(patched_of(tmp_path, files)).recipe
    assert (recipe["project"], recipe["test_roots"]) == ("app", ["app/src/test/java"])


@pytest.mark.parametrize(
    ("evidence", "key", "value"),
    [
        ("error: invalid target release: 19", "jdk", "21"),
        ("compiled by a more recent version of the Java Runtime (class file version 61.0)", "jdk", "17"),
        ("package javax.xml.bind does not exist", "jdk", "8"),
        (
            "Cannot find matching toolchain definitions for the types:\njdk [ version='1.8' ]",
            "other_jdks",
            ["8"],
        ),
        ("specification did not match any configured toolchain: {version=21}", "other_jdks", ["21"]),
        (
            "Failed to execute goal org.mvnsearch:toolchains-maven-plugin:4.5.0:toolchain (download) on a",
            "left_out_plugins",
            ["toolchains"],
        ),
        (
            "Plugin a:bom-maven-plugin:1 or one of its dependencies could not be resolved",
            "left_out_plugins",
            ["bom"],
        ),
        ("Artifact has not been packaged yet.", "phase", "package"),
        ("The plugin a:b:1 requires Maven version 3.9.6", "tool_version", "3.9"),
        ("fatal: No names found, cannot describe anything.", "git_tag", "0.0.1"),
        (
            "Failed to execute goal org.codehaus.mojo:exec-maven-plugin:3.1.0:exec (add-hooks) on project a",
            "left_out_plugins",
            ["exec@add-hooks"],
        ),
        ("Caused by: x.Error\n    at patchbench.maven.Plans.run (Plans.java:1)", "plain_maven", True),
        ("Release 1 stands in for a:b:2-SNAPSHOT\n[ERROR] COMPILATION ERROR", "plain_maven", True),
        ("Could not find artifact acme:core_2.13:jar:tests:1-SNAPSHOT", "phase", "package"),
    ],
)
def test_a_known_failure_gets_its_remedy(tmp_path, evidence, key, value):
    patched = patched_of(tmp_path, level("11"))
    setback = Setback(Java().propose(patched), evidence, installed=False)
    assert next_proposal(Java(), patched, [setback]).recipe[key] == value


def test_a_plugin_that_tests_may_need_is_skipped_only_after_it_fails(tmp_path):
    plugins = "".join(
        f"<plugin><artifactId>{n}-maven-plugin</artifactId></plugin>" for n in ("proguard", "spotless")
    )
    patched = patched_of(tmp_path, maven_modules(f"<build><plugins>{plugins}</plugins></build>"))
    first = Java().propose(patched)
    failure = "Failed to execute goal com.example:proguard-maven-plugin:2.6.0:proguard"
    second = next_proposal(Java(), patched, [Setback(first, failure, installed=False)])
    assert "-Dspotless.check.skip=true" in first.recipe["options"]
    assert set(second.recipe["options"]) - set(first.recipe["options"]) == {"-Dproguard.skip=true"}


def test_nothing_more_is_tried_for_a_missing_artifact_or_one_failing_test(tmp_path):
    patched = patched_of(tmp_path, level("11"))
    first = Java().propose(patched)
    assert not next_proposal(
        Java(), patched, [Setback(first, "Could not find artifact a:b:jar:1", installed=False)]
    )
    assert not next_proposal(Java(), patched, [Setback(first, "expected 3", installed=True, severe=False)])


@pytest.mark.parametrize(
    "evidence",
    [
        "java.net.UnknownHostException: example.invalid",
        "Could not resolve dependencies for project a:app:jar:1-SNAPSHOT\nCould not find artifact a:b:jar:1",
        "Failed to execute goal org.codehaus.mojo:exec-maven-plugin:3.1.0:exec (generate): Exit value: 2",
    ],
)
def test_no_other_jdk_is_tried_for_an_error_that_it_cannot_touch(tmp_path, evidence):
    patched = patched_of(tmp_path, level("11"))
    assert not next_proposal(Java(), patched, [Setback(Java().propose(patched), evidence, installed=False)])


def test_a_module_that_only_a_plugin_names_is_built_too(tmp_path):
    patched = patched_of(tmp_path, level("11"))
    setback = Setback(Java().propose(patched), "Could not find artifact acme:core:jar:1", installed=False)
    recipe = next_proposal(Java(), patched, [setback]).recipe
    assert (recipe["phase"], recipe["options"][-1]) == ("package", "--projects=:core")


@pytest.mark.parametrize(("folder", "at_once"), [("app/src/test", True), ("core/src/main", False)])
def test_code_that_lists_the_network_interfaces_is_given_one(tmp_path, folder, at_once):
    patched = patched_of(tmp_path, level("11") | {f"{folder}/java/Net.java": "getNetworkInterfaces()"})
    first = Java().propose(patched)
    assert first.recipe.get("own_address", False) == at_once
    if not at_once:
        setback = Setback(first, "No network interface found", installed=True, severe=False)
        assert next_proposal(Java(), patched, [setback]).recipe["own_address"]


def test_a_host_that_cannot_make_the_interface_verifies_without_it_and_does_not_grade(tmp_path, monkeypatch):
    monkeypatch.setattr(ecosystem, "network_with_address", tuple)
    recipe, config = Recipe(own_address=True), Config(tmp_path)
    assert ecosystem.recipe_for_this_host(recipe.environment(), config) == Recipe()
    with pytest.raises(Blocked, match="network interface"):
        ecosystem.recipe_for_this_host(recipe.environment("JDK 17, Maven 3.9"), config)


def test_tests_that_a_pom_skips_by_default_are_switched_on(tmp_path):
    files = maven_modules("<properties><quick>true</quick><skipTests>${quick}</skipTests></properties>")
    assert "-DskipTests=false" in Java().propose(patched_of(tmp_path, files)).recipe["options"]


def test_failsafe_in_a_profile_is_tried_once_surefire_has_failed(tmp_path):
    build = COMPILER.format("").replace("compiler", "failsafe")
    files = maven_modules(f"<profiles><profile><id>slow</id>{build}</profile></profiles>")
    patched = patched_of(tmp_path, files, tests={TESTS.replace("CalcTest", "CalcIT"): TEST})
    first = Java().propose(patched)
    second = next_proposal(Java(), patched, [Setback(first, "no port", installed=True, severe=False)]).recipe
    assert (first.recipe["phase"], second["phase"], second["options"][-1]) == ("test", "verify", "-Pslow")


@pytest.mark.parametrize(("hints", "target"), [((), "unit"), (("cd x && ant -q all",), "all")])
def test_ants_target_compiles_the_tests_and_starts_them(tmp_path, hints, target):
    script = """<project><macrodef name="check"><sequential><junit/></sequential></macrodef>
        <target name="classes"><javac/></target><target name="bare"><check/></target>
        <target name="one" if="testcase" depends="classes"><junit/></target>
        <target name="unit" depends="classes, bare"/><target name="all" depends="unit, one"/></project>"""
    recipe = Java().propose(patched_of(tmp_path, {"build.xml": script}, command_hints=hints)).recipe
    assert (recipe["tool"], recipe["ant_target"]) == ("ant", target)


def test_a_fixture_in_a_listed_name_is_no_target(tmp_path):
    tests = {"test/cases/Sum.java": "class Sum {}"}
    patched = patched_of(
        tmp_path, {TESTS: TEST}, tests=tests, fail_to_pass=("javac-Sum.java(acme.CalcTest)",)
    )
    assert Java().targets(patched) == (TESTS,)


def test_listed_classes_are_found_within_reason(tmp_path):
    suite = {f"app/src/test/java/far/T{n}Test.java": "package far;" for n in range(MOST_CLASSES + 9)}
    near, namesake = "app/src/test/java/acme/NearTest.java", "app/src/test/java/other/NearTest.java"
    helper = "app/src/test/java/acme/AbstractTest.java"
    listed = ("m(acme.NearTest$Inner)", *(f"far.T{n}Test" for n in range(len(suite))))
    tests = {TESTS: TEST, helper: "abstract class AbstractTest { @Test void m() {} }"}
    patched = patched_of(tmp_path, {**suite, near: "", namesake: ""}, tests=tests, pass_to_pass=listed)
    targets = set(Java().targets(patched))
    assert targets - suite.keys() == {TESTS, near}
    assert len(targets) == MOST_CLASSES + 1


def test_a_changed_fixture_runs_the_tests_that_mention_it(tmp_path):
    files = {TESTS: TEST + '// "sums.csv"', "app/src/test/java/acme/OtherTest.java": ""}
    patched = patched_of(tmp_path, files, tests={"app/src/test/resources/sums.csv": "1,2,3\n"})
    assert Java().targets(patched) == (TESTS,)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"jdk": "1.8"}, "named by its version"),
        ({"tool": "bazel"}, "tool"),
        ({"project": "../elsewhere"}, "inside the repository"),
        ({"git_tag": "--force"}, "git_tag"),
        ({"options": "-q"}, "options"),
        ({"jkd": "8"}, "no field 'jkd'"),
    ],
)
def test_a_bad_recipe_is_refused_with_the_cause(change, cause):
    Java().check(Java.example)
    with pytest.raises(ValueError, match=cause):
        Java().check(Java.example | change)
