"""What counts as having seen a row's tests run, and where they are sought, in every language."""

from dataclasses import replace

import pytest

from grading.core.log import Log
from grading.core.results import Run, Status
from grading.core.task import Language, Task
from grading.languages.registry import ecosystem_for
from grading.runs.states import apply_patches
from grading.verification.reach.circles import Circle, Circles
from grading.verification.reach.own_tests import OwnTests
from grading.workspace.git.tree import open_tree
from tests.grading.languages.java.projects import pom
from tests.grading.languages.javascript.projects import manifest
from tests.grading.languages.rust.crates import manifest as crate

NODE = manifest({"test": "mocha"}, {"mocha": "10"})
# A package's manifest and its text, a test file's path, the text of one test, and that test's full name.
LANGUAGES = {
    Language.PYTHON: ("setup.py", "", "tests/test_{}.py", "def test_{}():\n    pass\n", "f.py::test_{}[1]"),
    Language.JAVASCRIPT: ("package.json", NODE, "test/{}.js", "it(`{} ${{n}}`, f);\n", "f > {} 1"),
    Language.TYPESCRIPT: ("package.json", NODE, "{}.test.ts", "it('{} %s', f);\n", "f > suite > {} x"),
    Language.GO: (
        "go.mod",
        "module m\n",
        "{0}/{0}_test.go",
        "func Test{}(t *testing.T) {{}}\n",
        "m::Test{}/a",
    ),
    Language.JAVA: ("pom.xml", pom("m"), "src/test/java/{}Test.java", "@Test void {}() {{}}\n", "a.T#{}()"),
    Language.RUST: ("Cargo.toml", crate("m"), "tests/{}.rs", "#[test]\nfn {}() {{}}\n", "tests/f.rs {}"),
}
every_language = pytest.mark.parametrize("language", LANGUAGES)


@pytest.fixture
def states_of(repo, config):
    def make(language, files, tests, fix=(), **fields):
        commit = repo.commit({"one/code.txt": "bug\n", **files})
        gold = repo.diff({"one/code.txt": "fix\n", **dict(fix)})
        task = Task(language, repo.name, commit, gold, repo.diff(tests), **fields)
        return apply_patches(task, open_tree(repo.name, commit, config, Log()))

    return make


def ran(path, *names, status=Status.PASSED):
    return [Run(dict.fromkeys(names, status), dict.fromkeys(names, path))]


@every_language
def test_an_added_test_is_seen_only_if_it_ran_itself(states_of, language):
    _, _, path, text, name = LANGUAGES[language]
    own, other, old = path.format("own"), path.format("other"), text.format("Old")
    files = {own: old, other: text.format("New")}
    tests = OwnTests(states_of(language, files, {own: old + text.format("New")}))
    assert not tests.unseen(ran(own, name.format("New")))
    assert not tests.unseen(ran(own, name.format("New"), status=Status.FAILED))
    for runs in (
        ran(own, name.format("Old"), name.format("Newer")),
        ran(own, name.format("New"), status=Status.SKIPPED),
        ran(other, name.format("New")),
    ):
        assert [test.path for test in tests.unseen(runs)] == [own]


def test_a_changed_test_is_not_vouched_for_by_its_neighbour(states_of):
    old = "def test_a():\n    assert 1\n\ndef test_b():\n    assert 2\n"
    tests = OwnTests(states_of(Language.PYTHON, {"test_x.py": old}, {"test_x.py": old.replace("2", "3")}))
    assert list(map(str, tests.unseen(ran("test_x.py", "test_x.py::test_a")))) == ["test_b in test_x.py"]
    assert not tests.unseen(ran("test_x.py", "test_x.py::test_b"))


def test_a_namesake_does_not_stand_for_a_listed_test(states_of):
    files = dict.fromkeys(("test_x.py", "test_y.py"), "def test_a():\n    pass\n")
    tests = OwnTests(states_of(Language.PYTHON, files, {"data.txt": "1"}, fail_to_pass=("test_a",)))
    first, second = (ran(path, f"{path}::test_a") for path in files)
    assert list(map(str, tests.unseen(first))) == ["test_a in test_y.py"]
    assert not tests.unseen(first + second)


