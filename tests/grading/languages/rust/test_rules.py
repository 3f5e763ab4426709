"""Targets, recipes, remedies and names, with no compiler."""

import json

import pytest
from msgspec.structs import replace

from grading.core.errors import Blocked
from grading.core.results import Run, Status
from grading.languages.common.causes import Lack, lack_in
from grading.languages.interface import Setback
from grading.languages.rust import libtest
from grading.languages.rust.containers import Containers
from grading.languages.rust.dated_index import DatedIndex
from grading.languages.rust.ecosystem import Rust
from grading.languages.rust.manifests import Project
from grading.languages.rust.names import stable_names
from grading.languages.rust.recipe import Recipe, first_recipe
from grading.languages.rust.targets import select
from grading.verification.contract.names import Names
from tests.grading.languages.rust.crates import BUGGY, FIXED, manifest
from tests.support.remedies import next_recipe

ROOT = """[workspace]
members = ["core", "far"]
[features]
fast = []
slow = []
[dependencies]
log = "0.4"
[[test]]
name = "integration"
path = "tests/all.rs"
"""
FILES = {
    "Cargo.toml": manifest("tool", f"autotests = false\n{ROOT}"),
    "src/main.rs": "mod flags;",
    "src/flags.rs": "#[cfg(test)] mod tests { #[test] fn parses() {} }",
    "tests/all.rs": '#[cfg(feature = "slow")]\nmod regression;\n#[cfg(not(feature = "fast"))] fn f() {}',
    "tests/regression.rs": "",
    "core/Cargo.toml": manifest("core"),
    "core/src/lib.rs": BUGGY,
    "core/tests/ui.rs": '#[test] fn ui() { run("tests/cases") }',
    "core/tests/other/main.rs": "#[test] fn other() {}",
    "far/Cargo.toml": manifest("far"),
    "far/src/lib.rs": "#[test] fn distant() {}",
}
FIX = {"core/src/lib.rs": FIXED}
REGRESSION = {"tests/regression.rs": "case!(r12, || {});"}


@pytest.mark.parametrize(
    ("tests", "lists", "expected"),
    [
        (REGRESSION | {"core/tests/cases/a.stderr": "x"}, {}, ["tests/all.rs"]),
        ({"core/tests/cases/a.stderr": "x"}, {}, ["core/tests/ui.rs"]),
        (REGRESSION, {"pass_to_pass": ("flags::tests::parses", "distant")}, ["tests/all.rs", "src/main.rs"]),
        (None, {"fail_to_pass": ("distant", "other")}, ["core/tests/other/main.rs", "far/src/lib.rs"]),
        (REGRESSION, {"fail_to_pass": ("far::distant", "gone::other")}, ["tests/all.rs", "far/src/lib.rs"]),
        ({"NOTES": "x"}, {"fail_to_pass": ("core/src/lib.rs - add (line 3)",)}, ["core/src/lib.rs#doc"]),
    ],
)
def test_targets(crates, tests, lists, expected):
    assert list(Rust().targets(crates.patched(FILES, FIX, tests, **lists))) == expected


@pytest.mark.parametrize(
    ("files", "hints", "expected"),
    [
        ({}, (), {"rust": "1.71", "as_of": "2023-04-17", "test_features": ("slow",), "features": ()}),
        ({"rust-toolchain.toml": '[toolchain]\nchannel = "1.66.1"'}, (), {"rust": "1.66", "nightly": False}),
        ({"rust-toolchain": "1.84.1"}, (), {"rust": "1.84-1.95"}),
        ({"rust-toolchain": "nightly-2023-01-01\n"}, (), {"rust": "1.68", "nightly": True}),
        ({"far/Cargo.toml": manifest("far", 'rust-version = "1.74"')}, (), {"rust": "1.74"}),
        ({".travis.yml": "script: cargo test --all-features"}, (), {"all_features": True}),
        (
            {".travis.yml": "script: cargo test --all-features"},
            ("cargo test --features 'fast unknown' -- --test-threads=1",),
            {"all_features": False, "features": ("fast",), "serial": True},
        ),
        (
            {".cargo/config.toml": '[build]\nrustflags = ["--cfg", "tokio_unstable", "--cfg=docsrs"]'},
            (),
            {"rustflags": ("--cfg=tokio_unstable",)},
        ),
    ],
)
def test_first_recipe(crates, files, hints, expected):
    recipe = first_recipe(crates.patched(FILES | files, FIX, REGRESSION, command_hints=hints))
    assert {key: getattr(recipe, key) for key in expected} == expected


