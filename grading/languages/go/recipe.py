"""How to set a Go project up, worked out from the repository at the row's commit."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from enum import StrEnum

from grading.core.recipes import Settings
from grading.languages.common.recipe import BaseRecipe
from grading.languages.go import versions
from grading.languages.go.names import split_listed
from grading.languages.go.project import Project
from grading.languages.go.tags import needed_tags, tags_in
from grading.languages.go.targets import targets
from grading.languages.interface import PatchedTask

# `go mod tidy -e` came with this release.
RESOLVES_FROM = 16
_INSIDE = r"(?!/|(.*/)?\.\.(/|$))"
_FORMS = {
    "go_versions": (r"1\.\d+(\.\d+)?", "a version such as '1.22'"),
    "modules": (rf"{_INSIDE}[^\0]+", "a folder inside the repository"),
    "import_path": (rf"({_INSIDE}\w[\w.~+/-]*)?", "an import path"),
    "tags": (r"[\w.]+", "a build tag"),
    "test_flags": (
        r"-(?!-?(test\.)?(run|skip|list|json|count|c)(=|$))[^\0]+",
        "a flag that leaves every test in",
    ),
}


class Layout(StrEnum):
    # The repository's own go.mod and go.sum, or its vendor folder.
    MODULES = "modules"
    # No go.mod: the checkout sits at its import path, with whatever it vendors.
    GOPATH = "gopath"
    # go.mod is written or completed here, and kept as the lock.
    RESOLVED = "resolved"


class Recipe(BaseRecipe, frozen=True):
    row_fields = ("as_of", "modules", "commands")
    optional_fields = (*BaseRecipe.optional_fields, "all_modules")

    # Dependencies that nothing pins are resolved as of the end of this day.
    as_of: date
    # Best first; with none, the newest that is installed.
    go_versions: tuple[str, ...] = ()
    # How dependencies are found: by go.mod, at the import path, or by a go.mod that is written here.
    layout: Layout = Layout.MODULES
    # The folders of the modules that hold the row's tests.
    modules: tuple[str, ...] = (".",)
    # The repository's own, where no go.mod states it.
    import_path: str = ""
    # Build tags.
    tags: tuple[str, ...] = ()
    test_flags: tuple[str, ...] = ()
    env: dict[str, str] = {}
    # C libraries and tools from conda-forge.
    conda_packages: tuple[str, ...] = ()
    # The row's own install commands, which run before ours.
    commands: tuple[str, ...] = ()
    version: int = 1
    # Download every module of go.mod, for tests that run the go command. Otherwise, those that are imported.
    all_modules: bool = False

    def runner_name(self) -> str:
        return "go test"

    def problems(self) -> Iterator[str]:
        for key, (form, meaning) in _FORMS.items():
            value = getattr(self, key)
            for item in [value] if isinstance(value, str) else value:
                if not re.fullmatch(form, item):
                    yield f"In {key}, {item!r} is not {meaning}."
        if self.layout is Layout.GOPATH and not self.import_path:
            yield "The gopath layout needs an import_path."


def first_recipe(patched: PatchedTask) -> Recipe:
    project, day = Project(patched.fixed), patched.fixed.date.date()
    folders = targets(patched)
    modules = tuple(sorted({project.module_of(folder) for folder in folders})) or (".",)
    layout = _layout(project, modules)
    suitable = versions.suitable(project, modules, day)
    hints = "\n".join(patched.task.command_hints)
    return Recipe(
        as_of=day,
        go_versions=able_to_resolve(suitable) if layout is Layout.RESOLVED else suitable,
        layout=layout,
        modules=modules,
        import_path="" if layout is Layout.MODULES else project.root_import_path,
        tags=needed_tags(_sources_that_matter(patched, project, folders), tags_in(hints)),
        test_flags=tuple(sorted(set(re.findall(r"\bgo test\b[^\n;&|]*?\s(-race|-short)\b", hints)))),
        env=dict(re.findall(r"\b(GOEXPERIMENT|CGO_ENABLED)=([\w,]+)", hints)),
        commands=patched.task.env_setup_cmds,
    )


def with_more_tags(patched: PatchedTask) -> list[Settings]:
    """The tags that let every test file of the targets be built, if they are not the first recipe's."""
    project, first = Project(patched.fixed), first_recipe(patched).tags
    paths = [path for folder in targets(patched) for path in project.test_files.get(folder, ())]
    tags = needed_tags((project.text(".", path) for path in paths), first)
    return [{"tags": list(tags)}] if tags != first else []


def able_to_resolve(go_versions: Sequence[str]) -> tuple[str, ...]:
    return tuple(f"1.{max(versions.minor(version), RESOLVES_FROM)}" for version in go_versions)


def _layout(project: Project, modules: Sequence[str]) -> Layout:
    if all(project.has(module, "go.mod") for module in modules):
        return Layout.MODULES
    own = f"{project.root_import_path}/"
    foreign = any("." in name.split("/")[0] and not f"{name}/".startswith(own) for name in project.imports)
    vendors = any(path.startswith("vendor/") and path.endswith(".go") for path in project.tree.paths())
    return Layout.RESOLVED if foreign and not vendors else Layout.GOPATH


def _sources_that_matter(patched: PatchedTask, project: Project, folders: Sequence[str]) -> list[str]:
    """The files of the tests that should come to pass, then the row's other test files."""
    listed = {split_listed(name)[1] for name in patched.task.fail_to_pass}
    holding = [path for f in folders for name, path in project.functions(f).items() if name in listed]
    own = [path for f in folders for path in project.test_files[f] if path in patched.test_paths]
    return [project.text(".", path) for path in dict.fromkeys([*holding, *own])]