@every_language
def test_readers_come_first_then_the_package_then_the_repository(states_of, language):
    name, manifest_text, path, text, _ = LANGUAGES[language]
    places = [("two", "Reader"), ("one", "Sibling"), ("two", "Stranger"), ("one", "Gold")]
    reader, sibling, stranger, gold = (f"{package}/{path.format(stem)}" for package, stem in places)
    files = {f"{package}/{name}": manifest_text for package in ("one", "two")}
    files |= dict.fromkeys((sibling, stranger), text.format("A")) | {reader: text.format("A") + '"sums.txt"'}
    fix = {} if language is Language.RUST else {gold: text.format("A")}
    patched = states_of(language, files, {"one/data/sums.txt": "1"}, fix).patched
    circles = Circles(patched, patched.test_paths)
    target = {file.path: file.target for file in circles.files}
    batches = list(circles.batches([circles.naming(patched.test_paths)], ()))
    assert [(batch.circle, batch.targets) for batch in batches] == [
        (Circle.READERS, (target[reader],)),
        (Circle.PACKAGE, (target[sibling],)),
        (Circle.REPOSITORY, (target[stranger],)),
    ]
    ecosystem, aimed = ecosystem_for(language), replace(patched, targets=batches[0].targets)
    assert ecosystem.targets(aimed) == batches[0].targets
    # One Python environment serves a whole repository; the others are built for the targets' package.
    assert language is Language.PYTHON or "two" in str(ecosystem.propose(aimed).recipe)


def test_a_samples_reader_is_the_file_above_it_and_not_one_that_names_a_namesake(states_of):
    files = {
        "tests/sums/test.js": "run(__dirname);\n",
        "tests/other/test.js": "it('loads', () => load('./main.json'));\n",
        "tests/other/main.json": "1",
    }
    patched = states_of(Language.JAVASCRIPT, files, {"tests/sums/samples/a/main.json": "2"}).patched
    circles = Circles(patched, patched.test_paths)
    assert not circles.naming(patched.test_paths)
    assert circles.near(patched.test_paths)[0] == {"tests/sums/test.js"}


def test_a_runner_that_lies_in_the_repository_is_offered_after_a_browser_ran_other_tests(states_of):
    scripts = {"browser": "karma start", "unit": "nyc node bin/mocha.js --ui bdd 'test/*.js'"}
    files = {"package.json": manifest(scripts, {"karma": "6"})}
    states = states_of(Language.JAVASCRIPT, files, {"test/a.js": "it('adds', f);\n"})
    assert not OwnTests(states).heard(ran("test/a.js", "test/a.js > another file's test"))
    ecosystem = ecosystem_for(Language.JAVASCRIPT)
    (changes,) = ecosystem.other_runners(states.patched)
    assert changes == {"test_command": "node bin/mocha.js --ui bdd 'test/*.js'"}
    ecosystem.check(ecosystem.example | changes)


def test_a_feature_that_no_file_names_hides_no_test(states_of):
    files = {"Cargo.toml": crate("m", "[features]\nx = []"), "tests/a.rs": ""}
    patched = states_of(Language.RUST, files, {"tests/data/a.txt": "1"}).patched
    assert ecosystem_for(Language.RUST).other_runners(patched) == []


@pytest.mark.parametrize(
    ("language", "files", "changes"),
    [
        (Language.GO, {"go.mod": "", "a_test.go": "//go:build slow\npackage a\n"}, {"tags": ["slow"]}),
        (
            Language.RUST,
            {"Cargo.toml": crate("m", "[features]\nx = []"), "tests/a.rs": 'gate!(feature = "x");'},
            {"all_features": True},
        ),
        (
            Language.JAVA,
            {"pom.xml": pom("m"), "build.gradle": "", "src/test/java/ATest.java": ""},
            {"tool": "gradle"},
        ),
    ],
)
def test_other_ways_to_run_the_same_targets(states_of, language, files, changes):
    fixture = "src/test/resources/a.txt" if language is Language.JAVA else "tests/data/a.txt"
    (found,) = ecosystem_for(language).other_runners(states_of(language, files, {fixture: "1"}).patched)
    assert changes.items() <= found.items()
