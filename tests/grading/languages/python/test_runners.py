"""unittest's and Django's runners, really run."""

import subprocess
import sys
from datetime import date

import pytest

from grading.core.config import Config
from grading.core.log import Phase
from grading.core.results import Status
from grading.core.task import SourceFile
from grading.languages.interface import WorkArea
from grading.languages.python import rewritten
from grading.languages.python.ecosystem import Python
from grading.languages.python.installer import Installer
from grading.languages.python.interpreters import find_interpreter
from grading.workspace.disk.scratch import scratch_folder
from tests.support.bench import BUGGY, FIXED, SUM, TESTS, ZERO, Bench

CASES = '''
import os, sys, unittest
from calc import add

class Sums(unittest.TestCase):
    def test_a_crash(self):
        add(1, 2) == 3 or os._exit(3)

    def test_documented(self):
        """
        Two and two (of anything) make four.
        """
        self.assertEqual(add(2, 2), 4)

    def test_subtests(self):
        for b in (0, 1):
            with self.subTest(b=b):
                self.assertEqual(add(0, b), b)

    def test_one_subtest_skipped(self):
        with self.subTest():
            self.skipTest("not here")
        with self.subTest():
            pass

    def test_only_subtest_skipped(self):
        with self.subTest():
            self.skipTest("not here")
        self.assertEqual(add(1, 2), 3)

    def test_runs_a_suite(self):
        class Inner(unittest.TestCase):
            def runTest(self):
                self.fail()
        unittest.TextTestRunner().run(unittest.TestSuite([Inner()]))

    @unittest.expectedFailure
    def test_known(self):
        self.fail()

    @unittest.skip("not here")
    def test_skipped(self):
        pass

class Prepared(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        assert add(1, 1) == 2

    def test_it(self):
        pass
'''
ON_IMPORT = """
import unittest, calc
assert calc.add(1, 1) == 2
class Late(unittest.TestCase):
    def test_it(self):
        pass
"""
MANAGE = """
import os, sys
from django.core.management import execute_from_command_line
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
execute_from_command_line(sys.argv)
"""
SETTINGS = """
SECRET_KEY = "x"
INSTALLED_APPS = ["django.contrib.contenttypes", "shop"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}
"""
WITH_DATABASE = """
from django.contrib.contenttypes.models import ContentType
from django.test import TestCase
from shop import add

class Shop(TestCase):
    def test_count(self):
        self.assertEqual(add(ContentType.objects.count(), 1), 2)
"""
SUBTESTS = """
import unittest, calc

class Parts(unittest.TestCase):
    def test_skips_itself(self):
        with self.subTest(part=1):
            self.skipTest("not here")
        with self.subTest(part=2):
            self.assertEqual(calc.add(1, 2), 3)

    def test_is_made_to_skip(self):
        with self.subTest(part=1):
            pass
        with self.subTest(part=2):
            calc.dodge()
"""
WITH_FIXTURE = """
import pytest

def test_fixture(subtests):
    with subtests.test():
        pytest.skip("not here")
    with subtests.test():
        pytest.xfail("known")
    assert calc.add(1, 2) == 3
"""


@pytest.fixture
def bench(tmp_path, shared):
    return Bench(
        Config(shared.bytecode(tmp_path / "home"), git_base=str(tmp_path), widen_seconds=0), tmp_path
    )


