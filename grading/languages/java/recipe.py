"""How one Java project is built, in the form that is stored and that admins edit."""

import re
from collections.abc import Iterator
from typing import Literal

from grading.languages.common.recipe import BaseRecipe


class Recipe(BaseRecipe, frozen=True):
    row_fields = ("project", "test_roots", "commands", "git_tag")
    optional_fields = (
        *BaseRecipe.optional_fields,
        "left_out_plugins",
        "plain_maven",
        "ant_target",
        "git_tag",
        "env",
        "own_address",
    )

    tool: Literal["maven", "gradle", "ant"] = "maven"
    # The start of a version, such as "3.9". Empty takes Gradle's wrapper, or any Maven 3.
    tool_version: str = ""
    # The JDK that runs the build, such as "8".
    jdk: str = "17"
    # JDKs that the build asks for as toolchains, beside the one that runs it.
    other_jdks: tuple[str, ...] = ()
    # The folder that the build starts in, and the source folders whose tests are run.
    project: str = ""
    test_roots: tuple[str, ...] = ()
    # Maven's last phase. Modules that need each other's jars take "package", and Failsafe "verify".
    phase: Literal["test", "package", "verify"] = "test"
    options: tuple[str, ...] = ()
    # Whether Maven's compiler keeps the Error Prone checker that a POM asks for.
    error_prone: bool = False
    # C libraries and tools from conda-forge.
    conda_packages: tuple[str, ...] = ()
    # Variables for the build and the tests. Those that keep the build tool offline come first.
    env: dict[str, str] = {}
    # Shell lines, run in the checkout with the network before the build's own downloads.
    commands: tuple[str, ...] = ()
    # More for Maven to leave out, as "docker", "exec:java" for a goal or "exec@hooks" for an execution.
    left_out_plugins: tuple[str, ...] = ()
    # Whether Maven goes without our extension.
    plain_maven: bool = False
    # The target that compiles and runs the tests. Empty is the script's default.
    ant_target: str = ""
    # A tag for the checkout's one commit, for builds that ask git for their version.
    git_tag: str = ""
    # Whether the tests get a network interface besides the loopback. It leads nowhere.
    own_address: bool = False

    def problems(self) -> Iterator[str]:
        for jdk in (self.jdk, *self.other_jdks):
            if not re.fullmatch(r"([6-9]|[1-9]\d)(\.\d+)*", jdk):
                yield f'A JDK is named by its version, such as "8" or "17", not {jdk!r}.'
        if not re.fullmatch(r"(\d+(\.\d+)*)?", self.tool_version):
            yield f'tool_version must be a version, such as "3.9", not {self.tool_version!r}.'
        if not re.fullmatch(r"(\w[\w+@-]*([./]\w[\w+@-]*)*(?<!\.lock))?", self.git_tag):
            yield f'git_tag must be a name such as "v1.2.0", not {self.git_tag!r}.'
        for folder in filter(None, (self.project, *self.test_roots)):
            if {"", ".", ".."}.intersection(folder.split("/")):
                yield f"{folder!r} is not a plain path of a folder inside the repository."

    @property
    def jdk_feature(self) -> int:
        return int(self.jdk.partition(".")[0])

    def runner_name(self) -> str:
        return self.tool
