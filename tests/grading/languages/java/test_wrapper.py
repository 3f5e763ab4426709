"""Getting Gradle through a repository's wrapper, here a script that unpacks where the real one does."""

from grading.languages.interface import WorkArea
from grading.languages.java.ecosystem import Java
from grading.languages.java.gradle_distribution import find_gradle
from grading.languages.java.gradle_files import WRAPPER
from grading.languages.java.installer import Installer
from grading.languages.java.recipe import Recipe
from grading.workspace.toolchains.model import ToolKind, numbers
from tests.grading.languages.java.projects import TESTS, Project

UNPACKS = 'bin="$GRADLE_USER_HOME/wrapper/dists/a/b/gradle-8.0.99/bin"; mkdir -p "$bin"; touch "$bin/gradle"'


def test_the_wrappers_own_gradle_is_downloaded_once(need, tmp_path):
    (jdk,) = need(ToolKind.JDK)
    files = {"settings.gradle": "", "gradlew": UNPACKS, WRAPPER: "distributionUrl=gradle-8.0.99-bin.zip"}
    project = Project(tmp_path, files, tests={TESTS: "class CalcTest {}"})
    patched = project.patched
    recipe = Recipe.read(Java().propose(patched).recipe | {"jdk": str(numbers(jdk.version)[0])})
    (tmp_path / "site").mkdir()
    installer = Installer(recipe, WorkArea(project.config, project.log, tmp_path / "site"))

    first, second = (find_gradle(installer, patched.fixed, "") for _ in range(2))

    assert (first, first.label) == (second, "Gradle 8.0.99")
    assert (first.bin / "gradle").is_file()
    assert sum("wrapper" in entry.title for entry in project.log.entries) == 1
