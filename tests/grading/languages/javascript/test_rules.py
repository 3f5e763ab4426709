"""What is worked out from a repository without running anything."""

import json

import pytest
from msgspec.structs import replace

from grading.core.task import SourceFile
from grading.languages.interface import Setback
from grading.languages.javascript.amendments import amended_files
from grading.languages.javascript.calls import calls_for
from grading.languages.javascript.ecosystem import JavaScript
from grading.languages.javascript.recipe import Recipe
from tests.grading.languages.javascript.projects import A_TEST, Project, manifest
from tests.support.remedies import next_proposal

PATH = "test/add.test.js"


def project(folder, files, **options):
    return Project(folder, {"package.json": manifest(), **files}, **{"tests": {PATH: A_TEST}, **options})


@pytest.mark.parametrize(
    ("script", "command", "env"),
    [
        ("cross-env TZ=UTC c8 mocha -r esm -R spec test/*.js", "mocha -r esm", {"TZ": "UTC"}),
        ("jest --coverage --watchAll=false --config a.js > out.txt", "jest --config a.js", {}),
        (
            "node --experimental-vm-modules node_modules/jest/bin/jest.js",
            "jest",
            {"NODE_OPTIONS": "--experimental-vm-modules"},
        ),
        ("run-s lint unit:*", "vitest --pool forks", {}),
        ("node build.js && node --import tsx --test --test-reporter spec", "node --import tsx", {}),
        ("borp --timeout 9000 --expose-gc -p 'test/*.js'", "node --expose-gc", {}),
        ("vp test --coverage", "vp test", {}),
        ("bun test --bail --preload ./dom.ts", "bun test --preload ./dom.ts", {}),
        ("c8 --all ava --tap --timeout 1m", "ava --timeout 1m", {}),
        ("tap -Rspec --100 --no-coverage --ts test/*.js", "tap --ts", {}),
        ("nyc ts-node -T node_modules/.bin/tape 'test/*'", "ts-node -T node_modules/.bin/tape", {}),
        ("node build.js && c8 node -r esm test/index.js | faucet", "node -r esm", {}),
        ("react-scripts test --env=jsdom", "react-scripts test --env=jsdom", {}),
    ],
)
def test_the_scripts_own_options_are_kept(tmp_path, script, command, env):
    scripts = {"test": script, "lint": "npm test"}
    if "unit:" in script:
        scripts["unit:watch"] = "vitest --pool forks"
    tree = project(tmp_path, {"package.json": manifest(scripts)}).patched.fixed
    call = calls_for(tree, PATH)[0]
    assert (" ".join([*call.program, *call.options]), call.env) == (command, env)


@pytest.mark.parametrize(
    ("script", "text", "runner"),
    [
        ("jasmine test/*.js && mocha test/*.js", A_TEST, "mocha"),
        ("mocha other && jasmine test/*.js", A_TEST, "jasmine"),
        ("mocha", "require('ava');", "ava"),
        ("karma start", A_TEST, "karma"),
        ("node test/index.js && mocha", A_TEST, "mocha"),
    ],
)
def test_a_runner_that_defers_needs_a_clear_sign(tmp_path, script, text, runner):
    files = {"package.json": manifest({"test": script}, {"jasmine": "5"})}
    tree = project(tmp_path, files, tests={PATH: text}).patched.fixed
    assert calls_for(tree, PATH)[0].runner.name == runner


def test_a_script_that_tests_the_source_goes_before_one_that_tests_a_packed_build(tmp_path):
    scripts = {"test": "run-s unit:minify", "unit:minify": "MINIFY=1 mocha", "unit": "mocha"}
    row = project(tmp_path, {"package.json": manifest(scripts)})
    assert calls_for(row.patched.fixed, PATH, script=row.recipe.test_script)[0].env == {}


