from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import CommandParser

from curation.actions.accounts.people import role_of
from curation.actions.accounts.tokens import add_token, new_secret
from curation.errors import Refused
from curation.management.base import PatchBenchCommand
from curation.sources.checks import quoted, storable

NAME = "From the command line"


class Command(PatchBenchCommand):
    help = "Print a new token, with which a script can use the API as this person."
    example = "export PATCHBENCH_TOKEN=$(patchbench token admin)"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username", metavar="USERNAME")

    def handle(self, *, username: str, **_: Any) -> None:
        person = User.objects.filter(username=storable(username)).first()
        if person is None:
            raise Refused(
                f"There is no account named {quoted(username)}. Add it under People, "
                "or with `patchbench createsuperuser`."
            )
        secret = new_secret()
        add_token(None, person, NAME, secret)
        self.stdout.write(secret)
        self.say(f"It acts as {person}, {role_of(person)}, until it is revoked under Tokens.")
