import gc
import io
import os
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command

from grading.core.config import Config
from grading.workspace.toolchains.host import find_browser, on_host
from grading.workspace.toolchains.model import ToolKind
from tests.support import cluster
from tests.support.bench import Bench
from tests.support.installation import Installation
from tests.support.sharing import Shared

DATABASE_FIXTURES = {"db", "transactional_db", "live_server", "new_installation"}


def pytest_xdist_auto_num_workers():
    """One more than the cores, because many tests wait for a server or a download. Database tests do not."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores if cluster.ON_POSTGRES else cores + 1


def pytest_collection_finish():
    """What is imported by now lives until the end, so looking for garbage in it only costs time."""
    gc.freeze()


def pytest_collection_modifyitems(items):
    """The pass on PostgreSQL repeats only the tests that use a database."""
    if cluster.ON_POSTGRES:
        items[:] = [
            item
            for item in items
            if item.get_closest_marker("django_db") or DATABASE_FIXTURES & set(item.fixturenames)
        ]


@pytest.fixture
def postgres():
    """Makes empty PostgreSQL databases, and gives their URLs."""
    if why := cluster.missing():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(why)
    return cluster.new_database


@pytest.fixture
def admin(django_user_model):
    return django_user_model.objects.create_superuser("admin", password="admin-password")


@pytest.fixture
def annotator(django_user_model):
    return django_user_model.objects.create_user("annotator", password="annotator-password")


@pytest.fixture(scope="session")
def shared(tmp_path_factory, worker_id):
    base = tmp_path_factory.getbasetemp()
    return Shared(base if worker_id == "master" else base.parent)


@pytest.fixture
def new_installation(tmp_path):
    """The real `patchbench` command, with a folder of repositories of its own and no home yet."""
    with Installation(tmp_path) as installation:
        yield installation


@pytest.fixture
def installation(new_installation, shared):
    """The same with an empty home, which is quicker to start and to verify in."""
    shared.empty_database(shared.bytecode(new_installation.home))
    return new_installation


@pytest.fixture(scope="session")
def go_home(shared):
    """One home for all workers, so that Go's standard library is compiled once."""
    return shared.folder / "go-home"


@pytest.fixture
def command(db):
    """Calls a command in this process, against the test database."""

    def call(*arguments):
        stdout, stderr, error = io.StringIO(), io.StringIO(), None
        try:
            call_command(*map(str, arguments), stdout=stdout, stderr=stderr)
        except CommandError as failure:
            error = str(failure)
        return SimpleNamespace(stdout=stdout.getvalue(), stderr=stderr.getvalue(), error=error)

    return call


@pytest.fixture(scope="session")
def need():
    """`need(ToolKind.JDK, ToolKind.MAVEN)` gives the host's newest of each; "browser" stands for Chromium."""

    def find(kind):
        found = next(iter(on_host(kind)), None) if isinstance(kind, ToolKind) else find_browser()
        if not found:
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up(f"This test needs a toolchain that is not installed: {kind}.")
        return found

    return lambda *kinds: [find(kind) for kind in kinds]


@pytest.fixture(scope="session")
def shared_home(tmp_path_factory, shared):
    """One home for all, so that pytest and the build tools are installed once."""
    return shared.bytecode(tmp_path_factory.mktemp("verification-home"))


@pytest.fixture
def bench(shared_home, tmp_path):
    return Bench(Config(shared_home, git_base=str(tmp_path), widen_seconds=0), tmp_path)


@pytest.fixture
def helper(db, monkeypatch):
    """Turns a model's help on, and gives the stand-in server."""
    # Tests that need no Django load this file too.
    from tests.support.helping import helping

    with helping(monkeypatch) as server:
        yield server


@pytest.fixture
def as_admin(client, admin):
    client.force_login(admin)
    return client


@pytest.fixture
def as_annotator(client, annotator):
    client.force_login(annotator)
    return client
