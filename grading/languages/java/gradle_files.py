"""What a repository's Gradle scripts say, read without running them."""

import posixpath
import re
from collections.abc import Iterable
from datetime import datetime

from grading.languages.java.poms import upwards
from grading.workspace.git.tree import Tree

WRAPPER = "gradle/wrapper/gradle-wrapper.properties"
_DAEMON = "gradle/gradle-daemon-jvm.properties"
# The major version in common use from each year on.
_MAJOR_SINCE = {2026: "9", 2023: "8", 2021: "7", 2020: "6", 0: "5"}
_SETTINGS = ("settings.gradle", "settings.gradle.kts")
_SCRIPTS = ("build.gradle", "build.gradle.kts")
_SHARED = re.compile(r"(^|/)(buildSrc|build-logic|gradle)/.*\.(gradle|kts)$")
LANGUAGE_LEVEL = re.compile(
    r"(?:(?:source|target)Compatibility|options\.release(?:\.set)?)[\s=('\"]*"
    r"(?:JavaVersion\.)?(?:VERSION_|toVersion\(['\"]?)?(\d[\d._]*)"
)
TOOLCHAIN = re.compile(r"(?:JavaLanguageVersion\.of|jvmToolchain)\(['\"]?(\d+)")
_VENDOR = re.compile(
    rb"^[ \t]*(?:toolchainVendor[ \t]*=.*"
    rb"|vendor(?: *= *JvmVendorSpec\.\w+|\.set\(JvmVendorSpec\.\w+\)))(?=\s*$)",
    re.MULTILINE,
)


def project_of(tree: Tree, path: str) -> str | None:
    """As Gradle finds it: the nearest folder with settings, else the nearest with a build script."""
    for names in (_SETTINGS, _SCRIPTS):
        for folder in upwards(path):
            if any(tree.blob_id(posixpath.join(folder, name)) for name in names):
                return folder
    return None


def wrapper_version(tree: Tree, project: str) -> str:
    settings = tree.text(posixpath.join(project, WRAPPER)) or ""
    found = re.search(r"^\s*distributionUrl.*gradle-(\d+(?:\.\d+)+)", settings, re.MULTILINE)
    return found[1] if found else ""


def daemon_jdk(tree: Tree, project: str) -> int | None:
    """Gradle runs on no other."""
    settings = tree.text(posixpath.join(project, _DAEMON)) or ""
    found = re.search(r"^toolchainVersion *= *([1-9]\d)\s*$", settings, re.MULTILINE)
    return int(found[1]) if found else None


def may_name_a_vendor(path: str) -> bool:
    return path.endswith((".gradle", ".gradle.kts", _DAEMON))


def without_vendor(script: bytes) -> bytes:
    """Gradle may download no JDK, and would refuse ours for its maker."""
    return _VENDOR.sub(b"", script)


def jvm_options(tree: Tree, project: str) -> str:
    lines = (tree.text(posixpath.join(project, "gradle.properties")) or "").splitlines()
    text = re.sub(r"\\\n\s*", "", "\n".join(lines))
    values = re.findall(r"^[ \t]*org\.gradle\.jvmargs[ \t]*[=:](.*)", text, re.MULTILINE)
    return re.sub(r"\\(.)", r"\1", "".join(values[-1:])).strip()


def scripts(tree: Tree, test_roots: Iterable[str]) -> str:
    """The text of the scripts that shape these folders' projects."""
    folders = {folder for root in test_roots for folder in upwards(root)}
    own = [posixpath.join(folder, name) for folder in sorted(folders) for name in _SCRIPTS]
    text = "\n".join(tree.text(path) or "" for path in (*own, *filter(_SHARED.search, tree.paths())))
    return re.sub(r"(^|\s)//.*", "", text)


def major_of(date: datetime) -> str:
    return next(major for year, major in _MAJOR_SINCE.items() if date.year >= year)
