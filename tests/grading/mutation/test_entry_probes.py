"""Which functions the tests enter, where a table and not a name leads to them."""

from pathlib import Path

import pytest

from grading.core.task import Language
from grading.languages.common.parser import encoded, parse
from grading.languages.syntax import syntax_of
from grading.mutation.entry_probes import ProbedFile
from grading.mutation.operators.finder import bugs_in
from grading.mutation.planter import Planter
from grading.workspace.git.tree import open_tree
from grading.workspace.toolchains.model import ToolKind

POM = Path(__file__).parents[3] / "curation/demo/samples/patchbench-demo/splitbill/tree/pom.xml.txt"
# In each, the first file gets the probes and the second tests it. Only `idle` is never entered.
PYTHON = {
    "ops.py": '''\
def inline(n): return n + 1
def documented(n, globals=None):
    """Says so."""
    if n > 1:
        yield n
def outer(n):
    def idle(m):
        return m - 1
    return idle
def apart(n):
    return n + 1
TABLE = [inline, documented, outer, apart]
''',
    "test_ops.py": """\
import pytest, subprocess, sys, time
from ops import TABLE
@pytest.mark.parametrize("now", [time.time()])
def test_named_anew_in_each_run(now):
    assert now
def test_table(monkeypatch):
    subprocess.run([sys.executable, "-c", "import ops; ops.TABLE[3](1)"], env={}, check=True)
    monkeypatch.setattr("builtins.open", None)
    assert (TABLE[0](1), list(TABLE[1](2)), TABLE[1].__doc__) == (2, [2], "Says so.")
    assert TABLE[2](1)
""",
}
SCRIPT = {
    "ops.js": """\
#!/usr/bin/env node
const arrow = (n) => n + 1
function strict(n) { 'use strict'; return this === undefined ? n + 1 : 0 }
class Child extends Array { constructor(n) { super(); this.n = n + 1 } }
function idle(n) { return n - 1 }
module.exports = [arrow, strict, (n) => new Child(n).n, idle]""",
    "test/ops.test.js": """\
require('node:test')('table', () => {
  for (const op of require('../ops').slice(0, 3)) require('node:assert').equal(op(1), 2)
})
""",
    "package.json": '{"name": "ops", "scripts": {"test": "node --test"}}',
}
GO = {
    "ops.go": """\
package ops // The table.

var os = []func(int) int{used, idle}

func used(n int) int { return n + 1 }

func idle(n int) int { return n - 1 }
""",
    "ops_test.go": """\
package ops

import "testing"

func TestTable(t *testing.T) {
	if os[0](1) != 2 {
		t.Fail()
	}
}
""",
    "go.mod": "module example.com/ops\n\ngo 1.18\n",
}
JAVA = {
    "src/main/java/ops/Ops.java": """\
package ops;

class Ops {
  static final java.util.function.IntUnaryOperator[] TABLE = {Ops::used, Ops::idle};
  int n;
  Ops(int n, int m) { this.n = n + m; }
  Ops(int n) { this(n, 0); this.n += 1; }
  static int used(int n) { return n > 0 ? new Ops(n).n : 0; }
  static int idle(int n) { return n - 1; }
}
""",
    "src/test/java/ops/OpsTest.java": """\
package ops;

import org.junit.jupiter.api.*;

class OpsTest {
  @Test
  void table() { Assertions.assertEquals(2, Ops.TABLE[0].applyAsInt(1)); }
}
""",
    "pom.xml": POM.read_text(),
}
RUST = {
    "src/lib.rs": """\
#![no_std]
#![forbid(warnings, unsafe_code)]
pub const TABLE: [fn(u8) -> u8; fixed(1)] = [used, idle];
pub const fn fixed(n: usize) -> usize { n + 1 }
fn used(n: u8) -> u8 { #![allow(clippy::all)] n + 1 }
fn idle(n: u8) -> u8 { n - 1 }
""",
    "tests/table.rs": "#[test]\nfn table() { assert_eq!(ops::TABLE[0](1), 2); }\n",
    "Cargo.toml": '[package]\nname = "ops"\nversion = "0.1.0"\nedition = "2021"\n',
}


def probed(files):
    path, text = next(iter(files.items()))
    return ProbedFile(path, text, bugs_in(path, text))


def unentered(bench, language, files):
    """The first line of each function that the tests do not enter."""
    tree = open_tree(bench.repo.name, bench.repo.commit(files), bench.config, bench.log)
    file, test = probed(files), list(files)[1]
    with Planter(tree, language, bench.config, bench.log) as planter:
        entered = planter.entered(file, (test,))
    return [files[file.path][start:].partition("\n")[0] for start in file.functions - entered]


def complaints(bench):
    return [entry.output for entry in bench.log.entries if "without knowing" in entry.title]


def slow(language, files, *tools):
    return pytest.param(language, files, tools, marks=pytest.mark.slow, id=language)


@pytest.mark.parametrize(
    ("language", "files", "tools"),
    [
        pytest.param(Language.PYTHON, PYTHON, (), id="python"),
        slow(Language.JAVASCRIPT, SCRIPT, ToolKind.NODE),
        slow(Language.GO, GO, ToolKind.GO),
        slow(Language.JAVA, JAVA, ToolKind.JDK, ToolKind.MAVEN),
        slow(Language.RUST, RUST, ToolKind.RUST),
    ],
)
def test_probes_tell_what_is_entered_and_break_no_test(bench, need, language, files, tools):
    need(*tools)
    left = unentered(bench, language, files)
    assert complaints(bench) == []
    assert ["idle" in line for line in left] == [True]


def test_probes_that_break_a_test_are_reported_and_rule_nothing_out(bench):
    test = "from ops import TABLE\ndef test_bare():\n    assert not TABLE[0].__code__.co_names\n"
    assert unentered(bench, Language.PYTHON, PYTHON | {"test_ops.py": test}) == []
    assert "do not pass with probes in ops.py" in complaints(bench)[0]


@pytest.mark.parametrize("files", [PYTHON, SCRIPT, {"ops.ts": SCRIPT["ops.js"]}, GO, JAVA, RUST])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_probed_file_still_parses(files, ending):
    file = probed({path: text.replace("\n", ending) for path, text in files.items()})
    text = file.text(Path('/a "b"/é'))
    assert not parse(syntax_of(file.path).grammar(file.path, text), encoded(text)).has_error
