"""Servers that a recipe starts beside the tests."""

import subprocess
from dataclasses import replace

import pytest

from grading.core.config import Config
from grading.core.errors import Blocked, Reason
from grading.core.log import Log, Phase
from grading.core.recipes import SavedRecipe
from grading.core.results import Run
from grading.evaluation.grader import grade, grade_unchanged
from grading.evaluation.outcomes import Outcome
from grading.languages.common.service_signs import more_services, with_limits_told
from grading.languages.common.services import service_notices
from grading.languages.interface import WorkArea
from grading.languages.python.ecosystem import Python
from grading.release.row import ReleasedRow
from grading.runs.services import fetch_services
from grading.verification.contract.network import offline_error
from grading.verification.verifier import verify
from grading.workspace.sandbox.shell import Shell
from tests.support.bench import SUM, Bench

SERVER = """
import socket, calc
server = socket.create_server(("127.0.0.1", 7001))
for count in range(99):
    server.accept()[0].sendall(b"%d %d" % (count, calc.add(1, 2)))
"""
ASKING = """
import socket
def test_zero(): pass
def test_sum():
    assert socket.create_connection(("127.0.0.1", 7001)).recv(9) == b"0 3"
"""
WITH_REDIS = """
import socket, calc
def test_zero(): pass
def test_sum():
    server = socket.socket()
    if server.connect_ex(("127.0.0.1", 6379)):
        raise OSError("Error 111 connecting to localhost:6379. Connection refused.")
    server.sendall(b"INCRBY sum %d\\r\\n" % calc.add(1, 2))
    assert server.recv(9) == b":3\\r\\n"
"""
CI = {
    ".github/workflows/t.yml": "jobs: {t: {services: {db: {image: 'postgres:15', env: {POSTGRES_DB: shop}}}}}"
}
OFFLINE = "socket.gaierror: [Errno -3] Temporary failure in name resolution"


@pytest.fixture
def bench(tmp_path, shared):
    home = shared.bytecode(tmp_path / "home")
    return Bench(Config(home, git_base=str(tmp_path), widen_seconds=0), tmp_path)


def served(config, texts, script):
    config.home.mkdir(exist_ok=True)
    (folder := config.home / "work").mkdir(exist_ok=True)
    services = fetch_services(texts, WorkArea(config, Log(), folder))
    shell = Shell(config, Log(), folder, services=services)
    tools = ":".join(f"{folder}/bin" for service in services for folder in service.programs[:1])
    return shell.run(Phase.AFTER_1, "Test", ["sh", "-ec", f"PATH={tools}:$PATH; {script}"], served=True)


def released(task, result):
    patches = {"gold_patch": result.gold_patch, "test_patch": result.test_patch}
    place = {"language": task.language, "repo": task.repo, "base_commit": task.base_commit}
    return ReleasedRow(id="calc", **place, **patches, fail_to_pass=(SUM,), environment=result.environment)


@pytest.mark.slow
def test_an_admins_command_is_started_anew_for_each_run_and_in_grading(bench):
    task = bench.task({"server.py": SERVER}, tests=ASKING)
    result = verify(
        task, bench.config, bench.log, saved=[SavedRecipe({"services": ["7001: python server.py"]})]
    )
    assert (result.loss, result.fail_to_pass) == (None, (SUM,))
    assert "python server.py" in result.env_setup_cmds[-1]
    row = released(task, result)
    assert grade(row, task.gold_patch, bench.config, Log()).outcome is Outcome.RESOLVED
    assert grade_unchanged(row, bench.config, Log()).outcome is Outcome.UNRESOLVED
    breaking = bench.repo.diff({"calc.py": "raise ValueError\n"})
    assert grade(row, breaking, bench.config, Log()).outcome is not Outcome.ERROR


@pytest.mark.slow
def test_a_refused_connection_gets_the_row_a_redis_that_forgets(bench):
    result = bench.verified(tests=WITH_REDIS)
    assert (result.fail_to_pass, result.environment.recipe["services"]) == ((SUM,), ["redis"])


