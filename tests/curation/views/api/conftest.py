import pytest
from django.test import Client

from curation.actions.accounts.tokens import add_token, new_secret


class Caller:
    """Calls the API with one person's token, as a script would: with no cookie and no CSRF token."""

    def __init__(self, person):
        self.token = new_secret()
        add_token(None, person, "tests", self.token)
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {self.token}"})

    def get(self, path, **query):
        return self.client.get(f"/api/v1/{path}", query)

    def post(self, path, **body):
        return self.client.post(f"/api/v1/{path}", body, content_type="application/json")

    def upload(self, path, **fields):
        return self.client.post(f"/api/v1/{path}", fields)

    def ids(self, path="rows", **query):
        """Of every page."""
        page = self.get(path, **query).json()
        ids = [item["id"] for item in page["items"]]
        while page["next"]:
            page = self.client.get(page["next"]).json()
            ids += [item["id"] for item in page["items"]]
        return ids


@pytest.fixture
def lead(admin):
    return Caller(admin)


@pytest.fixture
def reader(annotator):
    return Caller(annotator)


@pytest.fixture
def colleague(django_user_model):
    return django_user_model.objects.create_user("colleague")