def test_runners_that_no_script_names_share_the_files_by_their_configuration(tmp_path):
    files = {
        "package.json": manifest({"test": "grunt test"}, {"mocha": "8", "karma": "6"}),
        "karma.conf.js": "files: ['test/specs/**/*.spec.js']",
    }
    tree = project(tmp_path, files).patched.fixed
    chosen = [calls_for(tree, path)[0].runner.name for path in ("test/unit/a.js", "test/specs/b/a.spec.js")]
    assert chosen == ["mocha", "karma"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, {"manager": "npm", "node": ("22", "20"), "as_of": "2025-06-02", "build": ()}),
        ({".nvmrc": "v17.9.0\n"}, {"node": ("18",)}),
        ({"package.json": manifest(engines={"node": "^14.17 || >=16 <19"})}, {"node": ("18", "16")}),
        ({".github/workflows/ci.yml": "node-version: [16.x, 18.x]"}, {"node": ("18", "16")}),
        ({"yarn.lock": "# yarn lockfile v1"}, {"manager": "yarn@1.22.22"}),
        ({"yarn.lock": "__metadata:\n  version: 8\n"}, {"manager": "yarn@4"}),
        (
            {"pnpm-lock.yaml": "lockfileVersion: '6.0'", ".nvmrc": "14"},
            {"manager": "pnpm@8", "node": ("16",)},
        ),
        ({"package.json": manifest(packageManager="pnpm@9.1.0+sha256.ab")}, {"manager": "pnpm@9.1.0"}),
        ({"package-lock.json": '{"lockfileVersion": 1}'}, {"install_options": ("--legacy-peer-deps",)}),
        ({"bun.lock": "{}", ".tool-versions": "bun 1.3.5\n"}, {"manager": "bun@1.3.5"}),
        ({"bun.lockb": "\1", ".bun-version": "1.0.3"}, {"manager": "bun@1.3.12"}),
        ({"bun.lock": "{}", "package-lock.json": "{}"}, {"manager": "npm"}),
        (
            {"package.json": manifest(devEngines={"packageManager": {"name": "pnpm", "version": "^10.2.0"}})},
            {"manager": "pnpm@10.2.0"},
        ),
        *(
            (
                {
                    "pnpm-lock.yaml": "lockfileVersion: '9.0'",
                    "package.json": manifest(engines={"pnpm": asked}),
                },
                {"manager": chosen},
            )
            for asked, chosen in {">=9": "pnpm@10.18.3", "^9": "pnpm@9", ">=10.20": "pnpm@10.20"}.items()
        ),
        ({"package.json": "[not json"}, {"manager": "npm", "project": ""}),
    ],
)
def test_the_first_recipe(tmp_path, files, expected):
    recipe = project(tmp_path, files).recipe
    assert {key: getattr(recipe, key) for key in expected} == expected


def test_the_rows_own_variables_are_kept_unless_they_are_about_its_machine(tmp_path):
    hints = (
        "cd /testbed && PATH=/root/bin:$PATH NODE_OPTIONS='--a --b' JEST_JUNIT_OUTPUT=x yarn test A=1",
        "export TZ=Asia/Tokyo CHROME_BIN=/usr/bin/chromium",
        "DEBIAN_FRONTEND=noninteractive apt-get update",
    )
    assert project(tmp_path, {}, command_hints=hints).recipe.env == {
        "NODE_OPTIONS": "--a --b",
        "TZ": "Asia/Tokyo",
    }


def test_a_package_with_its_own_lock_file_is_its_own_project(tmp_path):
    files = {"web/package.json": manifest(dev={"jest": "29"}), "web/yarn.lock": "#"}
    assert project(tmp_path, files, tests={f"web/{PATH}": A_TEST}).recipe.project == "web"


def test_a_dependency_that_the_fix_removes_is_still_installed(tmp_path):
    buggy = project(tmp_path, {"package.json": manifest(dev={"old": "1", "gone": "1"})}).patched.buggy
    fixed = buggy.with_files([SourceFile("package.json", manifest(dev={"new": "2"}))])
    amended = amended_files(Recipe(packages=("@a/b@3",), left_out=("gone",)), [buggy, fixed])
    assert json.loads(amended["package.json"])["devDependencies"] == {"new": "2", "old": "1", "@a/b": "3"}


