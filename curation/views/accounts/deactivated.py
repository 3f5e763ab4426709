"""Tells a deactivated person why they cannot log in, and tells nobody else."""

from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest


class DeactivatedBackend:
    """It lets nobody in. It takes the usual backend's place, so that the time taken gives nothing away."""

    def authenticate(
        self, request: HttpRequest | None, username: str = "", password: str = "", **_: Any
    ) -> None:
        if person := User.objects.filter(username=username, is_active=False).first():
            if person.check_password(password) and request:
                vars(request)["deactivated"] = True
            raise PermissionDenied
