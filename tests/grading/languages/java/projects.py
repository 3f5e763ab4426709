"""Small Java repositories, and rows made from them."""

from dataclasses import replace

from grading.core.config import Config
from grading.core.log import Log
from grading.core.task import Language, Task
from grading.languages.interface import WorkArea
from grading.languages.java.ecosystem import Java
from grading.runs.states import apply_patches
from grading.workspace.git.tree import open_tree
from tests.support.repos import DATE, Repo

CALC = "core/src/main/java/acme/Calc.java"
TESTS = "app/src/test/java/acme/CalcTest.java"
# The same size, so that a class made from one could pass for the other's.
BUGGY = "package acme;\npublic class Calc { public static int add(int a, int b) { return a - b; } }\n"
FIXED = BUGGY.replace("a - b", "a + b")


def pom(name, body="", parent=""):
    inherited = f"<groupId>acme</groupId><artifactId>{parent}</artifactId><version>1-SNAPSHOT</version>"
    head = (
        f"<parent>{inherited}</parent>" if parent else "<groupId>acme</groupId><version>1-SNAPSHOT</version>"
    )
    return (
        '<project xmlns="http://maven.apache.org/POM/4.0.0"><modelVersion>4.0.0</modelVersion>'
        f"{head}<artifactId>{name}</artifactId>{body}</project>"
    )


def dependencies(*coordinates):
    tags = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
    return f"<dependencies>{''.join(tags.format(*one.split(':')) for one in coordinates)}</dependencies>"


def maven_modules(root="", app=""):
    modules = "<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>"
    return {
        "pom.xml": pom("top", modules + root),
        "core/pom.xml": pom("core", parent="top"),
        "app/pom.xml": pom("app", app, parent="top"),
    }


class Project:
    def __init__(self, folder, files, *, tests, fix=None, date=DATE, home=None, **fields):
        self.config, self.log = (
            Config(home or folder / "home", git_base=str(folder), widen_seconds=0),
            Log(),
        )
        repo = Repo(folder, f"acme/{folder.name}")
        commit = repo.commit({CALC: BUGGY, **files}, date)
        patches = repo.diff(fix or {CALC: FIXED}), repo.diff(tests) if tests else ""
        self.task = replace(Task(Language.JAVA, repo.name, commit, *patches), **fields)

    @property
    def patched(self):
        base = open_tree(self.task.repo, self.task.base_commit, self.config, self.log)
        return apply_patches(self.task, base).patched

    @property
    def output(self):
        return "\n".join(entry.output[-3000:] for entry in self.log.entries)


def set_up(project, folder):
    java, patched = Java(), project.patched
    (folder / "site").mkdir()
    area = WorkArea(project.config, project.log, folder / "site")
    testbed = java.build(java.propose(patched), (patched.buggy, patched.fixed), area)
    return testbed, patched, java.targets(patched)
