import pytest
from django.test import Client

from tests.curation.views.test_access import urls  # noqa: F401

LOGIN = {"username": "admin", "password": "admin-password"}


def test_from_every_address_a_login_leads_to_a_page(client, admin, urls):  # noqa: F811
    for url in set(urls.values()) - {urls["login"]}:
        client.logout()
        page = client.post(client.post(url).url, LOGIN, follow=True)
        assert page.status_code != 405, url
        assert page.request["PATH_INFO"] != "/login/", url


@pytest.mark.parametrize("url", ["/logout/", "/review/undo/", "/bulk/"])
@pytest.mark.parametrize("cookies_lost", [False, True])
def test_the_login_leads_to_the_page_that_the_form_was_on(db, url, cookies_lost):
    client = Client(enforce_csrf_checks=cookies_lost)
    reply = client.post(url, headers={"Referer": "http://testserver/rows/?state=review"})
    assert reply.url == "/login/?next=/rows/%3Fstate%3Dreview"


@pytest.mark.parametrize(
    "referrer", ["http://other.example/rows/", "http://testserver//other.example/", "http://[", "/login/"]
)
def test_a_page_that_is_not_ours_is_not_gone_back_to(client, db, referrer):
    assert client.post("/settings/", headers={"Referer": referrer}).url == "/login/?next=/settings/"


@pytest.mark.parametrize(
    ("url", "page"),
    [("/people/1/", "/people/"), ("/logout/", "/"), ("/bulk/confirm/?state=review", "/rows/?state=review")],
)
def test_an_address_that_only_takes_forms_opens_the_nearest_page(as_admin, url, page):
    assert as_admin.get(url).url == page


def test_a_wrong_token_is_still_refused_during_a_login(admin):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin)
    assert client.post("/people/", {"username": "new", "role": "admin"}).status_code == 403
