"""What this machine has and lacks."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection
from uv import find_uv_bin

from curation.db.connection import prepare_database
from curation.predicting.endpoint import URL, Endpoint
from curation.suggesting.helper import MODEL, Helper, unset_variables
from curation.workers.children import StartupError
from curation.workers.programs import version_of
from curation.workers.redis_server import RedisServer, redis_program
from grading.core.config import BadSetting
from grading.workspace.sandbox.check import sandbox_problem
from grading.workspace.sandbox.shell import SYSTEM_PATH
from grading.workspace.toolchains.conda import downloaded
from grading.workspace.toolchains.host import find_browser, on_host
from grading.workspace.toolchains.model import ToolKind, numbers

LOW_DISK_GB = 5
# GIT_CONFIG_GLOBAL, which keeps the user's settings out of our patches, came in this version.
LEAST_GIT = "2.32"
# The first that names a package which has no release by a date, and that reads UV_SYSTEM_CERTS.
LEAST_UV = "0.11"


class Health(StrEnum):
    OK = "ok"
    WARNING = "warning"
    PROBLEM = "problem"


@dataclass(frozen=True)
class Check:
    subject: str
    health: Health
    text: str


def checkup() -> Iterator[Check]:
    yield from (_home(), _database(), _redis(), _git(), _uv(), sandbox_finding(), _git_base())
    yield from map(_toolchains, ToolKind)
    yield from (_compiler(), _browser(), model_finding())


def sandbox_finding() -> Check:
    if not settings.HARNESS.sandbox:
        text = "PATCHBENCH_SANDBOX is off: the code of imported rows runs with all of your account's rights."
        return Check("sandbox", Health.WARNING, text)
    if problem := sandbox_problem():
        text = f"The sandbox cannot run, so imported rows will be blocked. {problem.cause} {problem.remedy}"
        return Check("sandbox", Health.PROBLEM, text)
    return Check("sandbox", Health.OK, "bubblewrap works")


def model_finding() -> Check:
    """It goes by the settings alone, and contacts no server."""
    unset = unset_variables()
    if unset == [URL, MODEL]:
        return Check("model", Health.OK, f"none; for a model's help, set {URL} and {MODEL}")
    if unset == [URL]:
        return Check("model", Health.WARNING, f"{MODEL} does nothing without {URL}. Set that as well.")
    try:
        url = Endpoint.from_environment().url
        if unset:
            text = f"{url} for predict and model runs; for a model's help, set {MODEL} as well"
        else:
            text = f"{Helper.from_environment().name} at {url} (not contacted)"
    except BadSetting as error:
        return Check("model", Health.PROBLEM, str(error))
    return Check("model", Health.OK, text)


def _home() -> Check:
    home = settings.HARNESS.home
    free = shutil.disk_usage(home).free / 1e9
    if free < LOW_DISK_GB:
        text = f"{home} has only {free:.1f} GB free. Make room, or move it and set PATCHBENCH_HOME."
        return Check("home", Health.WARNING, text)
    return Check("home", Health.OK, f"{home}, {free:.0f} GB free")


def _database() -> Check:
    try:
        prepare_database()
    except DatabaseError as error:
        return Check("database", Health.PROBLEM, f"The database failed: {' '.join(str(error).split())}")
    return Check("database", Health.OK, f"{connection.display_name}, {connection.settings_dict['NAME']}")


def _redis() -> Check:
    """A private one is started for the trial, unless it runs already."""
    server = RedisServer()
    try:
        program = "" if settings.SHARED_REDIS_URL else redis_program()
        server.start()
    except (StartupError, OSError) as error:
        return Check("redis", Health.PROBLEM, str(error))
    finally:
        server.stop()
    which = f"{program} ({version_of(program)})" if program else "the one in REDIS_URL answers, and"
    return Check("redis", Health.OK, f"{which} takes writes")


def _git() -> Check:
    remedy = "Install it with your package manager, or from conda-forge."
    return _program("git", shutil.which("git"), LEAST_GIT, remedy)


def _uv() -> Check:
    try:
        program = find_uv_bin()
    except FileNotFoundError:
        program = None
    remedy = f"Run scripts/start again, or `pip install 'uv>={LEAST_UV}'` in PatchBench's environment."
    return _program("uv", program, LEAST_UV, remedy)


def _program(name: str, path: str | None, least: str, remedy: str) -> Check:
    if not path:
        return Check(name, Health.PROBLEM, f"{name} is not installed. {remedy}")
    if not (version := version_of(path)):
        return Check(name, Health.PROBLEM, f"{path} does not run. {remedy}")
    if numbers(version) < numbers(least):
        text = f"{path} is version {version}, and PatchBench needs {least} or newer. {remedy}"
        return Check(name, Health.PROBLEM, text)
    return Check(name, Health.OK, f"{path} ({version})")


def _toolchains(kind: ToolKind) -> Check:
    places = {"on the host": on_host(kind), "in the home folder": downloaded(kind, settings.HARNESS)}
    lists = (f"{', '.join(one.version for one in found)} {place}" for place, found in places.items() if found)
    text = "; ".join(lists) or "none yet; it is downloaded from conda-forge when a row needs it"
    return Check(kind.lower(), Health.OK, text)


def _compiler() -> Check:
    if program := shutil.which("cc", path=SYSTEM_PATH):
        return Check("c compiler", Health.OK, program)
    text = "There is none, and Rust rows and packages with C code need one. Install gcc and g++."
    return Check("c compiler", Health.WARNING, text)


def _browser() -> Check:
    if browser := find_browser():
        return Check("browser", Health.OK, browser.label)
    text = "Rows whose tests run in a browser need Chromium or Chrome. Install one, and not as a snap."
    return Check("browser", Health.WARNING, text)


def _git_base() -> Check:
    base = settings.HARNESS.git_base
    if ":" in base:
        return Check("repositories", Health.OK, f"cloned from {re.sub('//[^/]*@', '//', base)}")
    if Path(base).is_dir():
        return Check("repositories", Health.OK, f"read from {base}")
    return Check("repositories", Health.PROBLEM, f"PATCHBENCH_GIT_BASE names {base}, which is not a folder.")
