"""What a repository's `pom.xml` files say, read without running Maven."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree import ElementTree

from grading.languages.common.paths import folders_above, join_path
from grading.workspace.git.tree import Tree

_LEVEL = re.compile(r"(maven\.compiler\.)?(test)?(source|target|release)", re.IGNORECASE)
# The names that parents outside the repository, such as Spring Boot's, read the level from.
_LEVEL_PROPERTY = re.compile(r"maven\.compiler\.(test)?(source|target|release)|java\.?version", re.IGNORECASE)


@dataclass(frozen=True)
class Pom:
    folder: str
    xml: ElementTree.Element

    def modules(self, profile: str = "") -> list[str]:
        """Without a profile's name: the plain modules, and those of profiles that switch themselves on."""
        holders = [self.xml]
        for held in self.xml.iterfind("profiles/profile"):
            if held.findtext("id") == profile or held.find("activation") is not None:
                holders.append(held)
        names = (
            (module.text or "").strip() for holder in holders for module in holder.iterfind("modules/module")
        )
        return [join_path(self.folder, name.removesuffix("pom.xml")) for name in names]

    def profiles(self) -> list[str]:
        return [name.text or "" for name in self.xml.iterfind("profiles/profile/id")]


def read_pom(tree: Tree, folder: str) -> Pom | None:
    content = tree.read(posixpath.join(folder, "pom.xml"))
    if content is None:
        return None
    try:
        # Maven knows HTML's entities, which turn up in developers' names.
        xml = ElementTree.fromstring(re.sub(rb"&(?!(amp|lt|gt|quot|apos);)\w+;", b"", content.lstrip()))
    except (ElementTree.ParseError, ValueError, LookupError):
        xml = ElementTree.Element("project")
    for element in xml.iter():
        element.tag = element.tag.rpartition("}")[2]
    return Pom(folder, xml)


def upwards(folder: str) -> Iterator[str]:
    """The folder itself, then each one up to the repository's root."""
    yield folder
    yield from folders_above(folder)


def module_of(tree: Tree, path: str) -> str | None:
    return next((folder for folder in upwards(path) if tree.blob_id(posixpath.join(folder, "pom.xml"))), None)


def reactor(tree: Tree, project: str, *, all_profiles: bool = False) -> dict[str, Pom]:
    found: dict[str, Pom] = {}
    waiting = [project]
    while waiting:
        folder = waiting.pop()
        if folder not in found and (pom := read_pom(tree, folder)):
            found[folder] = pom
            for profile in ["", *(pom.profiles() if all_profiles else ())]:
                waiting += pom.modules(profile)
    return found


def own_artifacts(tree: Tree) -> list[str]:
    """A pattern for the name of each artifact that a POM makes, whether or not a build includes it."""
    folders = (posixpath.dirname(path) for path in tree.paths() if posixpath.basename(path) == "pom.xml")
    names = {pom.xml.findtext("artifactId", "").strip() for one in folders if (pom := read_pom(tree, one))}
    return sorted(".*".join(map(re.escape, re.split(r"\$\{[^}]*\}", name))) for name in names)


def own_archives(tree: Tree) -> Iterator[tuple[str, str, str]]:
    """The group, name and version of each artifact that holds code."""
    for path in (path for path in tree.paths() if posixpath.basename(path) == "pom.xml"):
        family = lineage(tree, posixpath.dirname(path))
        xml, properties = family[0].xml, _properties(family)
        group, name, version = (
            _expanded(xml.findtext(tag) or xml.findtext(f"parent/{tag}", ""), properties)
            for tag in ("groupId", "artifactId", "version")
        )
        is_named = all(re.fullmatch(r"\w[\w.-]*", part) for part in (group, name))
        if is_named and xml.findtext("packaging") != "pom":
            yield group, name, version


def project_of(tree: Tree, module: str) -> str:
    """The outermost build that includes the module."""
    outermost_first = reversed(list(upwards(module)))
    return next(folder for folder in outermost_first if module in reactor(tree, folder, all_profiles=True))


def lineage(tree: Tree, module: str) -> list[Pom]:
    """The module's POM, then those of its parents that are in the repository."""
    poms: list[Pom] = []
    pom = read_pom(tree, module)
    while pom and all(pom.folder != seen.folder for seen in poms):
        poms.append(pom)
        relative = pom.xml.findtext("parent/relativePath", "..").strip().removesuffix("pom.xml")
        has_parent = pom.xml.find("parent") is not None
        pom = read_pom(tree, join_path(pom.folder, relative)) if has_parent else None
    return poms


def language_levels(poms: list[Pom]) -> list[str]:
    """Every source, target and release level outside profiles, as written."""
    properties = _properties(poms)
    levels = [value for name, value in properties.items() if _LEVEL_PROPERTY.fullmatch(name)]
    for plugin in (plugin for pom in poms for plugin in pom.xml.iterfind("build//plugin")):
        if plugin.findtext("artifactId") == "maven-compiler-plugin":
            levels += [element.text or "" for element in plugin.iter() if _LEVEL.fullmatch(element.tag)]
    return [_expanded(level, properties) for level in levels]


def required_jdks(poms: list[Pom]) -> list[str]:
    """The lowest versions that the enforcer's rules allow."""
    rules = (rule for pom in poms for rule in pom.xml.iterfind("build//requireJavaVersion/version"))
    return [_expanded(rule.text or "", _properties(poms)).partition(",")[0] for rule in rules]


def plugins(poms: list[Pom]) -> set[str]:
    return {(name.text or "").strip() for pom in poms for name in pom.xml.iterfind(".//plugin/artifactId")}


def value_of(name: str, poms: list[Pom]) -> str:
    properties = _properties(poms)
    return _expanded(properties.get(name, ""), properties)


def _properties(poms: list[Pom]) -> dict[str, str]:
    return {item.tag: item.text or "" for pom in reversed(poms) for item in pom.xml.iterfind("properties/*")}


def _expanded(text: str, properties: dict[str, str]) -> str:
    for _ in range(4):
        text = re.sub(r"\$\{([^}]+)\}", lambda found: properties.get(found[1], ""), text[:200])
    return text.strip()