@pytest.mark.parametrize(
    ("installed", "evidence", "change"),
    [
        (False, "npm error code ERESOLVE", {"install_options": ("--legacy-peer-deps",)}),
        (False, "No matching version found for a@2 with a date before", {"as_of": "2025-11-29"}),
        (False, "npm error command git ls-remote ssh://example.invalid", {"left_out": ("forked",)}),
        (False, "npm error 404  'gone@1' is not in this registry.", {"left_out": ("gone",)}),
        (False, "404 Not Found - GET http://r/@s%2fa/-/a-1.2.3.tgz", {"unavailable": ("@s/a@1.2.3",)}),
        (True, "sh: 1: deno: not found", {"tools": ("deno@2",)}),
        (True, "Error: Could not locate the bindings file. Tried:", {"fewer_addons": False}),
        (True, "ReferenceError: primordials is not defined", {"node": ("18",)}),
        (True, "Error: Cannot find module '../lib/add'", {"build": ("npm run build",)}),
        (True, "Error: Cannot find module 'chai'", {"packages": ("chai@*",)}),
        (True, "TypeError: fetch is not a function", {"node": ("24",)}),
        (True, "ERR_OSSL_EVP_UNSUPPORTED", {"env": {"NODE_OPTIONS": "--openssl-legacy-provider"}}),
    ],
)
def test_a_known_failure_gets_its_remedy(tmp_path, installed, evidence, change):
    row = project(
        tmp_path, {"package.json": manifest({"build": "tsc"}, {"forked": "acme/forked", "gone": "1"})}
    )
    proposal = next_proposal(
        JavaScript(), row.patched, [Setback(row.recipe.environment(), evidence, installed)]
    )
    assert Recipe.read(proposal.recipe) == replace(row.recipe, **change)


@pytest.mark.parametrize("place", ["@s/b", "**/@s/b", "a@1>@s/b", "@s/b@>=1"])
def test_an_override_from_a_host_out_of_reach_gives_way_to_the_registry(tmp_path, place):
    text = manifest(dev={"c": "jsr:@std/c@1"}, pnpm={"overrides": {place: "github:acme/b", "d": "2"}})
    row = project(tmp_path, {"package.json": text})
    setback = Setback(row.recipe.environment(), "getaddrinfo ENOTFOUND example.invalid", installed=False)
    recipe = Recipe.read(next_proposal(JavaScript(), row.patched, [setback]).recipe)
    amended = json.loads(amended_files(recipe, [row.patched.fixed])["package.json"])
    assert (amended["pnpm"], amended["devDependencies"]) == ({"overrides": {"d": "2"}}, {})


def test_pnpm_is_not_asked_to_download_node(tmp_path):
    engines = {"runtime": {"name": "node", "version": "^24", "onFail": "download"}}
    tree = project(tmp_path, {"package.json": manifest(devEngines=engines)}).patched.fixed
    amended = amended_files(Recipe(manager="pnpm@10.18.3"), [tree])
    assert json.loads(amended["package.json"])["devEngines"] == {}


def test_a_dependencys_package_from_elsewhere_is_left_out_until_a_test_misses_it(tmp_path):
    packages = {
        "node_modules/near": {"version": "1.0.0", "dependencies": {"far": "acme/far#v1"}},
        "node_modules/far": {"version": "1.0.0", "resolved": "git+ssh://git@example.invalid/acme/far.git#1"},
    }
    row = project(tmp_path, {"package-lock.json": json.dumps({"lockfileVersion": 3, "packages": packages})})
    missed = Setback(row.recipe.environment(), "Error: Cannot find module 'far/data'", installed=True)

    second = next_proposal(JavaScript(), row.patched, [missed])

    assert (row.recipe.registry_only, Recipe.read(second.recipe).registry_only) == (True, False)
    cut_off = Setback(second, "getaddrinfo ENOTFOUND example.invalid", installed=False)
    assert next_proposal(JavaScript(), row.patched, [missed, cut_off]) is None


@pytest.mark.parametrize(
    ("evidence", "severe"),
    [
        ("AssertionError", False),
        ("Cannot find module 'anybodys-name'", True),
        ("error TS2353: Object literal", True),
        ("Error: Projects definition references a non-existing file or a directory: a.ts", True),
        ("getaddrinfo ENOTFOUND example.invalid", True),
    ],
)
def test_an_error_that_no_change_can_touch_gets_no_other_recipe(tmp_path, evidence, severe):
    row = project(tmp_path, {})
    setback = Setback(row.recipe.environment(), evidence, installed=True, severe=severe)
    assert next_proposal(JavaScript(), row.patched, [setback]) is None


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ("test/__snapshots__/a.test.js.snap", "test/a.test.js"),
        ("test/pages/new.html", "test/b.test.js"),
        ("test/snapshots/a.test.js.snap", "test/a.test.js"),
        ("tap-snapshots/test/a.test.js.test.cjs", "test/a.test.js"),
        ("test/a.test.js-snapshots/page-linux.txt", "test/a.test.js"),
    ],
)
def test_a_row_that_changes_only_data_runs_its_readers(tmp_path, changed, expected):
    files = {"test/a.test.js": A_TEST, "test/b.test.js": f"read('pages');\n{A_TEST}"}
    assert JavaScript().targets(project(tmp_path, files, tests={changed: "x\n"}).patched) == (expected,)


