"""What is read from a repository's files, before anything is installed."""

import pytest

from grading.languages.interface import Setback
from grading.languages.python.ecosystem import Python
from grading.languages.python.recipe import first_recipe
from grading.languages.python.targets import targets
from tests.support.bench import NEW_TESTS, TESTS
from tests.support.remedies import next_recipe

SETUP = "from setuptools import setup\nsetup(name='calc', {})\n"
PROJECT = "[project]\nname = 'calc'\n"


@pytest.mark.parametrize(
    ("files", "python"),
    [
        ({}, "3.13"),
        ({"pyproject.toml": PROJECT + "requires-python = '>=3.8,<3.12'"}, "3.11"),
        ({"setup.py": SETUP.format("classifiers=['Programming Language :: Python :: 3.9']")}, "3.9"),
        ({"tox.ini": "[tox]\nenvlist = py{38,310}, lint"}, "3.10"),
        ({"pyproject.toml": "not toml ["}, "3.13"),
    ],
)
def test_the_interpreter_is_the_newest_that_the_commit_knew(bench, files, python):
    assert first_recipe(bench.patched(bench.task(files))).pythons[0] == python


@pytest.mark.parametrize(
    "files",
    [
        {"requirements/tests.txt": "-r base.txt\nflake8\n", "requirements/base.txt": "six>=1  # why\n"},
        {"requirements-dev.txt": "six>=1 \\\r\n  --hash=sha256:0\r\n", "requirements-docs.txt": "furo"},
        {"tox.ini": "[testenv]\ndeps =\n  six>=1\n  py27: mock\n"},
        {"setup.py": SETUP.format("tests_require=['six>=1']")},
        {"pyproject.toml": PROJECT + "[dependency-groups]\ntest = [{include-group = 'a'}]\na = ['six>=1']"},
    ],
)
def test_requirements_for_tests_are_found_where_projects_keep_them(bench, files):
    assert first_recipe(bench.patched(bench.task(files))).requirements == ("six>=1",)


def test_the_project_nearest_to_the_fix_is_installed(bench):
    files = {"pyproject.toml": PROJECT, "libs/calc/pyproject.toml": PROJECT}
    recipe = first_recipe(bench.patched(bench.task(files, module="libs/calc/src/calc/__init__.py")))
    assert (recipe.project, recipe.modules) == ("libs/calc", ("calc",))


@pytest.mark.parametrize(
    ("evidence", "added"),
    [
        ("No module named 'yaml'", ("pyyaml",)),
        ("No module named 'slugify'", ("python-slugify",)),
        ("fixture 'mocker' not found", ("pytest-mock",)),
        ("No module named 'unheard_of'", None),
    ],
)
def test_only_known_or_mentioned_packages_are_added_after_a_failure(bench, evidence, added):
    patched = bench.patched(bench.task({"environment.yml": "dependencies:\n  - python-slugify\n"}))
    recipe = next_recipe(
        Python(), patched, [Setback(first_recipe(patched).environment(), evidence, installed=True)]
    )
    assert (recipe and recipe.requirements) == added


def test_fixtures_are_not_run_as_tests(bench):
    added = {TESTS: NEW_TESTS, "tests/data/test_sample.py": NEW_TESTS, "tests/conftest.py": "\n"}
    assert targets(bench.patched(bench.task(tests=added))) == (TESTS,)


def test_a_bare_test_name_leads_to_its_file(bench):
    task = bench.task(tests={"tests/sums.csv": "1,2,3\n"}, fail_to_pass=("test_zero",), pass_to_pass=())
    assert targets(bench.patched(task)) == (TESTS,)
