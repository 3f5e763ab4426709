"""Which of a project's scripts are run before its tests, and how often."""

from dataclasses import replace

import pytest

from grading.core.log import Phase
from grading.core.task import SourceFile
from grading.languages.interface import PLAIN, InstallFailed, RunOptions, Setback, WorkArea
from grading.languages.javascript.compile_cache import CompileCache
from grading.languages.javascript.ecosystem import JavaScript
from grading.languages.javascript.managers import Manager
from grading.languages.javascript.manifests import Package
from grading.languages.javascript.recipe import Recipe
from grading.languages.javascript.steps import Steps
from grading.runs.repeats import build_testbed
from grading.workspace.sandbox.shell import Shell
from grading.workspace.toolchains.model import ToolKind, numbers
from tests.grading.languages.javascript.projects import A_TEST, Project, manifest
from tests.support.remedies import next_proposal

SCRIPTS = {"lint": "eslint .", "unit": "mocha", "compile": "tsc", "docs": "typedoc"}
WORKSPACE = {
    "package.json": manifest({"prepare": "husky"}, name="root", workspaces=["*"]),
    "base/package.json": manifest({"build": "node make.js"}, name="base", version="1.0.0"),
    "app/package.json": manifest({"build": "node make.js"}, {"base": "1.0.0"}, name="app"),
    "other/package.json": manifest({"build": "exit 1"}, name="other"),
}
BASE, APP = "(cd base && npm run build)", "(cd app && npm run build)"


@pytest.mark.parametrize(
    ("scripts", "expected"),
    [
        ({"test": "npm run lint && npm run compile && npm run unit && node late.js"}, ["npm run compile"]),
        ({"pretest": "npm run compile -- -p test", "test": "jest"}, ["npm run pretest"]),
        (
            {"test": "A='x && y' node gen.js && tsc --noEmit && jest"},
            ["npx -c 'A='\"'\"'x && y'\"'\"' node gen.js'"],
        ),
        ({"test": "npm run all && mocha", "all": "run-s compile docs"}, ["npm run compile"]),
        ({"test": "npm run compile -- -p test && jest"}, ["npm run compile -- -p test"]),
        ({"pretest": "cd a && make", "test": "node run.js"}, ["npm run pretest"]),
        ({"pretest": "npm test && npx playwright install", "test": "mocha"}, []),
    ],
)
def test_what_comes_before_the_runner_is_run_without_the_checks(scripts, expected):
    steps = Steps(Package("", {"scripts": SCRIPTS | scripts}), Manager("npm")).before_tests()
    assert [step.line for step in steps] == expected


def builds_after(project, *errors):
    setbacks, recipe = [], project.recipe
    for error in errors:
        setbacks.append(Setback(recipe.environment(), error, installed=True))
        recipe = Recipe.read(next_proposal(JavaScript(), project.patched, setbacks).recipe)
        yield recipe.build, recipe.tools


def test_a_missing_sibling_is_built_before_anything_dearer(tmp_path):
    project = Project(tmp_path, WORKSPACE, tests={"app/test/a.test.js": A_TEST})
    errors = ("Cannot find module '/x/node_modules/base/dist/a.js'", "Cannot find module '../dist/a.js'")
    assert [build for build, _ in builds_after(project, *errors)] == [(BASE,), (BASE, APP)]


@pytest.mark.parametrize(
    ("files", "expected"),
    [({}, (BASE,)), ({"base/index.js": ""}, ()), ({"jest.config.js": "moduleNameMapper: {}"}, ())],
)
def test_an_imported_sibling_is_built_at_once_unless_its_source_may_serve(tmp_path, files, expected):
    project = Project(
        tmp_path, WORKSPACE | files, tests={"app/test/a.test.js": f"require('base');\n{A_TEST}"}
    )
    assert project.recipe.build == expected


@pytest.mark.slow
def test_a_deno_script_builds_offline_and_its_failure_names_the_address(tmp_path, need):
    (node,) = need(ToolKind.NODE)
    files = {
        ".nvmrc": str(numbers(node.version)[0]),
        "package.json": manifest({"build": "deno task make", "make": "deno run -A make.ts"}),
        "make.ts": "Deno.mkdirSync('dist' as string);",
    }
    project = Project(tmp_path, files, tests={"test/a.test.js": f"require('../dist');\n{A_TEST}"})
    tree, area = project.patched.fixed, WorkArea(project.config, project.log, tmp_path / "area")
    area.folder.mkdir()
    testbed = JavaScript().build(project.recipe.environment(), [tree], area)

    assert (testbed.shell_in(tree, Phase.AFTER_1).cwd / "dist").is_dir()
    remote = tree.with_files([SourceFile("make.ts", "import 'https://example.invalid/mod.ts';")])
    with pytest.raises(InstallFailed, match=r"example\.invalid/mod\.ts"):
        testbed.shell_in(remote, Phase.AFTER_1)


