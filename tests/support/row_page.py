"""Steps on the row page, in a browser."""

from django.test import Client
from playwright.sync_api import expect


def log_in(tab, site, user):
    client = Client()
    client.force_login(user)
    tab.context.add_cookies([{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": site}])


def start(tab, site, user):
    log_in(tab, site, user)
    tab.goto(f"{site}/review/")
    expect(tab.get_by_role("button", name="Start reviewing")).to_be_focused()
    tab.keyboard.press("Enter")


def arrive(tab, row):
    tab.locator(f"main[data-ready] [data-row={row.pk}]").wait_for()


def note(tab):
    return tab.get_by_label("Note", exact=True)


def write(tab, text):
    tab.keyboard.type(f"n{text}")
    tab.keyboard.press("Escape")
