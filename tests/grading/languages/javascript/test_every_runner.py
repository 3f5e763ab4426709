"""The other runners and package managers."""

from dataclasses import replace

import pytest

from tests.grading.languages.javascript.projects import manifest

pytestmark = pytest.mark.slow

CASES = """describe('add', () => {
  it('sums', () => { expect(add(1, 0)).toBe(1); });
  it('sums', () => { expect(add(1, 2)).toBe(3); });
});
"""
WORKSPACES = {"private": True, "workspaces": ["packages/*"]}


def assert_measured(result, path):
    assert result.fail_to_pass == (f"{path} > add > sums [#2]",)
    assert result.pass_to_pass == (f"{path} > add > sums",)


@pytest.mark.parametrize(
    ("manager", "link", "runner", "version"),
    [
        ("yarn@1.22.22", "*", "jest", "29.7.0"),
        ("yarn@4.9.1", "workspace:*", "vitest", "2.1.9"),
        ("pnpm@9.15.9", "workspace:*", "jest", "29.7.0"),
        ("npm@10.8.2", "*", "vitest", "2.1.9"),
    ],
)
def test_a_workspace_tests_its_sibling_as_built_from_each_state(real_project, manager, link, runner, version):
    build = {"build": "mkdir -p dist && cp src/add.js dist/"}
    files = {
        "package.json": manifest(packageManager=manager, **WORKSPACES),
        "packages/core/package.json": manifest(build, name="@acme/core", version="1.0.0", main="dist/add.js"),
        "packages/app/package.json": manifest(
            {"test": f"{runner} --globals" if runner == "vitest" else "jest --coverage"},
            {runner: version, "@acme/core": link},
            name="app",
            version="1.0.0",
        ),
    }
    path = "packages/app/add.test.js"
    tests = {path: f"const {{ add }} = require('@acme/core');\n{CASES}"}
    result = real_project(files, tests=tests, source="packages/core/src/add.js").verified()

    assert_measured(result, path)
    assert result.environment.recipe["build"] == ["(cd packages/core && npm run build)"]
    assert runner in result.environment.lock


@pytest.mark.parametrize(
    ("script", "dev", "head"),
    [
        ("jest", {"jest": "26.6.3"}, ""),
        ("jest", {"jest": "29.7.0"}, ""),
        ("vitest --globals", {"vitest": "2.1.9"}, ""),
        ("mocha", {"mocha": "10.8.2"}, ""),
        ("node --test", {}, "const { it } = require('node:test');"),
    ],
)
def test_a_test_that_hangs_fails_alone(real_project, script, dev, head):
    path = "test/add.test.js"
    cases = "[0, 2, 0].forEach((b) => it('sums', () => { while (add(1, b) !== 1 + b); }));"
    tests = {path: f"{head}const {{ add }} = require('../src/add');\n{cases}\nit('last', () => {{}});\n"}
    project = real_project({"package.json": manifest({"test": script}, dev)}, tests=tests)
    project.config = replace(project.config, idle_timeout=5)
    result = project.verified()

    assert result.fail_to_pass == (f"{path} > sums [#2]",)
    assert result.pass_to_pass == (f"{path} > last", f"{path} > sums", f"{path} > sums [#3]")


def test_karma_runs_only_the_rows_files_in_chromium(need, real_project):
    need("browser")
    files = {
        "package.json": manifest({"test": "karma start"}, {"karma": "6.4.4", "karma-jasmine": "5.1.0"}),
        "karma.conf.js": """module.exports = (config) => config.set({
            frameworks: ['jasmine'], browsers: ['Firefox'],
            files: ['shim.js', 'src/*.js', 'spec/**/*.js'] });""",
        "shim.js": "var exports = window;\n",
        "spec/other.js": "describe('other', () => { it('is left out', () => {}); });\n",
    }
    assert_measured(real_project(files, tests={"spec/add.js": CASES}).verified(), "spec/add.js")


def test_vitest_keeps_the_values_that_its_message_cuts_short(real_project):
    path, start = "test/add.test.js", "a" * 60
    case = f"it('sums', () => expect('{start}' + add(1, 2)).toBe('{start}3'));\n"
    files = {"package.json": manifest({"test": "vitest --globals"}, {"vitest": "2.1.9"})}
    tests = {path: f"const {{ add }} = require('../src/add');\n{case}it('last', () => {{}});\n"}
    failures = real_project(files, tests=tests).verified().failures
    assert f"\nExpected: {start}3\nReceived: {start}" in failures[f"{path} > sums"]
