from concurrent.futures import ThreadPoolExecutor

import pytest
from axes.models import AccessAttempt
from django.apps import apps
from django.db import connection
from django.test import Client
from django.utils import timezone

from curation.actions.accounts import lockouts
from curation.workers.redis_server import RedisServer


@pytest.fixture
def ada(django_user_model):
    return django_user_model.objects.create_user("ada", password="right")


def log_in(password, via="192.0.2.1", name="ada", client=None, peer="127.0.0.1"):
    form = {"username": name, "password": password}
    return (client or Client()).post("/login/", form, HTTP_X_FORWARDED_FOR=via, REMOTE_ADDR=peer).status_code


def failures():
    return sum(AccessAttempt.objects.values_list("failures_since_start", flat=True))


def test_guessing_stops_after_five_failures_and_only_for_a_while(ada, settings):
    assert [log_in("wrong") for _ in range(6)] == [200] * 5 + [429]
    assert (log_in("right"), failures()) == (429, 5)
    assert log_in("right", via="192.0.2.2") == 302

    AccessAttempt.objects.update(attempt_time=timezone.now() - settings.AXES_COOLOFF_TIME)
    assert (log_in("right"), failures()) == (302, 0)


@pytest.mark.parametrize(
    ("via", "peer"),
    [
        ("198.51.100.{}, 192.0.2.1", "127.0.0.1"),
        ("198.51.100.{}", "192.0.2.1"),
        ("2001:db8::{}", "::ffff:127.0.0.1"),
        ("junk{}", "127.0.0.1"),
        ("198.51.100.{}, 10.0.0.1, 127.0.0.1", "::1"),
        ("198.51.100.{}", ""),
    ],
)
def test_one_client_is_one_source_whatever_its_headers_say(ada, via, peer):
    assert [log_in("wrong", via.format(each), peer=peer) for each in range(6)][-2:] == [200, 429]


def test_the_refusal_says_how_long_to_wait_and_nothing_typed_is_stored(ada, client, settings):
    for _ in range(6):
        page = client.post("/login/", {"username": "my-secret", "password": "my-secret"})

    assert (page.status_code, page["Retry-After"]) == (429, "900")
    assert f"Try again in {settings.AXES_COOLOFF_TIME.seconds // 60} minutes." in page.text
    stored = [list(model.objects.values()) for model in apps.get_app_config("axes").get_models()]
    assert failures() == 5 and "secret" not in str(stored)


def test_guesses_sent_together_do_not_slip_through(transactional_db, ada):
    def guess(_):
        try:
            return log_in("wrong")
        finally:
            connection.close()

    with ThreadPoolExecutor(12) as pool:
        assert sorted(pool.map(guess, range(12))) == [200] * 5 + [429] * 7


def test_clients_behind_two_proxies_are_told_apart(ada):
    assert [log_in("wrong", f"10.0.0.{each}, 127.0.0.1") for each in range(1, 7)] == [200] * 6


def test_a_login_forgets_only_its_own_failures(ada):
    log_in("wrong"), log_in("wrong", name="bob"), log_in("wrong", via="192.0.2.2")
    assert (log_in("right"), failures()) == (302, 2)


def test_one_source_cannot_try_every_name(ada, monkeypatch):
    monkeypatch.setattr(lockouts, "MOST_FOR_SOURCE", 2)
    assert [log_in("wrong", name=name) for name in "abc"] == [200, 200, 429]


def test_strangers_cannot_lock_out_a_known_browser(ada, client, monkeypatch):
    monkeypatch.setattr(lockouts, "MOST_FOR_ACCOUNT", 2)
    log_in("right", client=client)
    client.post("/logout/")
    assert [log_in("wrong", f"192.0.2.{each}") for each in range(3)] == [200, 200, 429]
    assert log_in("right", client=client) == 302
    assert [log_in("wrong", f"192.0.2.{each}", client=client) for each in range(6)][-2:] == [200, 429]


@pytest.mark.django_db
def test_health_follows_redis_and_the_database_under_any_host(client):
    def probe():
        response = client.get("/health", HTTP_HOST="192.0.2.7")
        return response.status_code, response.json()

    redis = RedisServer()
    redis.start()
    try:
        assert probe() == (200, {"database": "ok", "redis": "ok"})
    finally:
        redis.stop()
    assert probe() == (503, {"database": "ok", "redis": "down"})
    connection.cursor().execute("DROP TABLE curation_workergroup")
    assert probe() == (503, {"database": "down", "redis": "down"})
    assert client.post("/health").status_code == 405


def test_the_deployment_check_has_nothing_to_say_under_https(installation):
    url = "https://bench.example.org"
    done = installation.run("check", "--deploy", "--fail-level", "WARNING", PATCHBENCH_URL=url)
    assert "no issues (0 silenced)" in done.stdout
