"""Small Go repositories through the real toolchain."""

from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from uuid import uuid4

import pytest

from grading.core.config import Config
from grading.core.errors import Blocked
from grading.core.log import Log, Phase
from grading.core.task import Language, SourceFile, Task
from grading.languages.go.ecosystem import Go
from grading.languages.go.recipe import Recipe
from grading.languages.interface import InstallFailed, PatchedTask, RunOptions, WorkArea
from grading.verification.verifier import verify
from grading.workspace.git.tree import open_tree
from grading.workspace.toolchains.model import ToolKind
from tests.support.repos import Repo

pytestmark = pytest.mark.slow

# The same size, so that what was compiled from one could pass for the other's.
BUGGY = "package calc\n\nfunc Add(a, b int) int { return a - b }\n"
FIXED = BUGGY.replace("-", "+")
SUM = "func TestSum(t *testing.T) { if Add(1, 2) != 3 { t.Fail() } }\n"
CRASHES = """
func TestPanics(t *testing.T) { t.Run("below zero", func(t *testing.T) { _ = make([]int, Add(1, 2)) }) }
func TestExits(t *testing.T) { if Add(1, 2) != 3 { os.Exit(3) } }
func TestVetObjects(t *testing.T) { t.Logf("%d", "text") }
func TestLeavesNothingBehind(t *testing.T) {
	for _, folder := range []string{".", os.Getenv("GOCACHE")} {
		if err := os.Mkdir(folder+"/mark", 0o755); err != nil { t.Error(err) }
	}
}
func Example() {
	os.Stdout.WriteString("hello")
	// Output: hello
}
"""


def suite(body, *imports, header=""):
    lines = "".join(f'import "{name}"\n' for name in ("testing", *imports))
    return f"{header}package calc\n{lines}{body}"


@pytest.fixture
def config(need, go_home, tmp_path):
    need(ToolKind.GO)
    return Config(go_home, git_base=str(tmp_path), widen_seconds=0)


@pytest.fixture
def repo(tmp_path):
    # Mirrors are kept by name.
    return Repo(tmp_path, f"acme/calc-{uuid4().hex[:8]}")


@pytest.fixture
def build(config, repo, need, tmp_path):
    """A testbed for these files under the host's Go, whatever their date would call for."""

    def make(files, date="2019-06-01T12:00:00Z", log=None, for_grading=True, **fields):
        tree = open_tree(repo.name, repo.commit(files, date=date), config, Log())
        task = Task(Language.GO, repo.name, tree.commit, "", **fields)
        proposal = Go().propose(PatchedTask(task, tree, tree, ("calc_test.go",), ()))
        environment = replace(proposal, toolchain=need(ToolKind.GO)[0].label)
        if not for_grading:
            environment = replace(proposal, recipe=proposal.recipe | {"go_versions": []})
        (folder := tmp_path / tree.commit).mkdir()
        return Go().build(environment, [tree], WorkArea(config, log or Log(), folder)), tree

    return make


def test_a_workspace_with_tags_crashes_and_a_build_error(config, repo):
    commit = repo.commit(
        {
            "go.work": "go 1.21\nuse .\n",
            "go.mod": "module example.com/calc\ngo 1.21\n",
            "calc.go": BUGGY,
            "extra/go.mod": "module example.com/extra\ngo 1.21\n",
            "extra/calc.go": "package calc\n",
            "extra/old_test.go": suite("func TestOld(t *testing.T) {}\n"),
        }
    )
    tests = {
        "calc_test.go": suite(CRASHES, "os", header="//go:build slow\n\n"),
        "extra/new_test.go": suite(SUM),
    }
    task = Task(
        Language.GO,
        repo.name,
        commit,
        gold_patch=repo.diff({"calc.go": FIXED, "extra/calc.go": FIXED}),
        test_patch=repo.diff(tests),
        fail_to_pass=("TestPanics/below_zero", "example.com/extra.TestSum"),
    )
    result = verify(task, config, Log())
    assert result.loss is None
    assert result.fail_to_pass == (
        *(f"example.com/calc::{name}" for name in ("TestExits", "TestPanics", "TestPanics/below_zero")),
        *(f"example.com/extra::{name}" for name in ("TestOld", "TestSum")),
    )
    assert result.pass_to_pass == tuple(
        f"example.com/calc::{name}" for name in ("Example", "TestLeavesNothingBehind", "TestVetObjects")
    )
    assert result.passed_untouched == ("example.com/extra::TestOld",)
    assert result.test_cmds == (
        "go test -json -vet=off -count=1 -tags=slow .",
        "(cd ./extra && GOWORK=off go test -json -vet=off -count=1 -tags=slow .)",
    )


