"""Who is asking. Only a token says so, and never a browser's cookie."""

from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja.security import HttpBearer

from curation.actions.accounts.tokens import find_token, note_use
from curation.views.access import is_admin
from curation.views.api.failures import Failure


class Bearer(HttpBearer):
    """It sets `request.user`, so that `curation.views.access` judges the request as it would a page's."""

    openapi_description = "Make a token under Tokens, or with `patchbench token USERNAME`."

    def __init__(self, *, admins_only: bool) -> None:
        super().__init__()
        self.admins_only = admins_only

    def __call__(self, request: HttpRequest) -> User:
        person: User | None = super().__call__(request)
        if person is None:
            raise _unknown("Send a token in the header `Authorization: Bearer TOKEN`.", "Bearer")
        request.user = person
        if self.admins_only and not is_admin(request):
            raise Failure(403, f"Only admins can do this, and {person} is an annotator.")
        return person

    def authenticate(self, request: HttpRequest, token: str) -> User:
        found = find_token(token.strip())
        if found is None:
            raise _unknown("This token is wrong, or has been revoked.", 'Bearer error="invalid_token"')
        note_use(found)
        return found.user


def _unknown(cause: str, challenge: str) -> Failure:
    return Failure(401, cause, headers={"WWW-Authenticate": challenge})


ANYONE = Bearer(admins_only=False)
ADMINS = Bearer(admins_only=True)