def test_the_projects_install_scripts_are_tried_with_the_programs_that_they_start(tmp_path):
    scripts = {"postinstall": "husky && deno run sync.ts", "prepare": "npm test", "test": "node run.js"}
    project = Project(tmp_path, {"package.json": manifest(scripts)}, tests={"test/a.test.js": A_TEST})
    assert list(builds_after(project, "Odd error")) == [(("npx -c 'deno run sync.ts'",), ("deno@2",))]


def test_only_what_a_change_can_affect_is_built_again(tmp_path, need):
    (node,) = need(ToolKind.NODE)
    files = {**WORKSPACE, "base/a": "", "app/a": "", "app/gone": ""}
    project = Project(tmp_path, files, tests={"app/test/a.test.js": A_TEST})
    build = tuple(
        f"(cd {name} && mkdir dist && cp [ag]* dist && echo made {name})" for name in ("base", "app")
    )
    recipe, tree = Recipe(node=(str(numbers(node.version)[0]),), build=build), project.patched.fixed
    (area := tmp_path / "area").mkdir()
    testbed = JavaScript().build(recipe.environment(), [tree], WorkArea(project.config, project.log, area))

    def made(state):
        project.log.entries.clear()
        root = testbed.shell_in(state, Phase.AFTER_1).cwd
        products = {str(path.relative_to(root)): path.read_text() for path in root.glob("*/dist/*")}
        return "".join(entry.output for entry in project.log.entries).split()[1::2], products

    first = {"base/dist/a": "", "app/dist/a": "", "app/dist/gone": ""}
    assert made(tree) == (["base", "app"], first)
    assert made(tree.with_files([SourceFile(".changeset/a.md", "x")])) == ([], first)
    without = project.patched.fixed.patched(
        "diff --git a/app/gone b/app/gone\ndeleted file mode 100644\nindex e69de29..0000000\n"
    )
    changed = without.with_files([SourceFile("app/a", "x")])
    assert made(changed) == (["app"], {"base/dist/a": "", "app/dist/a": "x"})
    assert made(changed) == ([], {"base/dist/a": "", "app/dist/a": "x"})
    assert made(tree.with_files([SourceFile("base/a", "y")])) == (
        ["base", "app"],
        first | {"base/dist/a": "y"},
    )


def test_compiled_files_serve_only_a_trusted_repeat_of_the_same_tree(tmp_path):
    patched = Project(tmp_path, {}, tests={"test/a.test.js": A_TEST}).patched
    cache, answer = CompileCache(tmp_path / "cache"), RunOptions(untrusted=True)

    def found(tree, options=PLAIN):
        cache.open_for(tree, options)
        names = [path.name for path in cache.folder.iterdir()]
        for name in ("jest-transform-cache-1", "perf-cache-1"):
            (cache.folder / name).touch()
        return names

    assert [found(patched.fixed), found(patched.fixed)] == [[], ["jest-transform-cache-1"]]
    assert [found(patched.buggy), found(patched.buggy, answer), found(patched.buggy)] == [[], [], []]


def test_a_build_that_was_killed_is_run_again_for_a_recipes_own_command(tmp_path, need, monkeypatch):
    (node,) = need(ToolKind.NODE)
    project = Project(tmp_path, {"package.json": manifest({})}, tests={"test/a.test.js": A_TEST})
    recipe = Recipe(
        node=(str(numbers(node.version)[0]),),
        build=("exit $CODE",),
        run_command="printf '1..1\\nok 1 sum\\n'",
    )
    codes, run = ["137"], Shell.run

    def killed_once(shell, phase, title, *arguments, **options):
        code = codes.pop() if codes and title == "Build the project" else "0"
        return run(replace(shell, env={**shell.env, "CODE": code}), phase, title, *arguments, **options)

    monkeypatch.setattr(Shell, "run", killed_once)
    (area := tmp_path / "area").mkdir()
    tree, area = project.patched.fixed, WorkArea(project.config, project.log, area)
    testbed = build_testbed(JavaScript(), recipe.environment(), [tree], area)

    assert list(testbed.run(tree, ["test/a.test.js"], Phase.BEFORE_1).statuses.values()) == ["passed"]
    assert not codes
