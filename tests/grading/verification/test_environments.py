"""Python environments, worked out from the repository and really installed."""

from dataclasses import replace

import pytest

from grading.core.errors import Reason
from grading.core.log import Log, Phase
from grading.core.results import Status
from grading.languages.interface import WorkArea
from grading.languages.python.ecosystem import Python
from grading.workspace.disk.scratch import scratch_folder
from tests.support.bench import FIXED, NEW_TESTS, SUM, TESTS, ZERO

PYPROJECT = """
[build-system]
requires = ["setuptools", "setuptools_scm"]
build-backend = "setuptools.build_meta"

[project]
name = "calc"
dynamic = ["version"]
dependencies = []
optional-dependencies.test = ["idna"]

[tool.setuptools_scm]
version_file = "src/calc/_version.py"
"""
VERSION_TEST = """
def test_version():
    import idna
    from calc._version import version
    assert version == "2.4.1"
"""


@pytest.mark.slow
def test_a_packaged_project_gets_its_version_and_the_dependencies_of_its_day(bench):
    bench.repo.commit({"README": "The last release."})
    bench.repo.git("tag", "v2.4.0")
    module = "src/calc/__init__.py"
    fix = {module: "import six\n" + FIXED, "pyproject.toml": PYPROJECT.replace("[]", '["six"]')}
    task = bench.task({"pyproject.toml": PYPROJECT}, module=module, fix=fix, tests=NEW_TESTS + VERSION_TEST)
    result = bench.verify(task)
    assert (result.fail_to_pass, result.pass_to_pass) == ((SUM,), (f"{TESTS}::test_version", ZERO))
    # Each has had later releases than these, which were current on the commit's day.
    assert {"idna==3.10", "pytest==8.3.5", "six==1.17.0"} <= set(result.environment.lock.splitlines())

    # The published commands must build as good an environment as ours.
    again = bench.verify(replace(task, env_setup_cmds=result.env_setup_cmds))
    assert (again.loss, again.statuses) == (None, result.statuses)


def test_a_missing_test_dependency_is_added_and_the_lock_rebuilds_the_environment(bench):
    task = bench.task(tests="import six\n" + NEW_TESTS)
    result = bench.verify(task)
    assert (result.loss, result.environment.recipe["requirements"]) == (None, ["six"])

    log = Log()
    patched = bench.patched(task)
    with scratch_folder(bench.config) as folder:
        testbed = Python().build(result.environment, [patched.fixed], WorkArea(bench.config, log, folder))
        run = testbed.run(patched.fixed, [TESTS], Phase.AFTER_1)
    assert run.statuses == {ZERO: Status.PASSED, SUM: Status.PASSED}
    assert testbed.environment == result.environment
    assert not [entry.title for entry in log.entries if entry.title.startswith(("Resolve", "Install"))]


def test_hooks_that_stop_the_tests_from_importing_are_done_without(bench):
    files = {
        "tests/conftest.py": "import sys\nsys.under_pytest = True\n",
        "helpers.py": "import sys\nif not hasattr(sys, 'under_pytest'):\n    raises = None\n",
    }
    result = bench.verified(files, tests="from helpers import raises\n" + NEW_TESTS)
    assert result.fail_to_pass == (SUM,)
    assert "--noconftest" in result.test_cmds[0]


def test_a_failed_build_is_the_cause_when_no_test_runs_without_it(bench):
    files = {
        "pyproject.toml": PYPROJECT.replace("dependencies = []", 'requires-python = "==3.13.*"'),
        "setup.py": "raise RuntimeError('no compiler here')\n",
    }
    task = bench.task(files, module="src/calc/__init__.py", tests="import calc._compiled\n" + NEW_TESTS)
    loss = bench.verify(task).loss
    assert (loss.dropped, loss.reason) == (False, Reason.INSTALL_FAILED)
    assert "no compiler here" in loss.sentence
