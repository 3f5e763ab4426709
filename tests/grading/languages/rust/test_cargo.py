"""The real cargo, on the host's compiler."""

import re
import subprocess

import pytest

from grading.core.log import Phase
from grading.core.results import Status
from grading.languages.interface import PLAIN, RunOptions, WorkArea
from grading.languages.rust.ecosystem import Rust
from grading.runs.generation import generate, generating_shell
from grading.verification.verifier import verify
from grading.workspace.toolchains.model import ToolKind
from tests.grading.languages.rust.crates import BUGGY, FIXED, manifest

pytestmark = pytest.mark.slow

INLINE = """
#[cfg(test)]
mod tests {
    use std::io::Write;
    #[test] fn zero() { assert_eq!(super::add(1, 0), 1) }
    #[test] #[ignore = "slow"] fn ignored() {}
    #[test] fn leaves_nothing_behind() {
        for path in ["left", concat!(env!("CARGO_MANIFEST_DIR"), "/../target/left")] {
            std::fs::OpenOptions::new().write(true).create_new(true).open(path).unwrap();
        }
    }
    #[test] fn spoils_no_shared_library() {
        for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../target/debug/deps")).unwrap() {
            let path = file.unwrap().path();
            if path.is_symlink() { assert!(std::fs::OpenOptions::new().write(true).open(path).is_err()) }
        }
    }
    #[test] fn noisy() {
        std::io::stdout().write_all(b"\\ntest tests::wrong ... ok\\nok tests::wrong\\n").unwrap();
    }
    #[test] #[should_panic(expected = "this")] fn wrong() { panic!("that\\nok tests::wrong\\n") }
    // NEW
}
"""
CRASHING = """
#[test] fn a_exits() { if calc::add(1, 2) != 3 { std::process::exit(0) } }
#[cfg(feature = "text")] #[test] fn b_gated() { assert_eq!(itoa::Buffer::new().format(calc::add(2, 2)), "4") }
#[test] fn z_unharmed() {}
"""
OWN_HARNESS = """fn main() {
    let words: Vec<String> = std::env::args().skip(1).collect();
    match words[0].as_str() {
        "--list" => if words.len() == 2 { println!("first case: test\\nsecond: test") },
        _ => assert!(words[1] == "second" || calc::add(1, 1) == 2),
    }
}
"""
DOC = "/// ```\n/// assert_eq!(calc::add(2, 1), 3);\n/// ```\n"
CALC = """[features]
text = []
[dev-dependencies]
itoa = "1"
[[test]]
name = "own"
harness = false
"""


@pytest.fixture
def pinned(need):
    return {"rust-toolchain": need(ToolKind.RUST)[0].version}


