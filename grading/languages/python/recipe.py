"""How to set a Python project up, worked out from the repository at the row's commit."""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import PurePosixPath

from packaging.version import InvalidVersion, Version

from grading.languages.common.recipe import BaseRecipe
from grading.languages.interface import PatchedTask
from grading.languages.python import requirements, versions
from grading.languages.python.case_files import selection
from grading.languages.python.locked import find_lock_file
from grading.languages.python.manifests import MANIFESTS, Manifests
from grading.languages.python.runners import Runner, choose_runner, django_script, django_settings
from grading.languages.python.targets import targets

# Not CFLAGS, which newer setuptools takes in place of Python's own flags, and keeps from C++.
UNOPTIMISED = {"CPPFLAGS": "-O0 -g0"}


class Recipe(BaseRecipe, frozen=True):
    row_fields = ("as_of", "project", "project_version", "modules", "import_roots", "commands")
    optional_fields = (*BaseRecipe.optional_fields, "build_env")

    # Versions of Python, best first: the first that can be had is used.
    pythons: tuple[str, ...]
    # Dependencies are resolved as of the end of this day.
    as_of: date
    runner: Runner = Runner.PYTEST
    # Django's runtests.py or manage.py. Without one, its runner is `python -m django test`.
    script: str = ""
    runner_options: tuple[str, ...] = ()
    # Environment variables for the tests.
    env: dict[str, str] = {}
    # The project's folder.
    project: str = "."
    # Whether the project is installed. If not, its code is only put on the import path.
    install: bool = False
    # The version that a build is told, where it would ask git.
    project_version: str = "0.0.0"
    # Packages that the project's build needs.
    build_requirements: tuple[str, ...] = ()
    # Environment variables for the project's build.
    build_env: dict[str, str] = {}
    # The project's own extras to install.
    extras: tuple[str, ...] = ()
    # Packages to add or to bound, such as "pytest<8".
    requirements: tuple[str, ...] = ()
    # Packages never to install.
    left_out: tuple[str, ...] = ()
    # The project's own lock file, whose versions are preferred.
    lock_file: str = ""
    # C libraries and tools from conda-forge.
    conda_packages: tuple[str, ...] = ()
    # The top-level modules that the fix edits, and the folders that hold them.
    modules: tuple[str, ...] = ()
    import_roots: tuple[str, ...] = ()
    # The row's own install commands, which take the place of ours.
    commands: tuple[str, ...] = ()
    version: int = 1

    def runner_name(self) -> str:
        return self.runner.value

    def problems(self) -> Iterator[str]:
        if not self.pythons or not all(re.fullmatch(r"3\.\d+", python) for python in self.pythons):
            yield '`pythons` must list versions such as "3.11"'
        for line in (*self.requirements, *self.build_requirements, *self.left_out):
            if not requirements.is_plain(line):
                yield f"{line!r} is not a requirement such as 'pytest<8'"
        for path in (self.project, self.script, self.lock_file, *self.import_roots):
            if path.startswith("/") or ".." in PurePosixPath(path).parts:
                yield f"{path!r} is not a path inside the repository"
        if not all(map(str.isascii, self.env)):
            yield "The names in env must be in ASCII"
        for name in self.build_env:
            if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
                yield f"In build_env, {name!r} cannot be the name of an environment variable."


def first_recipe(patched: PatchedTask) -> Recipe:
    project = project_of(patched)
    day = patched.fixed.date.date()
    homes = sorted(set(_homes(patched, project.paths)))
    needs = [] if project.is_packaged else requirements.for_running(project)
    needs += requirements.for_tests(project)
    files = targets(patched)
    runner, script = choose_runner(patched, project, files), django_script(patched, files)
    # A script knows its own settings.
    settings = (
        "" if script and runner is Runner.DJANGO else django_settings(project, patched.task.command_hints)
    )
    version = _version_after(patched.fixed.nearest_tag() or "") if project.is_packaged else "0.0.0"
    env = {"DJANGO_SETTINGS_MODULE": settings} if settings else {}
    env |= {"SETUPTOOLS_SCM_PRETEND_VERSION": version} if _asks_git_for_its_version(project) else {}
    return Recipe(
        pythons=tuple(versions.suitable(project, day)),
        as_of=day,
        runner=runner,
        script=script,
        runner_options=selection(patched, files) if runner is Runner.PYTEST else (),
        env=env,
        project=project.folder,
        install=project.is_packaged,
        project_version=version,
        build_requirements=tuple(requirements.for_building(project)) if project.is_packaged else (),
        build_env=UNOPTIMISED if project.is_packaged and project.native_sources else {},
        extras=tuple(requirements.extras(project, patched.task.command_hints)),
        requirements=tuple(dict.fromkeys(needs)),
        lock_file=find_lock_file(project),
        modules=tuple(dict.fromkeys(module for _, module in homes)),
        import_roots=tuple(dict.fromkeys(root for root, _ in homes if root != ".")),
        commands=patched.task.env_setup_cmds,
    )


def project_of(patched: PatchedTask) -> Manifests:
    """The packaged folder nearest to the fix, which in a repository of several is not the root."""
    paths = set(patched.fixed.paths())
    for path in patched.fix_paths:
        for folder in PurePosixPath(path).parents:
            # Old scientific packages keep a setup.py in each sub-package.
            is_package = str(folder / "__init__.py") in paths
            if not is_package and any(str(folder / name) in paths for name in MANIFESTS):
                project = Manifests(patched.fixed, str(folder))
                if project.is_packaged and not re.match(r"(doc|example|test)", str(folder)):
                    return project
    return Manifests(patched.fixed)


def _homes(patched: PatchedTask, paths: frozenset[str]) -> Iterator[tuple[str, str]]:
    for path in map(PurePosixPath, patched.fix_paths):
        if path.suffix not in (".py", ".pyx") or path.name in ("setup.py", "conftest.py"):
            continue
        packages = [folder for folder in path.parents[:-1] if str(folder / "__init__.py") in paths]
        top = packages[-1] if packages else path
        if packages or str(top.parent) in (".", "src", "lib"):
            yield str(top.parent), top.stem
        elif top.parts[0] in ("src", "lib"):
            yield top.parts[0], top.parts[1]


def _asks_git_for_its_version(project: Manifests) -> bool:
    """As it is imported, and not only as it is built."""
    modules = (path for path in project.paths if re.search(r"/\w*version\.py$", path) and "test" not in path)
    texts = (project.tree.text(path) or "" for path in modules)
    return project.is_packaged and any("from setuptools_scm import get_version" in text for text in texts)


def _version_after(tag: str) -> str:
    """A checkout has no tags for setuptools_scm to read, and plug-ins check the version that it gives."""
    found = re.search(r"\d+(\.\d+)+", tag)
    try:
        version = Version(found[0] if found else "")
    except InvalidVersion:
        # With no tag to go by, a high number passes the usual "at least" checks.
        return "999.0.0"
    return f"{version.major}.{version.minor}.{version.micro + 1}"