@pytest.mark.parametrize(
    ("default", "gate", "expected"),
    [
        ("[]", '#![cfg(all(\n  feature = "slow",\n  not(feature = "fast")\n))]', (False, True, ())),
        ("[]", '#[cfg(not(any(windows, feature = "fast")))]', (False, True, ())),
        ('["all", "slow"]', '#[cfg(not(feature = "fast"))]', (False, False, ("slow",))),
        ("[]", '#[cfg(not(feature = "fast"))] fn helper() {}', (True, True, ())),
    ],
)
def test_no_feature_shuts_the_rows_tests_out(crates, default, gate, expected):
    features = f'[features]\ndefault = {default}\nall = ["fast"]\nfast = []\nslow = []'
    patched = crates.patched(
        {"Cargo.toml": manifest("calc", features), "src/lib.rs": BUGGY},
        {"src/lib.rs": FIXED},
        {"tests/new.rs": f"{gate}\n#[test] fn new() {{}}\n"},
        command_hints=("cargo test --all-features",),
    )
    recipe = first_recipe(patched)
    assert (recipe.all_features, recipe.default_features, recipe.features) == expected


@pytest.mark.parametrize(
    ("library", "expected"), [("", []), ('only!(feature = "fast");', [{"add": {"features": ["fast"]}}])]
)
def test_more_features_are_tried_only_if_the_code_names_one(crates, library, expected):
    files = {"Cargo.toml": manifest("calc", "[features]\nfast = []\nvendored-ssl = []"), "src/lib.rs": BUGGY}
    patched = crates.patched(files, {"src/lib.rs": f"{FIXED}{library}\n#[test] fn new() {{}}\n"})
    assert Rust().other_runners(patched) == expected


def test_features_that_the_fix_requires_of_a_test_hold_before_it_too(crates):
    old = manifest("calc", "[features]\nfast = []")
    fix = {"src/lib.rs": FIXED, "Cargo.toml": f'{old}[[test]]\nname = "new"\nrequired-features = ["fast"]\n'}
    patched = crates.patched(
        {"Cargo.toml": old, "src/lib.rs": BUGGY}, fix, {"tests/new.rs": "#[test] fn a() {}"}
    )
    target = Project(patched.buggy).targets["tests/new.rs"]
    assert first_recipe(patched).options([target]) == ["--test", "new", "--features=fast"]


def test_a_test_that_could_not_start_docker_says_so(crates, tmp_path):
    patched = crates.patched(FILES, FIX, {"tests/regression.rs": 'Command::new("docker")'})
    target, containers = select(patched).targets[0], Containers(patched.fixed, str(tmp_path))
    error = 'Error: Os { code: 2, kind: NotFound, message: "No such file or directory" }'
    assert lack_in(containers.explained(target, error)) is Lack.DOCKER
    assert containers.explained(target, "assertion failed") == "assertion failed"


def test_unlisted_tests_that_come_with_the_fix_add_no_target(crates):
    fix = {"core/src/lib.rs": FIXED + "#[test] fn helper() {}\n"}
    patched = crates.patched(FILES, fix, REGRESSION, fail_to_pass=("regression::r12",))
    assert Rust().targets(patched) == ("tests/all.rs",)


def test_an_unreadable_manifest_blocks_the_row_and_does_not_drop_it(crates):
    patched = crates.patched(
        {"Cargo.toml": "[package", "src/lib.rs": BUGGY}, {"src/lib.rs": FIXED}, REGRESSION
    )
    with pytest.raises(Blocked, match=r"No Cargo\.toml .* builds tests/regression\.rs"):
        Rust().targets(patched)


