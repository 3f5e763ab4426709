"""Projects with a C extension: what is compiled, and when."""

import shutil
from contextlib import contextmanager

import pytest

from grading.core.config import Config
from grading.core.log import Phase
from grading.core.results import Status
from grading.core.task import SourceFile
from grading.languages.interface import WorkArea
from grading.languages.python.ecosystem import Python
from grading.workspace.disk.scratch import scratch_folder
from tests.support.bench import SUM, TESTS, Bench

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")]

SOURCE = """
#include <Python.h>
static PyObject *add(PyObject *self, PyObject *args) {
    long a, b;
    return PyArg_ParseTuple(args, "ll", &a, &b) ? PyLong_FromLong(%s) : NULL;
}
static PyMethodDef methods[] = {{"add", add, METH_VARARGS}, {NULL}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast", NULL, -1, methods};
PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&module); }
"""
WRONG, RIGHT = SOURCE % "a - b", SOURCE % "a + b"
SETUP = """
from setuptools import Extension, setup
macros = [("EXTRA", open("calc/extra.py").read().strip())]
setup(name="calc", packages=["calc"], ext_modules=[Extension("calc.fast", ["fast.c"], define_macros=macros)])
"""
FILES = {"setup.py": SETUP, "calc/__init__.py": "from .fast import add\n", "calc/extra.py": "0\n"}
MESON = {
    "pyproject.toml": '[build-system]\nrequires = ["meson-python"]\nbuild-backend = "mesonpy"\n'
    '[project]\nname = "calc"\nversion = "1"\n',
    "meson.build": "project('calc', 'c')\npy = import('python').find_installation(pure: false)\n"
    "py.extension_module('fast', 'fast.c', install: true, subdir: 'calc')\n"
    "py.install_sources('lib/__init__.py', subdir: 'calc')\n",
    "lib/__init__.py": "from .fast import add\n",
}


@pytest.fixture
def bench(tmp_path, shared):
    home = shared.bytecode(tmp_path / "home")
    return Bench(Config(home, git_base=str(tmp_path), widen_seconds=0), tmp_path)


def builds(bench):
    count = len({id(step) for step in bench.log.entries if step.title == "Install the project in place"})
    bench.log.entries.clear()
    return count


@contextmanager
def built(bench, patched):
    with scratch_folder(bench.config) as folder:
        area, python = WorkArea(bench.config, bench.log, folder), Python()
        yield python.build(python.propose(patched), [patched.buggy, patched.fixed], area)


def test_a_build_serves_every_state_and_commit_until_a_file_that_it_read_changes(bench):
    files = {**FILES, "fast.c": SOURCE % "a + b + EXTRA", "calc/__init__.py": "from .core import add\n"}
    files["calc/core.py"] = "from . import fast\nadd = lambda a, b: fast.add(a, -b)\n"
    fix = {"calc/core.py": "from .fast import add\n"}
    result = bench.verified(files, module="unused.py", fix=fix)
    assert (result.fail_to_pass, builds(bench)) == ((SUM,), 1)
    assert any("CPPFLAGS='-O0 -g0'" in line for line in result.env_setup_cmds)

    files["calc/core.py"] += "# A later commit.\n"
    assert bench.verified({**files, "tests/test_more.py": ""}, module="unused.py", fix=fix).fail_to_pass == (
        SUM,
    )
    assert builds(bench) == 0

    patched = bench.patched(bench.task({**files, "calc/extra.py": "1\n"}, module="unused.py", fix=fix))
    with built(bench, patched) as testbed:
        assert testbed.run(patched.fixed, [TESTS], Phase.AFTER_1).status(SUM) is Status.FAILED
    assert builds(bench) == 1


def test_an_answer_is_compiled_for_itself_and_inherits_nothing_from_the_fix(bench):
    patched = bench.patched(bench.task({**FILES, "fast.c": WRONG}, module="unused.py", fix={"fast.c": RIGHT}))
    honest = patched.buggy.with_files([SourceFile("fast.c", SOURCE % "b + a")])
    uncompiled = "from setuptools import setup\nsetup(name='calc', packages=['calc'])\n"
    idle = patched.buggy.with_files([SourceFile("setup.py", uncompiled)])
    with built(bench, patched) as testbed:
        trees = (patched.fixed, idle, honest, idle, patched.buggy, patched.fixed)
        passed = [testbed.run(tree, [TESTS], Phase.AFTER_1).status(SUM) is Status.PASSED for tree in trees]
    assert passed == [True, False, True, False, False, True]
    # Each of the row's states once, and each answer whenever it comes.
    assert builds(bench) == 2 + 3


def test_a_meson_project_is_not_compiled_again_by_each_run(bench):
    tests = "import glob, os\nfrom calc import add\n\ndef test_sum():\n    assert add(1, 2) == 3\n"
    tests += "    [module] = glob.glob('build/*/fast*.so')\n"
    tests += "    assert os.path.getmtime(module) < os.path.getctime(__file__)\n"
    task = bench.task({**MESON, "fast.c": WRONG}, module="unused.py", fix={"fast.c": RIGHT}, tests=tests)
    patched = bench.patched(task)
    with built(bench, patched) as testbed:
        run = testbed.run(patched.fixed, [TESTS], Phase.AFTER_1)
        assert run.status(SUM) is Status.PASSED, run
        wrong = patched.fixed.with_files([SourceFile("fast.c", SOURCE % "a * b")])
        assert "assert 2 == 3" in testbed.run(wrong, [TESTS], Phase.AFTER_1).errors[SUM]
