"""How the runner, its files and the next try are chosen, with nothing installed."""

import pytest

from grading.core.config import Config
from grading.languages.interface import Setback
from grading.languages.python.ecosystem import Python
from grading.languages.python.invocation import invocation
from grading.languages.python.recipe import first_recipe
from grading.languages.python.signs import NO_LIBRARIES
from grading.languages.python.targets import MOST_LISTED_FILES, targets
from tests.support.bench import Bench
from tests.support.remedies import next_recipe

CASE = (
    "from unittest import TestCase\n\nclass Sums(TestCase):\n    def test_sum(self):\n        'It adds up.'\n"
)
APP = "tests/sums/tests.py"
RUNTESTS = {"tests/runtests.py": "import django\n'--parallel'\n"}
TOX = {"tox.ini": "[testenv]\nsetenv = DJANGO_SETTINGS_MODULE = tests.settings\n", "tests/settings.py": ""}
PYTEST = f"python -m pytest --continue-on-collection-errors {APP}"


@pytest.fixture
def row(tmp_path):
    bench = Bench(Config(tmp_path / "home", git_base=str(tmp_path)), tmp_path)

    def patched(files=(), tests=None, fail_to_pass=("test_sum (sums.tests.Sums)",), pass_to_pass=()):
        files = {"tests/sums/__init__.py": "", **dict(files)}
        lists = {"fail_to_pass": fail_to_pass, "pass_to_pass": pass_to_pass}
        return bench.patched(bench.task(files, tests=tests or {APP: CASE}, **lists))

    return patched


@pytest.mark.parametrize(
    ("files", "ending"),
    [
        ({}, "python -m unittest sums.tests"),
        ({"tests/__init__.py": ""}, "python -m unittest tests.sums.tests"),
        ({"tests/conftest.py": ""}, PYTEST),
        ({"pytest.toml": ""}, PYTEST),
        ({"tests/.pytest.toml": "[pytest]\n"}, PYTEST),
        ({"pyproject.toml": "[tool.pytest]\nstrict = true\n"}, PYTEST),
        ({"requirements-dev.txt": "pytest"}, PYTEST),
        (RUNTESTS, "python tests/runtests.py --parallel=1 sums.tests"),
        ({**RUNTESTS, "setup.cfg": "[tool:pytest]\n"}, PYTEST),
        ({"manage.py": "import django"}, "python manage.py test --noinput tests.sums.tests"),
        (
            {**TOX, "tests/__init__.py": ""},
            "=tests.settings python -m django test --noinput tests.sums.tests",
        ),
        ({**TOX, "requirements-dev.txt": "pytest-django"}, f"DJANGO_SETTINGS_MODULE=tests.settings {PYTEST}"),
    ],
)
def test_the_runner_is_the_one_that_the_project_is_set_up_for(row, files, ending):
    patched = row(files)
    recipe = first_recipe(patched)
    assert invocation(recipe, patched.fixed, targets(patched)).line(recipe.env).endswith(ending)


@pytest.mark.parametrize(
    ("lines", "is_taken"), [("pytest==8.3.3\ntrio\nruff\n", True), ("trio\nruff\n", False)]
)
def test_a_packages_plain_requirements_are_for_its_tests_if_they_name_pytest(row, lines, is_taken):
    files = {"pyproject.toml": '[project]\nname = "sums"\nversion = "1"\n', "requirements.txt": lines}
    requirements = first_recipe(row(files)).requirements
    assert ("trio" in requirements, "ruff" in requirements) == (is_taken, False)


@pytest.mark.parametrize(
    ("pin", "is_lifted"),
    [
        ("==2.3.4", True),
        ("<3", True),
        (">=2,<2.9", True),
        ("<3.1", False),
        (">=2.8", False),
        ("==8.3.3", False),
    ],
)
def test_a_pin_to_a_pytest_that_is_too_old_is_lifted_with_its_companions(row, pin, is_lifted):
    files = {"setup.py": "", "requirements-test.txt": f"py==1.4.12\npytest{pin}\npytest-cov==1.6\nsix==1.9\n"}
    requirements = set(first_recipe(row(files)).requirements)
    assert ({"py", "pytest", "pytest-cov"} <= requirements, "six==1.9" in requirements) == (is_lifted, True)


def test_a_view_named_like_a_test_does_not_call_for_pytest(row):
    patched = row(RUNTESTS, {APP: CASE, "tests/sums/views.py": "def test_view(request):\n    pass\n"})
    assert first_recipe(patched).runner == "django"


@pytest.mark.parametrize("name", ["test_sum (sums.tests.Sums)", "sums.tests.Sums.test_sum", "It adds up."])
def test_a_listed_name_leads_to_its_file(row, name):
    assert targets(row({APP: CASE}, {"tests/sums/data.txt": "1"}, (name,))) == (APP,)


