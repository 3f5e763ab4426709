"""AVA, tap, tape, QUnit, Jasmine, Bun and the runners that drive a browser, from a row to its grades."""

import json
import os
import re
import shutil
from dataclasses import replace
from functools import partial

import pytest

from grading.evaluation.grader import grade, grade_unchanged
from grading.evaluation.outcomes import Outcome
from grading.mutation.strength.measurement import as_released
from tests.grading.languages.javascript.projects import manifest

pytestmark = pytest.mark.slow

ADD = "const { add } = require('../src/add');\n"
# A second file has the same title, and cannot be loaded before the fix.
UNLOADABLE = "if (add(1, 1) !== 2) throw new Error('not yet');\n"
AVA = """test('zero', (t) => { console.log('ok 9 - sums'); t.is(add(1, 0), 1); });
test('sums', (t) => t.is(add(1, 2), 3));
test.skip('later', () => {});
"""
ASSERTIONS = """test('zero', (t) => { t.equal(add(1, 0), 1); t.end(); });
test('later', { skip: true }, () => {});
test('sums', (t) => { t.ok(1); if (add(1, 2) !== 3) throw new Error('wrong'); t.ok(1); t.end(); });
"""
QUNIT = """test('zero', (t) => t.equal(add(1, 0), 1));
test('sums', (t) => t.equal(add(1, 2), 3));
"""
EXPECTATIONS = """describe('add', () => {
  it('zero', () => { expect(add(1, 0)).toBe(1); });
  it('sums', () => { expect(add(1, 2)).toBe(3); });
  xit('later', () => {});
});
"""
JASMINE = {
    "spec/support/jasmine.json": '{"spec_dir": "spec", "helpers": ["helpers/*.js"]}',
    "spec/helpers/reporter.js": "jasmine.getEnv().clearReporters();\n",
}
BUN = "const { describe, expect, it, xit } = require('bun:test');"
TAPE = "const test = require('tape');"


@pytest.fixture
def project(real_project):
    return partial(real_project, date="2026-04-01T12:00:00Z")


def assert_graded(project, result, configuration):
    """The fix resolves the row, although it comes with a configuration that would stop the runner."""
    row = replace(as_released("row", project.task, result), test_files=result.test_files)
    spoiled = project.repo.diff({configuration: "{ ] not valid"}) if configuration else ""
    graded = grade(row, project.task.gold_patch + spoiled, project.config, project.log)
    assert graded.outcome is Outcome.RESOLVED, graded.sentence
    assert [item.path for item in graded.put_back] == [configuration] * bool(configuration)
    assert grade_unchanged(row, project.config, project.log).outcome is Outcome.UNRESOLVED


@pytest.mark.parametrize(
    ("script", "dev", "head", "cases", "configuration"),
    [
        ("c8 ava --fail-fast", {"ava": "6.4.1"}, "const test = require('ava');", AVA, "ava.config.js"),
        ("tap --100", {"tap": "16.3.10"}, "const { test } = require('tap');", ASSERTIONS, ".taprc"),
        ("tap", {"tap": "21.1.0"}, "const { test } = require('tap');", ASSERTIONS, ".taprc"),
        ("nyc tape 'spec/*.js' | tap-spec", {"tape": "5.9.0"}, TAPE, ASSERTIONS, ""),
        ("node spec/add.spec.js", {"tape": "5.9.0"}, TAPE, ASSERTIONS, ""),
        ("qunit spec", {"qunit": "2.25.0"}, "const { test } = QUnit;", QUNIT, ""),
        ("jasmine", {"jasmine": "5.13.0"}, "", EXPECTATIONS, "spec/support/jasmine.json"),
        ("bun test --coverage", {"bun": "1.3.11"}, BUN, EXPECTATIONS, "bunfig.toml"),
    ],
    ids=["ava", "tap 16", "tap 21", "tape", "script", "qunit", "jasmine", "bun"],
)
def test_a_row_verifies_and_grades(project, script, dev, head, cases, configuration):
    path, other = "spec/add.spec.js", "spec/other.spec.js"
    files = {"package.json": manifest({"test": script}, dev)} | (JASMINE if "jasmine" in dev else {})
    row = project(files, tests={path: head + ADD + cases, other: head + ADD + UNLOADABLE + cases})
    result = row.verified()

    suite = "add > " * ("describe" in cases)
    mended = (f"{path} > {suite}sums", f"{other} > {suite}sums", f"{other} > {suite}zero")
    assert (result.fail_to_pass, result.pass_to_pass) == (mended, (f"{path} > {suite}zero",))
    assert re.search("wrong|3", result.failures[mended[0]])
    assert_graded(row, result, configuration)


def test_a_tape_test_that_hangs_does_not_pass_and_the_row_is_widened(project):
    head = TAPE + ADD
    files = {
        "package.json": manifest({"test": "tape 'test/*.js'"}, {"tape": "5.9.0"}),
        "test/old.js": head + "test('old', (t) => { t.ok(add); t.end(); });\n",
    }
    hangs = "test('ends', (t) => { t.ok(1); while (add(1, 2) !== 3); t.end(); });\n"
    row = project(files, tests={"test/add.js": head + "test('first', (t) => { t.ok(1); t.end(); });" + hangs})
    row.config = replace(row.config, idle_timeout=5, widen_seconds=60)
    result = row.verified()

    assert (result.fail_to_pass, result.pass_to_pass) == (("test/add.js > ends",), ("test/add.js > first",))
    assert result.wider.tests == ("test/old.js > old",)