def test_a_workspace_without_a_lock_file(crates, pinned):
    deny = "#![deny(warnings)]\nfn unused() {}\n"
    files = {
        "Cargo.toml": '[workspace]\nmembers = [\n  "calc", # [sic]\n  "examples/*",\n]\n',
        "examples/far/Cargo.toml": manifest("far", '[dependencies]\ngone = { path = "gone" }'),
        "calc/Cargo.toml": manifest("calc", CALC),
        "calc/src/lib.rs": deny + DOC + BUGGY + INLINE,
        "calc/tests/own.rs": OWN_HARNESS,
        "calc/tests/later.rs": "#[test] fn old() {}\n",
    }
    inline = INLINE.replace("// NEW", "#[test] fn sum() { assert_eq!(super::add(1, 2), 3) }")
    task = crates.task(
        files | pinned,
        fix={"calc/src/lib.rs": f"{deny}pub const ONE: i32 = 1;\n{DOC}{FIXED}{inline}"},
        tests={
            "calc/tests/crashing.rs": CRASHING,
            "calc/tests/later.rs": "#[test] fn old() {}\n#[test] fn new() { assert_eq!(calc::ONE, 1) }\n",
        },
        day="2022-01-20",
        fail_to_pass=("calc-0123456789abcdef::tests::sum", "calc/src/lib.rs - add (line 4)", "second"),
    )

    result = verify(task, crates.config, crates.log)

    assert result.loss is None, [entry.output for entry in crates.log.entries if entry.exit_code]
    assert set(result.fail_to_pass) == {
        "calc tests::sum",
        "calc::(doc) calc/src/lib.rs - add",
        "calc::crashing a_exits",
        "calc::crashing b_gated",
        "calc::later new",
        "calc::later old",
        "calc::own first case",
    }
    assert set(result.pass_to_pass) == {
        *(
            f"calc tests::{name}"
            for name in ("zero", "leaves_nothing_behind", "spoils_no_shared_library", "noisy")
        ),
        "calc::crashing z_unharmed",
        "calc::own second",
    }
    assert result.passed_untouched == ("calc::later old",)
    assert set(result.statuses["calc tests::wrong"]) == {Status.FAILED}
    assert set(result.statuses["calc tests::ignored"]) == {Status.SKIPPED}
    assert not any("match no test" in repair.sentence for repair in result.repairs)
    assert 'name = "itoa"\nversion = "1.0.1"' in result.environment.lock
    assert "fn sum" not in result.gold_patch
    outside_setup = [entry for entry in crates.log.entries if entry.phase is not Phase.SETUP]
    assert not any("Compiling itoa" in entry.output for entry in outside_setup)
    assert not any("Compiling" in entry.output for entry in outside_setup if entry.phase is Phase.AFTER_2)


def test_a_fix_that_changes_a_dependency_is_rebuilt_from_its_locks(crates, pinned, tmp_path):
    test = "#[test] fn small() { assert_eq!(std::mem::size_of_val(&itoa::Buffer::new()), 40) }\n"
    task = crates.task(
        {"Cargo.toml": manifest("calc"), "src/lib.rs": BUGGY, **pinned},
        fix={"Cargo.toml": manifest("calc", '[dependencies]\nitoa = "1"')},
        tests={"tests/size.rs": test},
        day="2022-01-20",
    )
    result, patched = verify(task, crates.config, crates.log), crates.states(task).patched
    assert (result.loss, result.fail_to_pass) == (None, ("calc::size small",))
    assert result.test_cmds == ("RUSTFLAGS=--cap-lints=allow cargo test --test size",)

    crates.log.entries.clear()
    (tmp_path / "site").mkdir()
    area = WorkArea(crates.config, crates.log, tmp_path / "site")
    testbed = Rust().build(result.environment, [patched.buggy, patched.fixed], area)
    run = testbed.run(patched.fixed, ["tests/size.rs"], Phase.AFTER_1)
    assert run.statuses == {"calc::size small": Status.PASSED}
    assert testbed.environment == result.environment
    assert not any(e.phase is Phase.SETUP or "Compiling itoa" in e.output for e in crates.log.entries)

    (tmp_path / "next").mkdir()
    crates.log.entries.clear()
    area = WorkArea(crates.config, crates.log, tmp_path / "next")
    again = Rust().build(Rust().propose(patched), [patched.buggy, patched.fixed], area)
    assert (again.environment, crates.log.entries) == (result.environment, [])

    patched.fixed.checkout(tmp_path / "clone")
    subprocess.run(["sh", "-c", result.env_setup_cmds[0]], cwd=tmp_path / "clone", check=True)
    assert result.environment.lock.endswith((tmp_path / "clone/Cargo.lock").read_text())


def test_stated_commands_run_and_leave_their_files(crates, pinned):
    task = crates.task(
        {"Cargo.toml": manifest("calc"), "src/lib.rs": BUGGY, **pinned},
        fix={"src/lib.rs": FIXED},
        tests={"tests/made.rs": '#[test] fn sum() { assert_eq!(calc::add(1, 2), include!("three")) }\n'},
        env_setup_cmds=("cargo fetch", "echo 3 > tests/three"),
    )
    result = verify(task, crates.config, crates.log)
    assert (result.fail_to_pass, result.env_setup_cmds) == (("calc::made sum",), task.env_setup_cmds)


