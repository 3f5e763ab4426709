"""What a project says that its tests and its build need."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from grading.languages.python.manifests import Manifests, strings

FOR_TESTS = ("test", "tests", "testing", "unittest", "unit")
FOR_DEVELOPMENT = ("dev", "devel", "develop", "development")
FOR_RUNNING = ("", "base", "main", "common", "core", "prod", "runtime")
REQUIREMENTS_FILE = re.compile(
    r"((requirements|tests?|testing)(/requirements)?/[^/]*|[^/]*requirements[^/]*)\.txt"
)
# Tests seldom import these, and they bring slow installs and conflicts. One that is missed gets added.
CHORE = re.compile(
    r"(flake8|types|sphinx|mkdocs|tox)-.*|black|flake8|mypy|pyright|ruff|pre-commit|tox|nox|twine|tbump|"
    r"bump2?version|codecov|coveralls|pyupgrade|pip-tools|i?pdb|pdbpp|pytest-(sugar|randomly|profiling)"
)
BEFORE_PYTEST_3 = re.compile(r"(?:==|~=|<=?)[12](?!\d)|<3(?:\.0)*(?![.\d])")
PYTEST_FAMILY = re.compile(r"py|pytest(-.*)?")


@lru_cache(maxsize=4096)
def name_of(requirement: str) -> str:
    return canonicalize_name(Requirement(requirement).name)


def is_plain(line: str) -> bool:
    try:
        return Requirement(line).url is None
    except InvalidRequirement:
        return False


def valid(lines: Iterable[str]) -> list[str]:
    """Registry requirements only: a URL has no date to resolve by, so its package is taken by name."""
    found = []
    for line in lines:
        egg = re.search(r"#egg=([\w.-]+)", line)
        try:
            requirement = Requirement(egg[1] if egg else re.split(r"\s+(?:#|--|\\)", line.strip())[0])
        except InvalidRequirement:
            continue
        requirement.url = None
        found.append(str(requirement))
    return list(dict.fromkeys(found))


def for_tests(project: Manifests) -> list[str]:
    stated = [*_named(project, FOR_TESTS), *_tox_deps(project), *project.setting("tests_require")]
    if not stated and not _has_test_extra(project):
        stated = list(_named(project, FOR_DEVELOPMENT)) or _plain_file_for_development(project)
    return _with_usable_pytest([line for line in valid(stated) if not CHORE.fullmatch(name_of(line))])


def _with_usable_pytest(lines: list[str]) -> list[str]:
    """Before version 3, pytest lacks an option that every run is given. Its plug-ins must move with it."""
    if not any(name_of(line) == "pytest" and BEFORE_PYTEST_3.search(line) for line in lines):
        return lines
    return [name_of(line) if PYTEST_FAMILY.fullmatch(name_of(line)) else line for line in lines]


def _plain_file_for_development(project: Manifests) -> list[str]:
    """A `requirements.txt` that names the test runner is not only for running the project."""
    lines = valid(_files(project, ("",)))
    return lines if "pytest" in map(name_of, lines) else []


def for_running(project: Manifests) -> list[str]:
    """For a project that is not installed, and so has no metadata to ask."""
    return valid(
        [
            *strings(project.toml("project", "dependencies")),
            *project.setting("install_requires"),
            *(name for name in project.table("tool", "poetry", "dependencies") if name != "python"),
            *project.table("packages", file="Pipfile"),
            *_files(project, FOR_RUNNING),
        ]
    )


def for_building(project: Manifests) -> list[str]:
    stated = valid([*strings(project.toml("build-system", "requires")), *project.setting("setup_requires")])
    backend = str(project.toml("build-system", "build-backend") or "setuptools")
    implied = {"setuptools": ["setuptools", "wheel"], "hatchling": ["editables"], "mesonpy": ["ninja"]}
    unstated = [name for name in _for_extensions(project) if name not in map(name_of, stated)]
    return [*stated, *unstated, *implied.get(backend.partition(".")[0], [])]


def _for_extensions(project: Manifests) -> Iterator[str]:
    """Before pyproject.toml, a setup.py worked out what it needed as it ran, or took it for granted."""
    if project.toml("build-system", "requires") or not project.native_sources:
        return
    # Not on a mere mention: some projects compile all their Python if they find Cython.
    if any(".pyx" in path for path in project.native_sources):
        yield "cython"
    text = (project.text("setup.py") + project.text("setup.cfg")).lower()
    yield from (name for name in ("numpy", "jinja2", "pybind11", "cffi") if name in text)


def extras(project: Manifests, hints: Iterable[str]) -> list[str]:
    """The extras worth having, should the project offer them."""
    lines = [*_tox_setting(project, "deps"), *hints]
    lines += [project.text(path) for path in _file_names(project, FOR_TESTS)]
    wanted = [found for line in lines for found in re.findall(r"(?:^|[\s'\"])\.\[([\w, -]+)\]", line)]
    wanted += [line for line in _tox_setting(project, "extras") if ":" not in line]
    for env in ("default", "test", "hatch-test"):
        wanted += strings(project.toml("tool", "hatch", "envs", env, "features"))
    names = [*FOR_TESTS, *(name for line in wanted for name in re.findall(r"[\w-]+", line))]
    if not _has_test_extra(project) and not for_tests(project):
        names += FOR_DEVELOPMENT
    return list(dict.fromkeys(names))


def _has_test_extra(project: Manifests) -> bool:
    names = {*project.table("project", "optional-dependencies")}
    names |= {*project.table("tool", "poetry", "extras")}
    names |= {name for name in FOR_TESTS if project.ini("setup.cfg", "options.extras_require", name)}
    names |= set(re.findall(r"""["'](\w+)["']\]?\s*[:=]""", project.text("setup.py")))
    return not names.isdisjoint(FOR_TESTS)


def _named(project: Manifests, purposes: tuple[str, ...]) -> Iterator[str]:
    yield from _files(project, purposes)
    for purpose in purposes:
        yield from _group(project.table("dependency-groups"), purpose)
        yield from strings(project.toml("tool", "pdm", "dev-dependencies", purpose))
        yield from strings(project.toml("tool", "hatch", "envs", purpose, "dependencies"))
        yield from strings(project.toml("tool", "hatch", "envs", purpose, "extra-dependencies"))
        yield from project.table("tool", "poetry", "group", purpose, "dependencies")
    if purposes == FOR_TESTS:
        for key in ("dependencies", "extra-dependencies"):
            yield from strings(project.toml("tool", "hatch", "envs", "hatch-test", key))
        for group in _tox_setting(project, "dependency_groups"):
            yield from _group(project.table("dependency-groups"), group.strip())
    if purposes == FOR_DEVELOPMENT:
        yield from strings(project.toml("tool", "rye", "dev-dependencies"))
        yield from strings(project.toml("tool", "uv", "dev-dependencies"))
        yield from strings(project.toml("tool", "hatch", "envs", "default", "dependencies"))
        yield from project.table("tool", "poetry", "dev-dependencies")
        yield from project.table("dev-packages", file="Pipfile")


def _group(groups: dict[str, object], name: str) -> Iterator[str]:
    members = groups.get(name)
    for member in members if isinstance(members, list) else []:
        if isinstance(member, dict):
            others = {key: value for key, value in groups.items() if key != name}
            yield from _group(others, str(member.get("include-group")))
        else:
            yield str(member)


def _tox_setting(project: Manifests, key: str) -> list[str]:
    return [
        *project.ini("tox.ini", "testenv", key),
        *project.ini("setup.cfg", "testenv", key),
        *strings(project.toml("tool", "tox", "env_run_base", key)),
        *strings(project.toml("env_run_base", key, file="tox.toml")),
    ]


def _tox_deps(project: Manifests) -> Iterator[str]:
    for line in _tox_setting(project, "deps"):
        # "py38: x" holds for some environments only, and "!pypy: x" for all the usual ones.
        line = re.sub(r"^(![\w.]+|tests?):\s*", "", line)
        line = re.sub(r"\{(toxinidir|tox_root)\}(/|\{/\})", "", line)
        yield from _expand(project, line, ".", set())


def _file_names(project: Manifests, purposes: tuple[str, ...]) -> Iterator[str]:
    prefix = "" if project.folder == "." else f"{project.folder}/"
    for name in sorted(path.removeprefix(prefix) for path in project.paths if path.startswith(prefix)):
        if "requirements" in name and REQUIREMENTS_FILE.fullmatch(name):
            words = [
                word for word in re.split(r"[\W_]+", name[:-4]) if word not in ("requirements", "py3", "")
            ]
            if all(word in purposes for word in words or [""]):
                yield name


def _files(project: Manifests, purposes: tuple[str, ...]) -> Iterator[str]:
    for name in _file_names(project, purposes):
        yield from _expand(project, f"-r {name}", ".", set())


def _expand(project: Manifests, line: str, folder: str, seen: set[str]) -> Iterator[str]:
    included = re.match(r"\s*(?:-r|--requirement)[\s=]*(\S+)", line)
    if not included:
        yield line
    elif (name := posixpath.normpath(posixpath.join(folder, included[1]))) not in seen:
        seen.add(name)
        for inner in project.text(name).splitlines():
            yield from _expand(project, inner, posixpath.dirname(name), seen)
