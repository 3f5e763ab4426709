"""Turns the environment and the home folder into the values that Django's settings need."""

import hashlib
import os
import secrets
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import dj_database_url
from django.http.request import split_domain_port

from grading.core.config import BadSetting

# Linux allows 108 bytes and macOS 104.
LONGEST_SOCKET_PATH = 100


def secret_key(home: Path) -> str:
    """Makes the home folder and its key on first use."""
    path = home / "secret-key"
    try:
        home.mkdir(parents=True, exist_ok=True, mode=0o700)
        if not path.exists():
            _write_once(path, secrets.token_urlsafe(50))
        return path.read_text().strip()
    except OSError as error:
        raise BadSetting(f"PATCHBENCH_HOME cannot be {home}: {error.strerror}.") from error


def _write_once(path: Path, text: str) -> None:
    """Of two processes that start together, both end up with the same whole text."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(text)
        draft.flush()
        with suppress(FileExistsError):
            os.link(draft.name, path)


def database(home: Path) -> dict[str, Any]:
    url = os.environ.get("DATABASE_URL", "").strip()
    try:
        chosen: dict[str, Any] = dict(dj_database_url.parse(url)) if url else {}
    except ValueError as error:
        raise BadSetting(
            "DATABASE_URL must look like postgres://user:password@host/name. "
            "Percent-encode any / # ? or @ in the password."
        ) from error
    engine = chosen.setdefault("ENGINE", "django.db.backends.sqlite3")
    if engine == "django.db.backends.sqlite3":
        # Without WAL and IMMEDIATE, concurrent writers fail instead of waiting their turn.
        pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL"
        options = {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": pragmas}
        return {"NAME": home / "patchbench.sqlite3", **chosen, "OPTIONS": options}
    if engine != "django.db.backends.postgresql":
        raise BadSetting("DATABASE_URL must name a PostgreSQL or SQLite database.")
    if not find_spec("psycopg"):
        raise BadSetting("DATABASE_URL names PostgreSQL, which needs: pip install 'psycopg[binary]'")
    options = {"connect_timeout": 10, **chosen.get("OPTIONS", {})}
    return {**chosen, "ENGINE": "patchbench_site.postgres", "OPTIONS": options}


def shared_redis_url() -> str:
    url = os.environ.get("REDIS_URL", "").strip()
    if url and not url.startswith(("redis://", "rediss://", "unix://")):
        raise BadSetting("REDIS_URL must start with redis://, rediss:// or unix://.")
    return url


def redis_socket(home: Path) -> Path:
    path = home / "run" / "redis.sock"
    if len(os.fsencode(path)) <= LONGEST_SOCKET_PATH:
        return path
    digest = hashlib.sha256(os.fsencode(home)).hexdigest()[:12]
    return Path("/tmp") / f"patchbench-{os.getuid()}-{digest}" / "redis.sock"


def proxies() -> list[IPv4Network | IPv6Network]:
    text = os.environ.get("PATCHBENCH_PROXIES", "").strip() or "127.0.0.1,::1"
    try:
        return [ip_network(each.strip(), strict=False) for each in text.split(",")]
    except ValueError as error:
        raise BadSetting(f"PATCHBENCH_PROXIES must look like 192.0.2.7,10.0.0.0/24, not {text!r}.") from error


def public_url() -> SplitResult | None:
    text = os.environ.get("PATCHBENCH_URL", "").strip()
    if not text:
        return None
    problem = BadSetting(f"PATCHBENCH_URL must look like https://bench.example.org, not {text!r}.")
    try:
        url = urlsplit(text.lower())
        port = url.port
    except ValueError as error:
        raise problem from error
    if url.scheme not in ("http", "https") or not url.hostname or url.path.strip("/"):
        raise problem
    if "@" in url.netloc or url.query or url.fragment or not split_domain_port(url.netloc)[0]:
        raise problem
    # Browsers leave the usual port out of the origin, which has to match letter for letter.
    usual = port == {"http": 80, "https": 443}[url.scheme]
    return url._replace(netloc=url.netloc.rpartition(":")[0]) if usual else url