def test_a_vendoring_project_from_before_modules(build):
    calc = 'package calc\nimport "example.org/sum"\nvar Add = sum.Add\n'
    vendored = FIXED.replace("calc", "sum")
    testbed, tree = build(
        {"calc.go": calc, "calc_test.go": suite(SUM), "vendor/example.org/sum/s.go": vendored}
    )
    assert testbed.run(tree, ["."], Phase.AFTER_1).statuses == {f"github.com/{tree.repo}::TestSum": "passed"}


def test_a_wider_test_meets_the_canary_as_it_will_in_grading(build):
    counts = (
        'func TestFiles(t *testing.T) { if all, _ := filepath.Glob("*.go"); len(all) > 2 { t.Fail() } }\n'
    )
    files = {"calc.go": FIXED, "calc_test.go": suite(SUM + counts, "path/filepath")}
    testbed, tree = build({"go.mod": "module calc\n", **files})

    run = testbed.run(tree, ["."], Phase.WIDER_AFTER, RunOptions(canaries=True))

    assert run.statuses == {"calc::TestSum": "passed", "calc::TestFiles": "failed"}


def test_unpinned_dependencies_are_those_of_the_day_and_serve_the_next_row(build):
    calc = FIXED.replace("\n\n", '\nimport _ "github.com/pkg/errors"\n')
    testbed, tree = build({"calc.go": calc, "calc_test.go": suite(SUM)})
    assert "github.com/pkg/errors v0.8.1" in testbed.environment.lock
    assert list(testbed.run(tree, ["."], Phase.AFTER_1).statuses.values()) == ["passed"]

    # The new import is not among the shared packages.
    log, calc = Log(), calc.replace("+", "-").replace("import", 'import _ "container/ring"\nimport')
    testbed, tree = build({"calc.go": calc}, log=log)
    assert list(testbed.run(tree, ["."], Phase.AFTER_1).statuses.values()) == ["failed"]
    shared_work = {"List the dependencies", "Compile the dependencies"}
    assert shared_work.isdisjoint(entry.title for entry in log.entries)


def test_the_rows_own_commands_may_generate_code(build):
    files = {"go.mod": "module example.com/calc\ngo 1.21\n", "calc.in": FIXED, "calc_test.go": suite(SUM)}
    testbed, tree = build(files, env_setup_cmds=("cp calc.in calc.go",))
    assert testbed.run(tree, ["."], Phase.AFTER_1).statuses == {"example.com/calc::TestSum": "passed"}


def test_nothing_is_resolved_in_a_module_behind_a_link(config, repo, need, tmp_path):
    (tmp_path / "outside/vendor").mkdir(parents=True)
    (repo.path / "link").symlink_to(tmp_path / "outside")
    tree = open_tree(repo.name, repo.commit({"calc.go": BUGGY}), config, Log())
    recipe = Recipe.read({"as_of": "2019-06-01", "layout": "resolved", "modules": ["link"]})
    (folder := tmp_path / "site").mkdir()
    with pytest.raises(InstallFailed, match="behind a link"):
        Go().build(recipe.environment(need(ToolKind.GO)[0].label), [tree], WorkArea(config, Log(), folder))
    assert (tmp_path / "outside/vendor").is_dir()