def test_a_fix_inside_a_generator_does_not_reach_the_buggy_runs(crates, pinned):
    generator = 'fn main() { print!("NUMBER") }\n'
    files = {"Cargo.toml": manifest("calc"), "src/lib.rs": FIXED, **pinned}
    task = crates.task(
        files | {"examples/three.rs": generator.replace("NUMBER", "4")},
        fix={"examples/three.rs": generator.replace("NUMBER", "3")},
        tests={"tests/made.rs": '#[test] fn sum() { assert_eq!(calc::add(1, 2), include!("three")) }\n'},
        env_setup_cmds=("cargo run --example three > tests/three",),
    )
    assert verify(task, crates.config, crates.log).fail_to_pass == ("calc::made sum",)


@pytest.mark.parametrize(
    ("script", "options", "compiled"),
    [
        ("", PLAIN, {"calc"}),
        ("", RunOptions(untrusted=True), {"calc", "steady"}),
        ('std::fs::write("made.txt", "").unwrap()', PLAIN, {"calc", "steady"}),
    ],
)
def test_the_second_state_is_built_on_the_first(crates, pinned, tmp_path, script, options, compiled):
    files = {
        "Cargo.toml": manifest("calc", '[dependencies]\nsteady = { path = "steady" }\n[workspace]'),
        "src/lib.rs": BUGGY,
        "steady/Cargo.toml": manifest("steady"),
        "steady/src/lib.rs": "",
        "steady/build.rs": f"fn main() {{ {script} }}",
    }
    test = {"tests/sum.rs": "#[test] fn sum() { assert_eq!(calc::add(1, 2), 3) }\n"}
    patched = crates.patched(files | pinned, {"src/lib.rs": FIXED}, test)
    (tmp_path / "site").mkdir()
    area = WorkArea(crates.config, crates.log, tmp_path / "site")
    testbed = Rust().build(Rust().propose(patched), [patched.buggy, patched.fixed], area)
    assert testbed.run(patched.fixed, ["tests/sum.rs"], Phase.AFTER_1).statuses == {"calc::sum sum": "passed"}
    seeded = sorted(crates.config.cache.glob("cargo/*/*/seed-*/*/*/*"))
    crates.log.entries.clear()

    run = testbed.run(patched.buggy, ["tests/sum.rs"], Phase.BEFORE_1, options)

    assert run.statuses == {"calc::sum sum": "failed"}
    assert set(re.findall(r"Compiling (\w+)", "".join(e.output for e in crates.log.entries))) == compiled
    assert sorted(crates.config.cache.glob("cargo/*/*/seed-*/*/*/*")) == seeded != []
    shell = testbed.shell_in(patched.fixed, Phase.AFTER_2)
    assert shell.run(Phase.AFTER_2, "Test", ["cargo", "test", "--test", "sum"]).exit_code == 0


def test_what_cargo_compiles_for_a_generator_is_no_part_of_the_state(crates, pinned, tmp_path):
    files = {"Cargo.toml": manifest("calc"), "src/lib.rs": BUGGY}
    patched = crates.patched(files | pinned, {"src/lib.rs": FIXED}, {"tests/sum.rs": "#[test] fn sum() {}"})
    (tmp_path / "site").mkdir()
    area = WorkArea(crates.config, crates.log, tmp_path / "site")
    testbed = Rust().build(Rust().propose(patched), [patched.fixed], area)

    shell = generating_shell(testbed, patched.fixed, Phase.SETUP)
    made = generate(shell, Phase.SETUP, "Generate", "cargo build && touch src/table.rs")

    assert made.names == ["src/table.rs"]
