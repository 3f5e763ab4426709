import errno
import sys

import pytest

from tests.curation.workers.rig import (
    Reviewer,
    assert_verified_once,
    attempts,
    family_of,
    import_waiting_row,
    let_through,
    mid_run,
    read_until,
    settled,
    wait_until_gone,
)
from tests.curation.workers.small_disks import SmallDisks
from tests.support.builders import prices_repository
from tests.support.installation import wait_for

ROW = "/rows/patchbench-python-real-0001/"
NOTE = "The <b>second</b> test is fair."


@pytest.fixture
def disks(tmp_path):
    with SmallDisks(tmp_path) as installation:
        yield installation


def empty_write_ahead_log(disks):
    """Or a write could fit in the part of it that is there to be reused."""
    wait_for(lambda: disks.query("pragma wal_checkpoint(truncate)")[0][0] == 0)


@pytest.mark.skipif(sys.platform != "linux", reason="mount namespaces are Linux's")
@pytest.mark.slow
def test_a_full_disk_costs_no_row_and_no_decision(disks):
    import_waiting_row(disks, prices_repository(disks.git_base))
    server = disks.start("serve", "--port", 0, "--workers", 1)
    reviewer = Reviewer(server)

    _, run = mid_run(disks, server)
    with disks.full(disks.cache):
        wait_until_gone(run)
        read_until(server, f"The disk is too full: {disks.cache} has")
        assert attempts(disks) == [("interrupted", 0), ("queued", 0)]
        assert "The disk is too full" in reviewer.read("/")
    read_until(server, "Jobs go on")

    _, run = mid_run(disks, server)
    # The job has no room to say that it stopped, so it stays, with its idle reader of the repository.
    tests = [process for process in run[1:] if "cat-file" not in process.cmdline()]
    empty_write_ahead_log(disks)
    with disks.full(disks.home):
        wait_until_gone(tests)
        read_until(server, f"The disk is too full: {disks.home} has")
    let_through(server, until=lambda: settled(disks))
    assert attempts(disks) == [("interrupted", 0), ("interrupted", 0), ("finished", 0)]

    decision = {"choice": "accept", "revision": 1, "reason": NOTE}
    empty_write_ahead_log(disks)
    with disks.full(disks.home):
        status, page = reviewer.send(ROW, **decision)
        assert (status, "was not saved" in page, "The &lt;b&gt;second" in page) == (507, True, True)
        assert disks.query("select reason from curation_decision") == []

    assert reviewer.send(ROW, **decision)[0] == 200
    family = family_of(server)
    server.kill()
    wait_until_gone(family)
    assert disks.query("select choice, reason from curation_decision") == [("accept", NOTE)]
    assert_verified_once(disks)


@pytest.mark.parametrize(("code", "status"), [(errno.ENOSPC, 507), (errno.EIO, 500)])
def test_a_full_disk_is_named_even_before_the_view(client, monkeypatch, code, status):
    def fail(_):
        raise OSError(code, "The session cannot be read.")

    monkeypatch.setattr("django.contrib.auth.middleware.get_user", fail)
    client.raise_request_exception = False
    assert client.get("/rows/").status_code == status