def test_unittest_reports_every_kind_of_result_under_upstreams_names(bench):
    listed = ("Two and two (of anything) make four.", "test_subtests (test_calc.Sums)", "test_calc.Prepared")
    task = bench.task(
        tests={TESTS: CASES, "tests/test_late.py": ON_IMPORT},
        fail_to_pass=listed,
        pass_to_pass=("test_runs_a_suite (test_calc.Sums.test_runs_a_suite)",),
    )
    result = bench.verify(task)
    assert (result.loss, result.environment.runner, result.unconfirmed) == (None, "unittest", False)
    assert not [repair for repair in result.repairs if set(repair.tests) & set(listed[:2])]
    assert {name.partition("::")[2]: (runs[0], runs[-1]) for name, runs in result.statuses.items()} == {
        "Sums::test_a_crash": (Status.ERROR, Status.PASSED),
        "Sums::test_documented": (Status.FAILED, Status.PASSED),
        "Sums::test_subtests": (Status.FAILED, Status.PASSED),
        "Sums::test_one_subtest_skipped": (Status.PASSED, Status.PASSED),
        "Sums::test_only_subtest_skipped": (Status.FAILED, Status.PASSED),
        "Sums::test_runs_a_suite": (Status.PASSED, Status.PASSED),
        "Sums::test_known": (Status.EXPECTED_FAILURE, Status.EXPECTED_FAILURE),
        "Sums::test_skipped": (Status.SKIPPED, Status.SKIPPED),
        "Prepared::test_it": (Status.ERROR, Status.PASSED),
        "Late::test_it": (Status.MISSING, Status.PASSED),
    }

    # The published command must run the same tests without our launcher.
    checkout = bench.repo.path.with_name("fixed")
    bench.patched(task).fixed.checkout(checkout)
    line = f'python() {{ "$0" "$@"; }}; {result.test_cmds[0]}'
    done = subprocess.run(["bash", "-c", line, sys.executable], cwd=checkout, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "expected failures=1" in done.stderr


@pytest.mark.slow
def test_a_django_project_is_tested_by_its_manage_py_with_the_versions_that_it_locks(bench):
    files = {
        "manage.py": MANAGE,
        "settings.py": SETTINGS,
        "requirements.txt": "django\n",
        "poetry.lock": "[[package]]\nname = 'sqlparse'\nversion = '0.5.1'\n",
    }
    result = bench.verified(
        files,
        module="shop/__init__.py",
        tests={"shop/tests.py": WITH_DATABASE},
        fail_to_pass=("test_count (shop.tests.Shop)",),
        pass_to_pass=(),
    )
    assert result.fail_to_pass == ("shop/tests.py::Shop::test_count",)
    assert result.test_cmds == ("python manage.py test --noinput shop.tests",)
    assert "sqlparse==0.5.1" in result.environment.lock


@pytest.mark.parametrize("runner", ["unittest", "pytest"])
def test_a_subtest_that_skips_counts_only_if_code_that_differs_from_the_fix_made_it(bench, runner):
    files = {"calc.py": BUGGY + "import unittest\ndef dodge():\n    raise unittest.SkipTest('no')\n"}
    expected = {
        "test_skips_itself": (Status.FAILED, Status.PASSED),
        "test_is_made_to_skip": (Status.SKIPPED, Status.PASSED),
    }
    if runner == "pytest":
        files["requirements-test.txt"] = "pytest>=9\n"
        expected["test_fixture"] = (Status.FAILED, Status.PASSED)
    tests = SUBTESTS + WITH_FIXTURE * (runner == "pytest")
    fix = FIXED + "def dodge():\n    pass\n"
    result = bench.verified(files, fix=fix, tests=tests, fail_to_pass=(), pass_to_pass=())
    assert result.environment.runner == runner
    assert {
        name.rpartition("::")[2]: (runs[0], runs[-1]) for name, runs in result.statuses.items()
    } == expected


def test_parallel_and_coverage_options_in_addopts_are_set_aside(bench):
    files = {
        "pytest.ini": "[pytest]\naddopts = -n 2 --cov=calc --cov-fail-under=100\n",
        "requirements-test.txt": "pytest-xdist\npytest-cov\n",
        "conftest.py": "import os\nassert 'PYTEST_XDIST_WORKER' not in os.environ\n",
    }
    assert len(bench.verified(files).fail_to_pass) == 1
    assert "Required test coverage" not in bench.log.entries[-1].output


def test_a_shell_has_a_clean_copy_of_the_tree_and_the_environments_python(bench):
    patched, python = bench.patched(bench.task()), Python()
    with scratch_folder(bench.config) as folder:
        area = WorkArea(bench.config, bench.log, folder)
        testbed = python.build(python.propose(patched), [patched.fixed], area)
        for tree, exit_code in ((patched.buggy, 1), (patched.fixed, 0)):
            script = f"test ! -e left && touch left && python -m pytest {TESTS}"
            step = testbed.shell_in(tree, Phase.SETUP).run(Phase.SETUP, "Test", ["sh", "-c", script])
            assert step.exit_code == exit_code, step.output


@pytest.mark.slow
def test_rewritten_asserts_are_kept_for_a_files_content_and_name_the_present_checkout(bench, monkeypatch):
    monkeypatch.setattr(rewritten, "WORTH_REWRITING_BYTES", 1)
    tests = (
        "import calc\ndef test_sum():\n    assert calc.add(1, 2) == 3\n"
        "def test_zero():\n    assert test_zero.__code__.co_filename == __file__\n"
    )
    task = bench.task(tests=tests)
    for _ in range(2):
        result = bench.verify(task)
        assert (result.fail_to_pass, result.pass_to_pass) == ((SUM,), (ZERO,))
        assert "assert -1 == 3" in result.failures[SUM]
    assert [step.title for step in bench.log.entries].count("Compile the tests") == 1

    patched, python = bench.patched(task), Python()
    other = patched.fixed.with_files([SourceFile(TESTS, tests.replace("3", "4"))])
    with scratch_folder(bench.config) as folder:
        area = WorkArea(bench.config, bench.log, folder)
        testbed = python.build(python.propose(patched), [patched.fixed], area)
        shell = testbed.shell_in(patched.fixed, Phase.SETUP)
        [placed] = shell.cwd.glob("tests/__pycache__/*pytest*")
        written = placed.stat().st_ino
        assert shell.run(Phase.SETUP, "Test", ["python", "-m", "pytest"]).exit_code == 0
        assert placed.stat().st_ino == written
        assert testbed.run(other, [TESTS], Phase.AFTER_1).status(SUM) is Status.FAILED


def test_requirements_whose_versions_are_all_stated_are_resolved_once_for_any_day(bench):
    with scratch_folder(bench.config) as folder:
        area = WorkArea(bench.config, bench.log, folder)
        python = find_interpreter([f"3.{sys.version_info.minor}"], area, download=False)
        early, late = (Installer(area, python, date(2024, month, 20)) for month in (11, 12))
        assert [each.resolve("it", ["six"]) for each in (early, late)] == [["six==1.16.0"], ["six==1.17.0"]]
        locked = [each.resolve("locked", ["six"], preferred=["Six==1.15.0"]) for each in (early, late)]
    assert locked == [["six==1.15.0"]] * 2
    assert sum(step.title.startswith("Resolve locked") for step in bench.log.entries) == 1