def test_of_a_suite_in_data_files_only_the_rows_files_are_run(row):
    files = {
        "conftest.py": 'pytest_plugins = ["calc.test.data"]\n',
        "calc/test/data.py": "class Cases(pytest.Collector): ...\n",
        "calc/test/testsums.py": 'files = find("sums-*.test")\n',
        "calc/test/testsigns.py": 'files = ["signs.test"]\n',
    }
    changed = {"test-data/sums-small.test": "[case testOne]\n"}
    patched = row(files, changed, fail_to_pass=())
    assert targets(patched) == ("calc/test/testsums.py",)
    assert first_recipe(patched).runner_options == ("-k", "sums-small.test")
    listed = row({**files, "more": ""}, changed, ("calc/test/testsums.py::Suite::sums-big.test::testTwo",))
    assert first_recipe(listed).runner_options == ("-k", "sums-big.test or sums-small.test")


def test_a_list_of_the_whole_suite_is_cut_to_the_nearest_files(row):
    others = {f"tests/other/test_{number}.py": CASE for number in range(MOST_LISTED_FILES + 5)}
    listed = tuple(f"{path}::Sums::test_sum" for path in (*others, "tests/sums/test_z.py"))
    found = targets(row({**others, "tests/sums/test_z.py": CASE}, pass_to_pass=listed))
    assert len(found) == MOST_LISTED_FILES + 1
    assert {APP, "tests/sums/test_z.py"} <= set(found)


@pytest.mark.parametrize(
    ("evidence", "installed", "key", "value"),
    [
        (
            "Failed to build `psycopg2==2.9`\npg_config executable not found",
            False,
            "conda_packages",
            ["libpq"],
        ),
        ("Failed to build `pylibmc==1.6.3`", False, "left_out", ["pylibmc"]),
        ("usage: runtests.py [-h]", True, "runner", "pytest"),
    ],
)
def test_a_known_failure_gets_its_remedy(row, evidence, installed, key, value):
    patched = row(RUNTESTS)
    recipe = next_recipe(
        Python(), patched, [Setback(first_recipe(patched).environment(), evidence, installed)]
    )
    assert recipe.environment().recipe[key] == value


@pytest.mark.parametrize(
    ("error", "may_help"),
    [
        ("ModuleNotFoundError: No module named 'calc.generated'", False),
        ("ModuleNotFoundError: No module named 'unheard_of'", False),
        ("ModuleNotFoundError: No module named 'werkzeug.contrib'", True),
        ("ModuleNotFoundError: No module named 'zoneinfo'", True),
        ("TypeError: an integer is required", True),
    ],
)
def test_other_versions_are_tried_only_where_they_may_help(row, error, may_help):
    patched = row({"setup.py": "setup()", "calc/__init__.py": ""})
    setback = Setback(first_recipe(patched).environment(), f"E   {error}", installed=True)
    remedies = Python().next_recipes(patched, [setback])
    assert any(recipe.pythons != first_recipe(patched).pythons for recipe in remedies) is may_help


@pytest.mark.parametrize("module", ["_version", "version_"])
def test_a_private_module_is_taken_for_no_package(row, module):
    patched = row({"setup.py": f"write('{module}.py')  # python_version > 3"})
    first = first_recipe(patched)
    setback = Setback(first.environment(), f"E   No module named '{module}'", installed=True)
    assert {each.requirements for each in Python().next_recipes(patched, [setback])} <= {first.requirements}


@pytest.mark.parametrize(
    ("error", "flags"),
    [("ImportError: undefined symbol: add", "-g0"), ("ld: multiple definition of `x'", "-O0 -g0 -fcommon")],
)
def test_a_compilers_complaint_changes_its_flags(row, error, flags):
    patched = row({"setup.py": "import numpy", "calc/fast.pyx": ""})
    first = first_recipe(patched)
    assert {"cython", "numpy"} <= set(first.build_requirements)
    recipe = next_recipe(Python(), patched, [Setback(first.environment(), error, installed=False)])
    assert recipe.build_env == {"CPPFLAGS": flags}


def test_a_project_that_reads_its_version_from_git_when_imported_is_told_it(row):
    assert first_recipe(row({"setup.py": "from setuptools_scm import get_version"})).env == {}
    recipe = first_recipe(row({"calc/_dev/scm_version.py": "from setuptools_scm import get_version"}))
    assert recipe.env == {"SETUPTOOLS_SCM_PRETEND_VERSION": recipe.project_version}


def test_a_dependency_is_left_out_when_its_library_cannot_be_had(row):
    patched = row()
    evidence = "Failed to build `psycopg2==2.9`\npg_config executable not found"
    setbacks = [Setback(first_recipe(patched).environment(), evidence, installed=False)]
    setbacks.append(
        Setback(next_recipe(Python(), patched, setbacks).environment(), NO_LIBRARIES, installed=False)
    )
    recipe = next_recipe(Python(), patched, setbacks)
    assert (recipe.conda_packages, recipe.left_out) == ((), ("psycopg2",))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"runner": "nose"}, "nose"),
        ({"pythons": ["2.7"]}, "pythons"),
        ({"requirements": ["--index-url=x"]}, "not a requirement"),
        ({"project": "../other"}, "inside the repository"),
        ({"env": {"A B": "c"}}, "environment variable"),
        ({"conda_packages": ["-c"]}, "conda-forge package"),
    ],
)
def test_a_bad_recipe_is_refused_with_the_cause(change, cause):
    python = Python()
    python.check(python.example)
    with pytest.raises(ValueError, match=cause):
        python.check(python.example | change)
