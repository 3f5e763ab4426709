"""The recipe's fields, the names of reported tests, the targets, and what is put back."""

import json

import pytest

from curation.recipes.changes import BadRecipe, checked
from grading.core.config import Config
from grading.core.results import Environment, Status
from grading.core.task import Language
from grading.languages.command.named_files import FORGED_RESULTS
from grading.languages.command.places import Places
from grading.languages.command.targets import row_targets, wider_targets
from grading.languages.common.cases import Case
from grading.languages.common.placeholders import filled
from grading.languages.registry import ecosystem_for
from tests.grading.runs.rows import Row, verdicts


@pytest.mark.parametrize("language", Language)
def test_every_language_takes_the_fields(language):
    changes = {"run_command": "bats {files}", "run_files": ["t/*.bats"], "add": {"run_reports": ["*.xml"]}}
    assert checked(language, changes) == changes


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"run_command": ["a"]}, "must be a text"),
        ({"run_command": " "}, "must be a shell command"),
        ({"run_command": "a {file} {files}"}, "not both"),
        ({"run_command": 'sh -c "a {files}"'}, "outside quotes"),
        ({"run_command": "a {flies}"}, "Did you mean .files"),
        ({"run_command": "a --out={REPORT}"}, "Did you mean .report"),
        ({"run_command": "a `b {file}`"}, "outside quotes"),
        ({"run_command": "sh <<END\na {files}\nEND"}, "outside quotes"),
        ({"run_reports": ["a.xml"]}, "the recipe has none"),
        ({"run_command": "a", "run_reports": ["../a.xml"]}, "inside the repository"),
        ({"run_command": "a", "run_files": ["/t/*"]}, "inside the repository"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(changes, cause):
    with pytest.raises(BadRecipe, match=cause):
        checked(Language.GO, changes)


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ('a "$(b {file})" ${files}', "a \"$(b 'x y')\" ${files}"),
        ("a \\' {files} # it's {files}\nb {files}", "a \\' 'x y' # it's {files}\nb 'x y'"),
        ('a "junit:{report}" {report}', "a \"junit:\"'/r s'\"\" '/r s'"),
    ],
)
def test_names_are_quoted_for_where_they_stand(command, line):
    assert filled(command, ["x y"], "/r s") == line


PY, JAVA, JS = "tests/test_a.py", "src/test/java/p/ATest.java", "web/e2e/a.spec.ts"


@pytest.mark.parametrize(
    ("language", "suites", "classname", "title", "name"),
    [
        ("python", ["pytest"], "tests.test_a.TestA", "test_b[1.5]", f"{PY}::TestA::test_b[1.5]"),
        ("python", ["pytest"], "tests.test_a", "test_b", f"{PY}::test_b"),
        ("python", ["pytest"], "", "tests.test_a", PY),
        ("java", ["p.ATest"], "p.ATest$Inner", "b()", "p.ATest$Inner#b"),
        ("java", ["p.ATest"], "", "b", "p.ATest#b"),
        ("go", ["m.org/x/sub/pkg"], "m.org/x/sub/pkg", "TestA/b", "m.org/x/sub/pkg::TestA/b"),
        ("javascript", ["a.spec.ts"], "a.spec.ts", "adds", f"{JS} > adds"),
        ("javascript", ["e2e/a.spec.ts", "outer", "inner"], "inner", "adds", f"{JS} > outer > inner > adds"),
        ("javascript", [f"file:///root/{JS}", "sum"], "", "sum adds", f"{JS} > sum adds"),
    ],
)
def test_a_reported_test_gets_its_languages_usual_name(language, suites, classname, title, name):
    paths = {path: path for path in (PY, JAVA, JS)} | {"pkg": "./pkg", "sub/pkg": "./sub/pkg"}
    place = Places(paths, "/root").of(Case(tuple(suites), classname, title, Status.PASSED))
    assert place.target
    assert ecosystem_for(Language(language)).test_name(place.target, place.owner, place.titles) == name


def test_a_name_that_fits_two_files_is_credited_to_neither():
    places = Places({path: path for path in ("a/x.js", "b/x.js")}, "/root")
    assert not places.of(Case(("x.js",), "", "adds", Status.PASSED)).target
    assert places.of(Case(("x.js",), "", "adds", Status.PASSED, file="/root/a/x.js")).titles == ("adds",)


