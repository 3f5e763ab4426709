"""A server and a worker that share a real PostgreSQL and Redis, and no folder."""

import io
import json
import re
import subprocess
import zipfile
from contextlib import ExitStack
from http.cookiejar import CookieJar
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import pytest
from django.core.files.base import ContentFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from curation.workers.redis_server import redis_program
from grading.core.config import BadSetting
from patchbench_site import environment
from tests.curation.actions.releases.rows import files_of
from tests.support.builders import FAIL_TO_PASS, prices_repository, swe_bench_row
from tests.support.installation import Installation, wait_for


class Browser:
    def __init__(self, address):
        self.address, self.cookies = address, CookieJar()
        self.open = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies)).open

    def get(self, path):
        with self.open(self.address + path) as reply:
            return reply.read()

    def post(self, path, **form):
        token = next(cookie.value for cookie in self.cookies if cookie.name == "csrftoken")
        headers = {"Content-Type": MULTIPART_CONTENT, "X-CSRFToken": token}
        self.open(Request(self.address + path, encode_multipart(BOUNDARY, form), headers)).close()


def as_file(record):
    return ContentFile(json.dumps(record).encode(), "file.jsonl")


@pytest.fixture
def redis_url(tmp_path_factory):
    socket = tmp_path_factory.mktemp("redis") / "socket"
    command = [redis_program(), "--port", "0", "--unixsocket", socket, "--save", "", "--dir", socket.parent]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        wait_for(socket.exists)
        yield f"unix://{socket}"
        server.terminate()


@pytest.fixture
def host(tmp_path, redis_url):
    def make(name, **env):
        (tmp_path / name).mkdir()
        installation = stack.enter_context(Installation(tmp_path / name))
        installation.env |= {"REDIS_URL": redis_url, **env}
        return installation

    with ExitStack() as stack:
        yield make


@pytest.mark.slow
def test_from_upload_to_grade_and_on_to_another_database(postgres, host, shared):
    address = postgres()
    web, far = host("web", DATABASE_URL=address), host("far", DATABASE_URL=address)
    shared.bytecode(far.home)
    # Only the worker can reach the repository.
    row = swe_bench_row(base_commit=prices_repository(far.git_base))
    # Both find the database empty, and one of them migrates it.
    worker, server = far.start("worker"), web.start("serve", "--port", 0, "--workers", 0)
    browser = Browser(re.search(r"http://[\d.:]+", server.stdout.readline())[0])
    password = next(line for line in server.stdout if "Password:" in line).split()[-1]
    browser.get("/login/")
    browser.post("/login/", username="admin", password=password)

    def ended(query):
        assert worker.poll() is None, worker.stderr.read()
        return web.query(query)

    browser.post("/imports/", file=as_file(row))
    [(row_id, state)] = wait_for(lambda: ended("select id, state from curation_row where state != 'pending'"))
    assert state == "review"
    [(run,)] = web.query("select max(id) from curation_job where row_id is not null")
    assert FAIL_TO_PASS.encode() in browser.get(f"/rows/{row_id}/runs/{run}/log.txt")

    far.run("decide", "accept", row_id)
    far.run("export", "release")
    released = files_of(far.folder / "release")
    archive = zipfile.ZipFile(io.BytesIO(browser.get("/releases/1/public.zip")))
    assert released["tasks.jsonl"] in map(archive.read, archive.namelist())

    answer = {"instance_id": row_id, "model_name_or_path": "tiny", "model_patch": row["patch"]}
    browser.post("/results/new/", release=1, file=as_file(answer))
    outcomes = wait_for(lambda: ended("select outcome from curation_prediction where outcome != ''"))
    assert outcomes == [("resolved",)]

    web.run("backup", "first.backup")
    small, moved = host("small", DATABASE_URL=""), host("moved", DATABASE_URL=postgres())
    small.run("restore", web.folder / "first.backup")
    small.run("backup", "second.backup")
    assert "1 row and 1 release" in moved.run("restore", small.folder / "second.backup").stderr
    moved.run("export", "release")
    assert files_of(moved.folder / "release") == released
    for query in ("select * from auth_user", "select * from curation_release where id = 1"):
        assert moved.query(query) == web.query(query)


def test_a_missing_driver_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("DATABASE_URL", "postgres:///bench")
    monkeypatch.setattr(environment, "find_spec", lambda _: None)
    with pytest.raises(BadSetting, match=r"pip install 'psycopg\[binary\]'"):
        environment.database(tmp_path)
