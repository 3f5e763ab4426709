"""One row meets fault after fault, because a run of its own for each would take minutes."""

import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager

import psutil
import pytest
from redis import Redis

from curation.workers.redis_server import redis_program
from patchbench_site.environment import redis_socket
from tests.curation.workers.rig import (
    assert_verified_once,
    attempts,
    family_of,
    import_waiting_row,
    kill_all,
    let_through,
    mid_run,
    read_until,
    settled,
    wait_until_gone,
)
from tests.support.builders import prices_repository
from tests.support.installation import wait_for


def private_redis(command):
    return [each for each in psutil.Process(command.pid).children() if each.name().endswith("-server")]


def start_worker(installation, **env):
    worker = installation.start("worker", **env)
    read_until(worker, "Waiting for rows")
    return worker


@pytest.mark.slow
def test_a_row_outlives_its_job_its_worker_its_server_and_redis(installation):
    import_waiting_row(installation, prices_repository(installation.git_base))
    server = installation.start("serve", "--port", 0, "--workers", 1)

    job, run = mid_run(installation, server)
    job.kill()
    wait_until_gone(run)

    job, run = mid_run(installation, server)
    job.parent().kill()
    wait_until_gone(run)

    # A third loss would block the row, so these two must not count.
    mid_run(installation, server)
    family = family_of(server)
    server.kill()
    wait_until_gone(family)

    first = start_worker(installation)
    mid_run(installation, first)
    # Heartbeats that never grow old show that nobody waits for the lease.
    installation.query("update curation_job set heartbeat_at = '2999-01-01' where status = 'running'")
    family = family_of(first)
    kill_all([psutil.Process(first.pid), *family])
    wait_until_gone(family)

    process = installation.start("process", "--workers", 1)
    mid_run(installation, process)
    Redis(unix_socket_path=str(redis_socket(installation.home))).flushall()
    [redis] = private_redis(process)
    redis.kill()
    wait_for(lambda: set(private_redis(process)) - {redis})

    # A newcomer leaves the running job alone, and takes over Redis without a word when its owner ends.
    server = installation.start("serve", "--port", 0, "--workers", 1)
    read_until(server, "Ctrl-C stops everything")
    let_through(process, until=lambda: settled(installation))
    assert process.wait() == 0
    wait_for(lambda: private_redis(server))
    server.terminate()

    assert server.stderr.read() == "Stopped. Unfinished rows go on at the next start.\n"
    assert "ERROR" not in process.stderr.read()
    assert attempts(installation) == [("lost", 0), ("lost", 1), ("lost", 2), ("lost", 2), ("finished", 2)]
    assert installation.query("select name from curation_workergroup") == []
    assert_verified_once(installation)


@contextmanager
def redis_at(socket):
    options = ["--port", "0", "--unixsocket", socket, "--save", "", "--dir", socket.rpartition("/")[0]]
    with subprocess.Popen([redis_program(), *options], stdout=subprocess.PIPE, text=True) as redis:
        try:
            next(line for line in redis.stdout if "ready to accept" in line.lower())
            yield Redis(unix_socket_path=socket)
        finally:
            redis.kill()


@pytest.mark.slow
def test_a_worker_with_no_sandbox_and_a_shared_redis_leaves_nothing_running(installation, request):
    # A socket's path must be short.
    folder = tempfile.mkdtemp()
    request.addfinalizer(lambda: shutil.rmtree(folder))
    socket = f"{folder}/redis"
    env = {"REDIS_URL": f"unix://{socket}", "PATCHBENCH_SANDBOX": "off"}
    with redis_at(socket):
        worker = start_worker(installation, **env)
    read_until(worker, "The Redis in REDIS_URL does not answer")
    installation.env |= env
    import_waiting_row(installation, prices_repository(installation.git_base))

    with redis_at(socket) as redis:
        read_until(worker, "Jobs go on")
        job, run = mid_run(installation, worker)
        redis.flushall()
        job.kill()
        wait_until_gone(run)

        _, run = mid_run(installation, worker)
        worker.kill()
        worker = start_worker(installation)
        wait_until_gone(run)

        mid_run(installation, worker)
        family = family_of(worker)
        worker.send_signal(signal.SIGINT)
        assert worker.wait() == 0
        wait_until_gone(family)

    assert attempts(installation) == [("lost", 0), ("lost", 1), ("interrupted", 1), ("queued", 1)]