def test_remedies(crates):
    patched = crates.patched(FILES, FIX, REGRESSION)
    recipe = replace(first_recipe(patched), test_features=())
    for evidence, installed, change in [
        ("failed to select a version for the requirement `log`", False, {"as_of": "2023-05-17"}),
        ("package `x` cannot be built because it requires rustc 1.75 or newer", True, {"rust": "1.79"}),
        ("error[E0554]: `#![feature]` may not be used\ncould not compile", True, {"nightly": True}),
        ("error[E0282]: type annotations needed\ncould not compile `time`", True, {"rust": "1.68"}),
        ("error[E0433]: failed to resolve\ncould not compile `tool`", True, {"all_features": True}),
        (
            "failed to run custom build command for `openssl-sys v0.9.80`",
            True,
            {"conda_packages": ("openssl", "pkg-config")},
        ),
    ]:
        setback = Setback(recipe.environment(), evidence, installed)
        assert next_recipe(Rust(), patched, [setback]) == replace(recipe, **change)
    assert (
        next_recipe(Rust(), patched, [Setback(recipe.environment(), "assertion failed", True, severe=False)])
        is None
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rust": 1.7}, "rust must be a text"),
        ({"rust": "stable"}, "such as '1.71'"),
        ({"rust": "1.20"}, "1.48 or later"),
        ({"as_of": "May"}, "as_of must be a day"),
        ({"features": "json"}, "list of texts"),
        ({"serial": "yes"}, "true or false"),
        ({"feature": []}, "no field 'feature'"),
    ],
)
def test_a_bad_recipe_is_refused_with_its_cause(change, cause):
    assert Recipe.read(Rust().example).environment().recipe.items() <= Rust().example.items()
    with pytest.raises(ValueError, match=cause):
        Rust().check(Rust().example | change)


def test_the_index_is_turned_back_with_later_yanks_undone(tmp_path):
    history = [
        ("0.1.0", "2020-01-01", True),
        ("0.2.0", "2020-02-01", False),
        ("0.2.1", "2020-03-01", True),
        ("0.3.0", "2020-04-01", True),
        ("0.3.1", "2021-01-01", False),
        ("0.3.2", "2021-02-01", False),
    ]
    releases = [{"name": "x", "vers": v, "pubtime": f"{day}T23:00:00Z", "yanked": y} for v, day, y in history]
    releases += [{"name": "x", "vers": f"1.{n}.0", "rust_version": f"1.{n}"} for n in (50, 60)]
    index = DatedIndex(tmp_path, "2020-04-01", 55, {("x", "0.3.2")})
    usable = [release["vers"] for release in index.as_it_was(releases) if not release["yanked"]]
    assert usable == ["0.1.0", "0.2.0", "0.3.0", "0.3.2", "1.50.0"]
    (cached := tmp_path / "registry/index/mirror/.cache/1/x").parent.mkdir(parents=True)
    entries = "".join(f"{each['vers']}\0{json.dumps(each)}\0" for each in releases)
    cached.write_text(f"\3\2\0\0\0etag\0{entries}")
    index.rewrite()
    assert (index.undated({("x", "0.3.0")}), index.undated({("x", "1.50.0")})) == (set(), {"x"})


def test_a_log_that_breaks_off_passes_nothing_by_mistake():
    log = "ignored: not a\nfailed: no match\n  panic message: `a` b\nok ab\nok a"
    assert libtest.outcomes(log, {"b", "ab", "abc"}) == {"b": Status.FAILED, "ab": Status.PASSED}
    assert libtest.outcomes("ok a", {"a", "ab"}) == {}


def test_doc_tests_keep_their_names_when_lines_move():
    names = stable_names(["a.rs - f (line 100)", "a.rs - f (line 9) - compile fail", "a.rs - (line 1)"])
    assert list(names.values()) == ["a.rs -", "a.rs - f", "a.rs - f #2"]


@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        ("tests::x", ["my-tool tests::x", "my-tool::cli tests::x"]),
        ("tests::x - should panic", ["my-tool tests::x", "my-tool::cli tests::x"]),
        ("cli::tests::x", ["my-tool::cli tests::x"]),
        ("target/debug/deps/cli-0123456789abcdef tests::x", ["my-tool::cli tests::x"]),
        ("src/lib.rs - f (line 12)", ["my-tool::(doc) src/lib.rs - f", "my-tool::(doc) src/lib.rs - f #2"]),
        ("x", []),
    ],
)
def test_upstream_spellings(listed, expected):
    docs = ["my-tool::(doc) src/lib.rs - f", "my-tool::(doc) src/lib.rs - f #2"]
    run = Run(dict.fromkeys(["my-tool tests::x", "my-tool::cli tests::x", *docs], Status.PASSED))
    assert list(Names([run], Rust()).claims([listed])[0].tests) == expected