def test_a_state_is_linked_once_and_the_next_row_compiles_only_what_changed(build, config):
    calc = FIXED.replace("\n\n", '\nimport _ "calc/steady"\n')
    spoils = """func TestKept(t *testing.T) {
        kept, _ := filepath.Glob(os.Getenv("GOCACHE") + "/../linked/*.test")
        if len(kept) != 1 || os.Remove(kept[0]) == nil { t.Fatal(kept) }
        ours, _ := os.ReadFile(os.Args[0])
        if theirs, _ := os.ReadFile(kept[0]); len(ours) != len(theirs) { t.Fail() }
    }"""
    marker = uuid4().hex
    steady = f'package steady\nvar Marker = "{marker}"\n'
    files = {"go.mod": "module calc\n", "steady/s.go": steady, "calc.go": calc}
    testbed, tree = build(files | {"calc_test.go": suite(SUM + spoils, "os", "path/filepath")})
    for phase in (Phase.AFTER_1, Phase.AFTER_2):
        assert set(testbed.run(tree, ["."], phase).statuses.values()) == {"passed"}

    def archives():
        files = config.cache.glob("go/*/projects/*/compiled/??/*-d")
        return [path for path in files if not path.is_symlink() and marker.encode() in path.read_bytes()]

    before = archives()
    testbed, tree = build({"calc.go": calc.replace("+", "-")})
    assert testbed.run(tree, ["."], Phase.AFTER_1).status("calc::TestSum") == "failed"
    assert archives() == before != []

    answer = tree.with_files([SourceFile("steady/s.go", f"{steady}var Other = 1\n")])
    assert testbed.run(answer, ["."], Phase.ANSWER, RunOptions(untrusted=True)).statuses
    assert archives() == before


def test_ginkgo_specs_are_tests_of_their_own(build):
    specs = """func TestCalc(t *testing.T) { ginkgo.RunSpecs(t, "Calc") }
    var _ = ginkgo.Describe("Add", func() {
        ginkgo.It("adds", func() { if Add(1, 2) != 3 { ginkgo.Fail("not three") } })
        ginkgo.It("adds", func() {})
        ginkgo.PIt("rounds", func() {})
    })
    """
    files = {"calc.go": BUGGY, "calc_test.go": suite(specs, "github.com/onsi/ginkgo/v2")}
    testbed, tree = build(
        files | {"plain/p_test.go": suite("func TestPlain(t *testing.T) {}")}, "2023-06-01T12:00:00Z"
    )

    run = testbed.run(tree, [".", "plain"], Phase.AFTER_1, RunOptions(canaries=True))

    assert {name.partition("::")[2]: status for name, status in run.statuses.items()} == {
        "TestCalc": "failed",
        "TestCalc/Add adds": "failed",
        "TestCalc/Add adds #2": "passed",
        "TestCalc/Add rounds": "skipped",
        "TestPlain": "passed",
    }
    name = f"github.com/{tree.repo}::TestCalc/Add adds"
    assert (run.files[name], run.errors[name]) == ("calc_test.go", "TestCalc/Add adds:\nnot three")


@pytest.fixture
def failing_proxy(monkeypatch):
    class Unavailable(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(503)

    with HTTPServer(("127.0.0.1", 0), Unavailable) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("GOPROXY", f"http://127.0.0.1:{server.server_port}")
        yield
        server.shutdown()


@pytest.mark.parametrize("for_grading", [False, True])
def test_a_module_that_cannot_be_had_stops_only_the_state_that_imports_it(build, failing_proxy, for_grading):
    sums = "".join(f"example.com/gone v1.0.0{end} h1:{'A' * 43}=\n" for end in ("", "/go.mod"))
    files = {
        "go.mod": "module calc\ngo 1.21\nrequire example.com/gone v1.0.0\n",
        "go.sum": sums,
        "calc.go": FIXED,
        "calc_test.go": suite(SUM),
        "far/far.go": 'package far\nimport _ "example.com/gone"\n',
    }
    testbed, tree = build(files, for_grading=for_grading)
    assert testbed.run(tree, ["."], Phase.AFTER_1).statuses == {"calc::TestSum": "passed"}

    other = tree.with_files([SourceFile("calc.go", FIXED.replace("\n\n", '\nimport _ "calc/far"\n'))])
    with pytest.raises(Blocked, match=r"could not be downloaded.*503") as caught:
        testbed.run(other, ["."], Phase.BEFORE_1, RunOptions(untrusted=for_grading))
    # Grading would put a failed install down to the answer.
    assert isinstance(caught.value, InstallFailed) is not for_grading