def test_a_sample_is_run_by_the_file_above_the_samples_and_not_by_one_that_has_its_name(tmp_path):
    files = {
        "test/other/a.test.js": f"read('main.html');\n{A_TEST}",
        "package.json": manifest({"new": "node scripts/new-test.js"}),
        "scripts/new-test.js": "write('main.html');\n",
        "test/pages/test.js": "runSamples(__dirname);\n",
        "test/pages/samples/old/main.html": "x\n",
    }
    row = project(tmp_path, files, tests={"test/pages/samples/new/main.html": "x\n"})
    assert JavaScript().targets(row.patched) == ("test/pages/test.js",)


def test_a_reader_of_data_may_be_known_only_from_a_script_that_cleans_and_runs_it(tmp_path):
    scripts = {"test": "rimraf build && node --test test/run-tests.js", "build": "tsc"}
    files = {
        "package.json": manifest(scripts),
        "test/a.test.js": A_TEST,
        "test/run-tests.js": "require('../build/add'); require('helper').runAll('./pages');",
    }
    row = project(tmp_path, files, tests={"test/pages/new.html": "x\n"})
    assert JavaScript().targets(row.patched) == ("test/a.test.js", "test/run-tests.js")
    assert row.recipe.build == ("npm run build",)


def test_listed_tests_are_found_by_path_or_title_within_a_bound(tmp_path):
    files = {f"test/{n}.test.js": f"describe('s{n}', () => it('works'))" for n in range(40)}
    row = project(
        tmp_path,
        files,
        fail_to_pass=("/testbed/test/38.test.js::s38 works", "s39 works"),
        pass_to_pass=tuple(f"s{n} > works" for n in range(38)),
    )
    targets = JavaScript().targets(row.patched)
    assert {PATH, "test/38.test.js", "test/39.test.js"} < set(targets)
    assert len(targets) == 28


@pytest.mark.parametrize(
    "wrong",
    [
        {"manager": "bun"},
        {"tools": ["--force"]},
        {"unavailable": ["chai@4"]},
        {"skipped_folders": ["docs/"]},
        {"node": ["lts"]},
        {"project": "../x"},
        {"as_of": "May"},
        {"test_command": "cypress run"},
        {"build": "x"},
    ],
)
def test_a_bad_recipe_is_refused_by_the_name_of_its_field(wrong):
    ecosystem = JavaScript()
    ecosystem.check(ecosystem.example)
    with pytest.raises(ValueError, match=next(iter(wrong))):
        ecosystem.check(ecosystem.example | wrong)


def test_a_file_that_exports_its_tests_brings_the_one_that_runs_them(tmp_path):
    files = {"test/all.js": "describe('all', () => require('./parts/a')());"}
    row = project(tmp_path, files, tests={"test/parts/a.js": f"module.exports = () => {{\n{A_TEST}}};\n"})
    assert JavaScript().targets(row.patched) == ("test/all.js", "test/parts/a.js")


def test_a_changed_table_brings_its_reader_and_the_file_that_starts_that(tmp_path):
    files = {
        "test/suite.js": f"export default (table) => {{\n{A_TEST}}};\n",
        "test/test-node.mjs": "import start from './suite.js';\nstart();",
        "test/test-other.mjs": "other();",
    }
    row = project(tmp_path, files, tests={"test/table.js": "export default [];\n"})
    assert JavaScript().targets(row.patched) == ("test/suite.js", "test/test-node.mjs")


def test_a_file_that_hands_examples_to_a_tester_holds_tests(tmp_path):
    row = project(tmp_path, {}, tests={"tests/rules/a.js": "ruleTester.run('a', rule, { valid: [] });\n"})
    assert JavaScript().targets(row.patched) == ("tests/rules/a.js",)


def test_yarn_links_a_local_dependency_that_the_fix_changes(tmp_path):
    files = {"package.json": manifest(dev={"own": "file:./src", "other": "file:vendor"})}
    patched = project(tmp_path, files).patched
    amended = amended_files(Recipe(manager="yarn@1"), [patched.buggy, patched.fixed])
    assert json.loads(amended["package.json"])["devDependencies"] == {
        "own": "link:./src",
        "other": "file:vendor",
    }