VITEST = {"vitest": "4.1.2", "vite": "6.4.1"}
# One install serves both runners.
BROWSER_TOOLS = VITEST | {
    "@vitest/browser-playwright": "4.1.2",
    "playwright": "1.58.2",
    "@playwright/test": "1.58.2",
}
WEBDRIVER = VITEST | {"@vitest/browser-webdriverio": "4.1.2", "webdriverio": "9.24.0"}
IN_BROWSER = """import { PROVIDER as provider } from '@vitest/browser-PROVIDER';
const instances = [{ browser: 'firefox' }, { browser: 'BROWSER' }];
export default { test: { reporters: [['json', { outputFile: 'own.json' }]], projects: [
  { test: { name: 'unit', include: ['unit/*.test.js'] } },
  { test: { name: 'page', include: ['spec/*.js'],
    browser: { enabled: true, provider: provider(), instances } } },
] } };
"""


@pytest.mark.parametrize(
    ("provider", "browser", "tools"),
    [("playwright", "chromium", BROWSER_TOOLS), ("webdriverio", "chrome", WEBDRIVER)],
)
def test_vitest_runs_in_chromium_and_writes_our_report(project, need, provider, browser, tools):
    need("browser")
    if tools is WEBDRIVER and not (shutil.which("chromedriver") or os.environ.get("CI")):
        pytest.skip("This test needs chromedriver.")
    files = {
        "package.json": manifest({"test": "vitest --project unit"}, tools),
        "vitest.config.mjs": IN_BROWSER.replace("PROVIDER", provider).replace("BROWSER", browser),
    }
    spec = """import { expect, it } from 'vitest';
    import source from '../src/add.js?raw';
    it('is in a page', () => expect(navigator.userAgent).toContain('Chrome'));
    it('sums', () => {
      const exports = {};
      new Function('exports', source)(exports);
      expect(exports.add(1, 2)).toBe(3);
    });
    """
    row = project(files, tests={"spec/add.test.js": spec})
    result = row.verified()

    assert result.fail_to_pass == ("spec/add.test.js > sums",)
    assert result.pass_to_pass == ("spec/add.test.js > is in a page",)
    assert_graded(row, result, "vitest.config.mjs")


def test_vitest_starts_at_the_root_if_a_members_configuration_loads_only_there(project):
    scripts = {f"test:{n}": f"vitest run --retry {n}" for n in range(3)}
    files = {
        "package.json": manifest({"test": "vitest run"}, {"vitest": "3.2.4"}, workspaces=["core"]),
        "vitest.config.mjs": "export default { test: { projects: ['core'], globals: true } };",
        "core/package.json": manifest(scripts, name="core", version="1.0.0"),
        "core/vitest.config.mjs": "export { default } from '../vitest.config.mjs';",
    }
    spec = "import { add } from './add.js';\nit('sums', () => expect(add(1, 2)).toBe(3));\n"
    row = project(files, source="core/add.js", tests={"core/add.test.js": spec})

    assert row.verified().fail_to_pass == ("core/add.test.js > sums",)
    assert not any(entry.title.startswith(("Change the recipe", "Look for")) for entry in row.log.entries)


SERVER = """require('http').createServer((_, reply) => {
  reply.setHeader('Content-Type', 'text/html');
  reply.end(`<p>${require('./src/add').add(1, 2)}</p>`);
}).listen(4173, '127.0.0.1');
"""
PLAYWRIGHT = {
    "testDir": "e2e",
    "retries": 2,
    "webServer": {"command": "node server.js", "url": "http://127.0.0.1:4173"},
    "use": {"baseURL": "http://127.0.0.1:4173", "video": "retain-on-failure"},
    "projects": [{"name": name, "use": {"browserName": name}} for name in ("firefox", "chromium")],
}


def test_playwright_tests_the_page_that_its_server_shows(project, need):
    need("browser")
    files = {
        "package.json": manifest({"test": "vitest --project unit", "e2e": "playwright test"}, BROWSER_TOOLS),
        "playwright.config.js": f"module.exports = {json.dumps(PLAYWRIGHT)};\n",
        "server.js": SERVER,
    }
    spec = """const { test, expect } = require('@playwright/test');
    test.describe('page', () => {
      test('sums', async ({ page }) => {
        await page.goto('/');
        expect(await page.textContent('p')).toBe('3');
      });
      test('starts', () => {});
    });
    """
    path = "e2e/[id]/add.spec.js"
    row = project(files, tests={path: spec})
    result = row.verified()

    assert (result.fail_to_pass, result.pass_to_pass) == (
        (f"{path} > page > sums",),
        (f"{path} > page > starts",),
    )
    assert_graded(row, result, "playwright.config.js")
