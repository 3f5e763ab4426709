"""Maven plug-ins that judge or publish code, and the properties that switch them off."""

import re
from collections.abc import Iterable

_SWITCHES = {
    "animal-sniffer": "animal.sniffer.skip",
    "apache-rat": "rat.skip",
    "checkstyle": "checkstyle.skip",
    "cyclonedx": "cyclonedx.skip",
    "dependency-check": "dependency-check.skip",
    "duplicate-finder": "duplicate-finder.skip",
    "enforcer": "enforcer.skip",
    "findbugs": "findbugs.skip",
    "fmt": "fmt.skip",
    "forbiddenapis": "forbiddenapis.skip",
    "formatter": "formatter.skip",
    "git-code-format": "gcf.skip",
    "gpg": "gpg.skip",
    "impsort": "impsort.skip",
    "jacoco": "jacoco.skip",
    "japicmp": "japicmp.skip",
    "javadoc": "maven.javadoc.skip",
    "license": "license.skip",
    "modernizer": "modernizer.skip",
    "ossindex": "ossindex.skip",
    "pmd": "pmd.skip cpd.skip",
    "prettier": "prettier.skip",
    "revapi": "revapi.skip",
    "sortpom": "sort.skip",
    "spotbugs": "spotbugs.skip",
    "spotless": "spotless.check.skip spotless.apply.skip",
    "spring-javaformat": "spring-javaformat.skip",
}
# What the extension takes out of a build: plug-ins and single goals, with or without a switch.
NEVER_NEEDED = (
    *_SWITCHES,
    *("clirr", "cobertura", "coveralls", "detekt", "dokka", "editorconfig", "git-build-hook"),
    *("githook", "invoker", "java-formatter", "ktlint", "pitest", "sonar", "tidy", "xml-format"),
    *("bnd-baseline", "dependency-scope", "jdeprscan", "rewrite", "spdx", "whitespace"),
    *("dependency:analyze", "dependency:analyze-only", "dependency:analyze-duplicate", "dependency:tree"),
    *("site:attach-descriptor", "versions:display-dependency-updates", "versions:display-plugin-updates"),
)
# The words by which a failed step of any other plug-in or task shows that no test needs it.
CHORE = re.compile(
    r"(?i)check|lint|format|style|spotless|licen[sc]e|enforce|hook|javadoc|asciidoc|\bsign|publish|deploy|coverage"
)
# Tests can depend on what these make, so they are switched off only once they have failed.
_LAST_RESORTS = {
    "buildnumber": "maven.buildNumber.skip",
    "frontend": "skip.installnodenpm skip.npm skip.installyarn skip.yarn",
    "git-commit-id": "maven.gitcommitid.skip",
    "proguard": "proguard.skip",
    "remote-resources": "remoteresources.skip",
}
# Parents outside the repository often bring these.
_INHERITED = ("enforcer", "apache-rat", "checkstyle")
_ERROR_PRONE = re.compile(
    rb"<(arg|compilerArg)>\s*-Xplugin:ErrorProne(?:[^<]|<!--(?:(?!-->).)*-->)*</\1>", re.DOTALL
)


def without_error_prone(pom: bytes) -> bytes:
    """This checker runs inside the compiler, and no property switches it off."""
    return _ERROR_PRONE.sub(b"", pom)


def skip_options(plugins: Iterable[str]) -> tuple[str, ...]:
    return _options(sorted({*_INHERITED, *map(short_name, plugins)}), _SWITCHES)


def skip_options_after_failure(plugins: Iterable[str]) -> tuple[str, ...]:
    return _options(map(short_name, plugins), _SWITCHES | _LAST_RESORTS)


def _options(names: Iterable[str], switches: dict[str, str]) -> tuple[str, ...]:
    return tuple(f"-D{switch}=true" for name in names for switch in switches.get(name, "").split())


def short_name(plugin: str) -> str:
    return re.sub(r"^maven-|(-maven)?(-plugin)?$", "", plugin)