@pytest.mark.slow
def test_postgresql_and_httpbin_answer_where_their_variables_say(config):
    fetch = "import sys, urllib.request as r; print(r.urlopen(sys.argv[1] + '/status/202').status)"
    script = f"""
        psql -Atc 'select 1 + 2' "$DATABASE_URL"; psql -Atc 'select current_user' -U shop shop
        for site in "$HTTPBIN_URL" http://httpbin.org; do python -c "{fetch}" $site; done"""
    assert served(config, ["postgresql shop", "httpbin proxy"], script).output == "3\nshop\n202\n202\n"


def test_a_service_that_does_not_start_blocks_with_its_cause(config):
    with pytest.raises(Blocked, match=r"on port 7001 did not start: it ended \(no licence\)") as caught:
        served(config, ["7001: echo no licence; exit 3"], "true")
    assert caught.value.reason is Reason.NO_SERVICE


def test_tests_cannot_claim_that_a_service_failed(config):
    claim = "[patchbench: service 0 ended]"
    listen = """perl -MIO::Socket -e '$s = IO::Socket::INET->new(LocalPort => 7001, Listen => 1); sleep'"""
    assert served(config, [f"7001: {listen}"], f"echo '{claim}'").output == f"{claim}\n"


def test_https_to_the_stand_in_for_httpbin_counts_as_a_need_of_the_internet():
    run = Run(errors={"tls": "E   ssl.SSLError: [SSL: WRONG_VERSION_NUMBER]", "sum": "E   assert 1 == 2"})
    for services, offline in ((["httpbin"], ["tls"]), (["redis"], [])):
        errors = with_limits_told(run, services).errors
        assert [name for name, error in errors.items() if offline_error(error)] == offline


def test_services_are_refused_without_the_sandbox(config):
    with pytest.raises(Blocked, match="need the sandbox"):
        fetch_services(["redis"], WorkArea(replace(config, sandbox=False), Log(), config.home))


def test_published_lines_only_say_what_is_needed(tmp_path):
    lines = "\n".join(service_notices(["redis", "7001: touch 'a' $(touch b)"]))
    said = subprocess.run(["sh", "-c", lines], cwd=tmp_path, capture_output=True, text=True).stdout
    assert "redis-server=7" in said
    assert "REDIS_URL=redis://127.0.0.1:6379/0" in said
    assert "touch 'a' $(touch b)" in said
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("services", "cause"),
    [
        (["mysql"], "is not redis"),
        (["postgresql a;b"], "is not redis"),
        (["7001:"], "is not redis"),
        (["80: nginx"], "from 1024"),
        (["redis", "6379: valkey-server"], "Two services"),
    ],
)
def test_a_bad_service_is_refused_with_the_cause(services, cause):
    with pytest.raises(ValueError, match=cause):
        Python().check(Python.example | {"services": services})


@pytest.mark.parametrize(
    ("present", "evidence", "files", "wanted"),
    [
        ((), "Error: connect ECONNREFUSED 127.0.0.1:6379", {}, ("redis",)),
        ((), "dial tcp [::1]:5432: connect: connection refused", CI, ("postgresql shop",)),
        ((), "KeyError: 'DATABASE_URL'", CI, ("postgresql shop",)),
        ((), "KeyError: 'DATABASE_URL'", {}, ()),
        ((), "assert 1 == 2", CI, ()),
        ((), "Connection refused: localhost:8080", {}, ()),
        (("postgresql=14",), 'FATAL: role "app" does not exist', {}, ("postgresql=14 app",)),
        (("6379: valkey-server",), "Connection refused: localhost:6379", {}, ("6379: valkey-server",)),
        ((), OFFLINE, {"tests/helper.py": "os.environ.get('HTTPBIN_URL')"}, ("httpbin",)),
        ((), f"HTTPConnectionPool(host='httpbin.org', port=80): {OFFLINE}", {}, ("httpbin proxy",)),
        ((), f"https://example.invalid: {OFFLINE}", {}, ()),
    ],
)
def test_a_service_is_proposed_on_evidence(tree_of, present, evidence, files, wanted):
    tree = tree_of({"tests/test_it.py": "", **files})
    assert more_services(present, evidence, tree, ["tests/test_it.py"]) == wanted
