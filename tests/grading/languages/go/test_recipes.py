"""What is worked out about a Go repository before anything runs."""

from dataclasses import replace

import pytest

from grading.core.config import Config
from grading.core.log import Log
from grading.core.results import Run, Status
from grading.core.task import Language, Task
from grading.languages.go import profile
from grading.languages.go.ecosystem import Go
from grading.languages.go.project import Project
from grading.languages.go.tags import needed_tags, tags_in
from grading.languages.interface import PatchedTask, Setback
from grading.verification.contract.names import Names
from grading.workspace.git.tree import open_tree
from tests.support.remedies import next_proposal
from tests.support.repos import Repo

GO = Go()
MODULE = "module example.com/m\n\ngo 1.14\n"
IMPORTS = 'package m\n\nimport (\n\t"fmt"\n\t"{}"\n)\n'


def suite(*names):
    return "package p\n" + "".join(f"func {name}(t *testing.T) {{}}\n" for name in names)


@pytest.fixture
def patched(tmp_path):
    def make(files, test_paths=("m_test.go",), **fields):
        repo = Repo(tmp_path)
        commit = repo.commit({"m_test.go": suite("TestRoot"), **files}, date="2021-06-01T12:00:00Z")
        tree = open_tree(repo.name, commit, Config(tmp_path / "home", git_base=str(tmp_path)), Log())
        return PatchedTask(
            Task(Language.GO, repo.name, commit, "", **fields), tree, tree, test_paths, ("m.go",)
        )

    return make


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"go.mod": MODULE}, {"go_versions": ["1.16"], "layout": "modules"}),
        ({"go.mod": MODULE, ".travis.yml": "go: [1.10.x, 1.15.x, tip]"}, {"go_versions": ["1.15"]}),
        ({"go.mod": "module m\ngo 1.22.1\nrequire a.org/b v1.0.0\n"}, {"go_versions": ["1.22"]}),
        ({"m.go": IMPORTS.format("os")}, {"layout": "gopath", "import_path": "github.com/acme/widgets"}),
        ({"m.go": IMPORTS.format("gopkg.in/widgets.v2")}, {"import_path": "gopkg.in/widgets.v2"}),
        ({"m.go": IMPORTS.format("a.org/b"), "vendor/a.org/b/b.go": ""}, {"layout": "gopath"}),
        ({"m.go": IMPORTS.format("a.org/b"), "vendor/vendor.json": "{}"}, {"layout": "resolved"}),
    ],
)
def test_the_first_recipe_follows_the_repository(patched, files, expected):
    assert GO.propose(patched(files)).recipe.items() >= expected.items()


def test_fixtures_and_listed_names_lead_to_their_packages(patched):
    files = {f"{folder}/x_test.go": suite("TestShared", f"Test{folder.upper()}") for folder in "abcd"}
    files |= {"go.mod": MODULE, "c/go.mod": "module example.com/c", "b/testdata/y_test.go": suite("TestD")}
    lists = {"fail_to_pass": ("TestShared/x",), "pass_to_pass": ("example.com/c::TestC", "m/d.TestD")}
    row = patched(files, test_paths=("b/testdata/y_test.go",), **lists)
    assert GO.targets(row) == ("b", "c", "d")
    assert GO.propose(row).recipe["modules"] == [".", "c"]


def test_a_list_of_the_whole_suite_is_cut_to_the_packages_near_the_fix(patched):
    folders = [*(f"far/p{n}" for n in range(20)), "near"]
    files = {"go.mod": MODULE} | {f"{folder}/x_test.go": suite("TestX") for folder in folders}
    targets = GO.targets(patched(files, pass_to_pass=tuple(f"example.com/m/{f}::TestX" for f in folders)))
    assert len(targets) == 9
    assert "near" in targets


def test_a_workspace_counts_only_for_the_modules_that_it_uses(patched):
    project = Project(patched({"go.work": "go 1.21\nuse (\n\t.\n\t./a // main\n)\nuse ./b\n"}).fixed)
    assert [project.workspace_of(module) for module in (".", "a", "b", "c")] == [".", ".", ".", None]


@pytest.mark.parametrize(
    ("headers", "tags"),
    [
        (["//go:build integration && (linux || darwin) && !race"], ("integration",)),
        (["// +build e2e,cgo slow,windows"], ("e2e",)),
        (["//go:build windows", "//go:build ignore", "//go:build !nojson || fast"], ()),
        (["//go:build pure", "//go:build !pure"], ()),
    ],
)
def test_tags_are_those_that_let_the_files_in(headers, tags):
    assert needed_tags(f"{header}\n\npackage p\n" for header in headers) == tags


def test_specs_count_among_a_files_tests():
    text = suite("TestMain", "TestAll", "helper") + 'var _ = When("empty", func() { It("is \\"ok\\"", f) })'
    assert profile.GO.tests.single_test.findall(text) == ["TestAll", 'is \\"ok\\"']