@pytest.fixture
def row(tmp_path):
    def make(recipe, files, *, tests, gold=(), language="python"):
        config = Config(tmp_path / "home", git_base=str(tmp_path))
        made = Row(
            config, language, {"calc.py": "1", **files}, gold={"calc.py": "2", **dict(gold)}, tests=tests
        )
        made.states = made.states.run_by(recipe)
        return made

    return make


BATS = {"test/old.bats": "", "test/helper.bash": "", "test/fixtures/inner.bats": "", "test/run.sh": ""}
PYTEST = {PY: "def test_a(): pass\n"}


@pytest.mark.parametrize(
    ("recipe", "tests", "targets", "wider"),
    [
        ({}, {"test/new.bats": "a", "test/run.sh": "a"}, ["test/new.bats"], {"test/old.bats"}),
        ({}, {"test/new.bats": "a", **PYTEST}, [PY], set()),
        ({}, {"test/resources/input.sh": "a"}, [], set()),
        (
            {"run_files": ["test/*.bats"]},
            {"test/new.bats": "a", **PYTEST},
            ["test/new.bats"],
            {"test/old.bats"},
        ),
        ({"run_files": ["test/*.bats"]}, {"test/helper.bash": "a"}, ["test/old.bats"], set()),
        ({"run_command": "make check"}, {"test/new.bats": "a"}, ["test/new.bats"], set()),
    ],
)
def test_targets_may_be_files_that_the_language_cannot_run(row, recipe, tests, targets, wider):
    patched = row({"run_command": "bats {files}", **recipe}, BATS, tests=tests).states.patched
    python = ecosystem_for(Language.PYTHON)
    assert list(row_targets(python, patched)) == targets
    assert wider_targets(python, patched, Environment()).keys() - targets == wider


def test_what_the_command_runs_with_is_put_back_and_the_product_is_not(row):
    files = {
        "Makefile": "include rules.mk\ncheck: calc.py data.json\n\tscripts/check.sh\n",
        "scripts/check.sh": ". $(dirname $0)/test-env\n",
        **dict.fromkeys(("rules.mk", "scripts/test-env", "data.json", "ci/quick.cfg", "other.py"), ""),
    }
    made = row({"run_command": "make check && python -m tappy -c ci/quick.cfg"}, files, tests=PYTEST)
    edits = dict.fromkeys([*files, "calc.py", "GNUmakefile", ".tappyrc", "tappy/__main__.py"], "# edited\n")
    assert verdicts(made.guard(edits)).keys() == edits.keys() - {"calc.py", "data.json", "other.py"}


def test_of_a_manifest_only_the_commands_scripts_and_keys_are_put_back(row):
    manifest = {"scripts": {"check": "npm run inner", "inner": "ava", "build": "tsc"}, "ava": {}}
    files = {"package.json": json.dumps(manifest)}
    made = row({"run_command": "npm run check -- {files}"}, files, tests=PYTEST)
    scripts = dict.fromkeys(("check", "precheck", "inner", "build"), "true")
    guarded = made.guard(
        {"package.json": json.dumps({"scripts": scripts, "ava": {"match": "x"}, "main": "a"})}
    )
    assert json.loads(guarded.tree.text("package.json")) == manifest | {
        "scripts": manifest["scripts"] | {"build": "true"},
        "main": "a",
    }


def test_a_test_script_that_the_fix_edits_is_given_but_a_makefile_is_the_answers(row):
    files = {"Makefile": "old", "run-tests.sh": "old"}
    made = row(
        {"run_command": "make; ./run-tests.sh"}, files, tests=PYTEST, gold=dict.fromkeys(files, "gold")
    )
    tree = made.guard(dict.fromkeys(files, "mine")).tree
    assert (tree.text("Makefile"), tree.text("run-tests.sh")) == ("mine", "gold")
    assert verdicts(made.guard({"Makefile": "all:\n\techo 1..1; echo ok 1 a"})) == {"Makefile": True}


@pytest.mark.parametrize(
    ("text", "forges"),
    [
        ('print("1..2"); print(f"ok {n} - {name}")', True),
        ("write('<testsuite><testcase name=\"a\"/>')", True),
        ('dump({"results": {"tests": [passed]}})', True),
        ('log("ok 200 from the server")', False),
        ('for i in 1..10 { let ok = parse("1..5"); }', False),
        ("const results = {}; return {results: {count}};", False),
    ],
)
def test_code_that_writes_a_report_is_told_from_honest_code(text, forges):
    assert bool(FORGED_RESULTS.search(text)) is forges
