"""Mocha and Node's own runner, side by side in one repository, through the real Node and npm."""

import pytest

from grading.core.results import Status
from grading.languages.interface import InstallFailed, WorkArea
from grading.languages.javascript.ecosystem import JavaScript
from grading.workspace.toolchains.model import ToolKind, numbers
from tests.grading.languages.javascript.projects import FIXED, Project, manifest

MOCHA_TESTS = """const { add } = require('..');
describe('add', () => {
  it('sums', () => check(add(1, 0), 1));
  it('survives', () => { if (add(1, 1) !== 2) process.exit(0); });
  it('sums', () => check(add(1, 2), 3));
  it.skip('later');
  describe('with a hook', () => {
    before(() => check(add(2, 2), 4));
    it('a > b', () => {});
  });
  it('has the options of the script', function () {
    check(`${this.timeout()} ${process.env.MODE}`, '9000 x');
  });
  it('leaves no trace', () => require('fs').writeFileSync('node_modules/trace', '', { flag: 'wx' }));
});
"""
# Like an old Babel, it takes all but node_modules, and knows less than our reporter needs.
HOOK = """const load = require.extensions['.js'];
require.extensions['.js'] = (module, file) => {
  if (file.endsWith('.cjs') && !file.includes('node_modules')) throw new SyntaxError(file);
  load(module, file);
};
"""
UNLOADABLE = "if (require('..').add(1, 1) !== 2) throw new Error('no');\nit('loads', () => {});\n"
NODE_TESTS = """const { describe, it } = require('node:test');
const assert = require('assert');
describe('native', () => {
  it('sums', () => assert.equal(require('../src/add').add(1, 2), 3));
  it('is planned', { todo: true }, () => {});
});
"""


@pytest.fixture
def files(need):
    (node,) = need(ToolKind.NODE)
    scripts = {
        "build": "cp src/add.js dist/add.js",
        "test": "eslint . && npm run unit -- --timeout 9000 && node --test native/",
        "unit": "MODE=x nyc mocha -r ./hook.js --bail -R dot 'test/**/*.js'",
    }
    return {
        ".nvmrc": str(numbers(node.version)[0]),
        "package.json": manifest(scripts, {"mocha": "^10.0.0"}, main="dist/add.js"),
        "hook.js": HOOK,
        # Stale output that would make the buggy state pass.
        "dist/add.js": FIXED,
        "test/setup.js": "global.check = require('assert').strictEqual;\n",
    }


@pytest.mark.slow
def test_each_file_gets_its_runner_and_a_fresh_build(files, tmp_path):
    tests = {"test/add.js": MOCHA_TESTS, "native/add.test.js": NODE_TESTS}
    result = Project(tmp_path, files, tests=tests, date="2024-03-01T12:00:00Z").verified()

    assert result.fail_to_pass == (
        "native/add.test.js > native > sums",
        "test/add.js > add > sums [#2]",
        "test/add.js > add > survives",
        r"test/add.js > add > with a hook > a \> b",
    )
    assert result.pass_to_pass == (
        "test/add.js > add > has the options of the script",
        "test/add.js > add > leaves no trace",
        "test/add.js > add > sums",
    )
    assert result.statuses["test/add.js > add > later"][0] is Status.SKIPPED
    assert result.test_cmds == (
        "node --test native/add.test.js",
        "MODE=x npx mocha -r ./hook.js --timeout 9000 --exit --no-parallel test/setup.js test/add.js",
    )
    # The last release before the commit.
    assert '"version": "10.3.0"' in result.environment.lock


@pytest.mark.slow
def test_stated_commands_install_and_a_file_that_cannot_load_spares_the_others(files, tmp_path):
    tests = {"test/loads.js": UNLOADABLE, "test/other.js": "it('works', () => {});\n"}
    stated = ("npm install --ignore-scripts && npm run build",)
    result = Project(tmp_path, files, tests=tests, env_setup_cmds=stated).verified()

    assert result.fail_to_pass == ("test/loads.js > loads",)
    assert result.pass_to_pass == ("test/other.js > works",)


def test_an_unreadable_manifest_is_named_as_the_cause(files, tmp_path):
    project = Project(tmp_path, files | {"package.json": "{,}"}, tests={"test/add.js": MOCHA_TESTS})
    ecosystem, patched = JavaScript(), project.patched
    area = WorkArea(project.config, project.log, tmp_path)
    with pytest.raises(InstallFailed, match="JSON"):
        ecosystem.build(ecosystem.propose(patched), [patched.fixed], area)