def test_tags_are_read_from_commands():
    assert tags_in('go test -tags "a b" .; go test -tags=c,d; go test -tags $X; go vet -tags e') == [*"abcd"]


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        ("note: module requires Go 1.18", {"go_versions": ["1.18"]}),
        ("missing go.sum entry for module", {"layout": "resolved"}),
        ("fatal error: pcap.h: No such file", {"conda_packages": ["libpcap"]}),
        ("link: running gcc failed", {"env": {"CGO_ENABLED": "0"}}),
        ("undefined: fake", {"tags": ["unit"]}),
        ("TestRoot:\nmodule lookup disabled by GOPROXY=off", {"all_modules": True}),
        ("TestRoot:\nmkdir /go/pkg/mod/cache/download/a.org: read-only file system", {"all_modules": True}),
        ("something else", {"go_versions": ["1.14"]}),
    ],
)
def test_known_failures_get_their_remedy(patched, evidence, expected):
    row = patched({"go.mod": MODULE, "Makefile": "test:\n\tgo test -tags unit ./..."})
    first = GO.propose(row)
    assert (
        next_proposal(GO, row, [Setback(first, evidence, installed=True)]).recipe == first.recipe | expected
    )


@pytest.mark.parametrize(
    "evidence",
    [
        "TestRoot:\n--- FAIL\nTestRoot/x:\ndial tcp: lookup a.org: no such host",
        'TestRoot:\nexec: "hg": executable file not found in $PATH',
        "The test ended its process.\nExample:\ndial udp 1.1.1.1:53: connect: network is unreachable",
        "x.go:1:2: fatal error: unheard_of.h: No such file or directory",
    ],
)
def test_no_release_is_tried_for_what_the_machine_lacks(patched, evidence):
    row = patched({"go.mod": MODULE}, fail_to_pass=("TestRoot",))
    assert next_proposal(GO, row, [Setback(GO.propose(row), evidence, installed=True)]) is None


@pytest.mark.parametrize(
    ("evidence", "field", "command"),
    [
        (
            "web/ui.go:3:12: pattern all:dist: no matching files found",
            "commands",
            "mkdir -p ./web/dist && touch ./web/dist/index.html",
        ),
        ("./m.go:3:1: undefined: parse", "generate", "(cd ./. && go generate .)"),
        (
            "no required module provides package example.com/m/mocks; to add it",
            "generate",
            "(cd ./. && go generate ./web)",
        ),
    ],
)
def test_files_that_are_not_committed_are_made(patched, evidence, field, command):
    files = {"go.mod": MODULE, ".gitignore": "*_gen.go\n", "m.go": "//go:generate go run ./grammar\n"}
    row = patched(
        files | {"web/ui.go": "//go:generate mockgen -destination ../mocks/ui.go\n//go:embed all:dist"}
    )
    recipe = next_proposal(GO, row, [Setback(GO.propose(row), evidence, installed=True)]).recipe
    assert recipe[field] == [command]


def test_a_generator_gets_the_network_only_once_it_has_asked_for_it(patched):
    row = patched({"go.mod": MODULE})
    first = GO.propose(row)
    offline = replace(first, recipe=first.recipe | {"generate": ["go generate ."]})
    setback = Setback(offline, "go: a.org/gen@v1.0.0: module lookup disabled by GOPROXY=off", installed=True)
    assert next_proposal(GO, row, [setback]).recipe == first.recipe | {"commands": ["go generate ."]}


def test_a_stray_failure_is_not_worth_another_toolchain(patched):
    row = patched({"go.mod": MODULE}, fail_to_pass=("TestRoot",))
    first = GO.propose(row)
    for stray in ("TestOther:\nno", "The test ended its process.\nTestOther:\nno"):
        assert next_proposal(GO, row, [Setback(first, stray, installed=True, severe=False)]) is None
    assert next_proposal(GO, row, [Setback(first, "TestRoot/x:\nno", installed=True, severe=False)])


@pytest.mark.parametrize(
    "change",
    [
        {"modules": ["a/../.."]},
        {"import_path": "/etc"},
        {"go_versions": ["latest"]},
        {"test_flags": ["-run=TestOne"]},
        {"tags": ["a b"]},
        {"layout": "dep"},
    ],
)
def test_a_bad_recipe_is_refused_by_key(change):
    GO.check(GO.example)
    with pytest.raises(ValueError, match=next(iter(change))):
        GO.check(GO.example | change)


@pytest.mark.parametrize("prefix", ["", "a.org/m/p::", "a.org/m/p.", "a.org/m/p/", "p."])
def test_upstream_spellings_match(prefix):
    name = "a.org/m/p::TestX/sub_case"
    run = Run(dict.fromkeys([name, "a.org/m/p::TestX"], Status.PASSED))
    [claim] = Names([run], GO).claims([f"{prefix}TestX/sub_case"])
    assert claim.tests == (name,)
