"""What a model's recipe may set: nothing that runs a command, picks tests or names an address."""

import re
from collections.abc import Iterator

from packaging.utils import canonicalize_name

from curation.recipes.changes import BadRecipe, checked, keys_of, read_toml
from curation.sources.checks import quoted
from grading.core.recipes import ADD, Settings
from grading.core.task import Language
from grading.languages.registry import ecosystem_for

MOST_CHARACTERS = 2000
# By name, for whichever languages have them. A new field is closed to models until it is listed here.
_VERSIONS = ("pythons", "go_versions", "rust", "nightly", "jdk", "other_jdks", "node")
_TOOLS = ("manager", "tool", "tool_version", "layout", "phase", "plain_maven", "error_prone")
_PACKAGES = ("requirements", "build_requirements", "packages", "tools")
_RESOLVING = ("as_of", "lock_file", "use_lock", "left_out", "unavailable", "registry_only", "conda_packages")
_BUILDING = ("install", "extras", "fewer_addons", "all_modules", "whole_workspace", "left_out_plugins")
_VARIANTS = ("tags", "features", "all_features", "default_features", "serial", "own_address")
_NAMES = ("project_version", "git_tag", "import_path")
_OPEN = {*_VERSIONS, *_TOOLS, *_PACKAGES, *_RESOLVING, *_BUILDING, *_VARIANTS, *_NAMES}

# A registry's package, perhaps with extras and versions. npm would take much else for a file or a repository.
_PACKAGE = re.compile(
    r"(?!.*\.(?:tgz|tar|gz|zip|whl)$)(?P<name>(?:@\w[\w.-]*/)?\w[\w.-]*)(?:\[[\w,.-]+\])?"
    r"(?:(?:@(?!\.)| ?[<>=!~])[\w.*^~<>=!,|+ -]+)?",
    re.ASCII,
)
_WORD = re.compile(r"(?:[\w@][\w.*^~<>=!,|+@:/\[\] -]{0,199})?", re.ASCII)
# What any project may need, though it never says so.
_ALWAYS_KNOWN = "setuptools wheel pip pytest"


def open_fields(language: Language) -> list[str]:
    return [name for name in ecosystem_for(language).recipe_type.__struct_fields__ if name in _OPEN]


def checked_proposal(language: Language, text: str, evidence: str) -> Settings:
    """Raises BadRecipe. `evidence` is what the model was shown of the project, and must name each package."""
    if len(text) > MOST_CHARACTERS:
        raise BadRecipe(f"It has over {MOST_CHARACTERS:,} characters.")
    changes, allowed = checked(language, read_toml(text)), open_fields(language)
    if closed := [key for key in keys_of(changes) if key not in allowed]:
        raise BadRecipe(f"Only a person may set {', '.join(dict.fromkeys(closed))}.")
    known = _names_in(f"{evidence} {_ALWAYS_KNOWN}")
    for key, value in _texts(changes):
        package = _PACKAGE.fullmatch(value)
        if not (
            package if key in (*_PACKAGES, "left_out") else _WORD.fullmatch(value) and "://" not in value
        ):
            raise BadRecipe(f"In {key}, {quoted(value)} is not a plain name or version.")
        if package and key in _PACKAGES and canonicalize_name(package["name"]) not in known:
            raise BadRecipe(
                f"Neither the project's files nor its log name the package {quoted(package['name'])}, "
                "and a guessed name could be anybody's."
            )
    return changes


def _texts(changes: Settings) -> Iterator[tuple[str, str]]:
    for key, value in (*changes.items(), *changes.get(ADD, {}).items()):
        yield from (
            (key, each) for each in (value if isinstance(value, list) else [value]) if type(each) is str
        )


def _names_in(text: str) -> set[str]:
    words = re.findall(r"@\w[\w.-]*/\w[\w.-]*", text) + re.findall(r"\w[\w.-]*", text)
    # A file's name, as in "Jinja2-3.0.tar.gz", goes on after the package's.
    return {
        canonicalize_name(name.rstrip(".")) for word in words for name in (word, re.split(r"-\d", word)[0])
    }
