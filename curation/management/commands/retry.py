from typing import Any

from django.core.management.base import CommandError, CommandParser

from curation.actions.row_states import current_row
from curation.actions.verification.controls import retry_row
from curation.actions.verification.rechecks import recheck_stale
from curation.management.base import PatchBenchCommand, count_of
from curation.management.row_ids import change_each
from curation.models import Row, State


class Command(PatchBenchCommand):
    help = "Queue blocked, dropped or stale rows to be verified again."
    example = "patchbench retry --blocked && patchbench process"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("ids", nargs="*", metavar="ID", help="our id or upstream's")
        parser.add_argument("--blocked", action="store_true", help="every blocked row")
        parser.add_argument("--stale", action="store_true", help="every approved row that is stale")

    def handle(self, *, ids: list[str], blocked: bool, stale: bool, **_: Any) -> None:
        if not (ids or blocked or stale):
            raise CommandError("Name the rows to retry, or give --blocked or --stale.", returncode=2)
        rechecked: set[str] = set()
        if stale:
            rechecked = set(recheck_stale(None))
            self.say(f"Queued {count_of(len(rechecked), 'stale row')}.")
        named = set(ids)
        if blocked:
            ids = [*ids, *Row.objects.filter(state=State.BLOCKED).values_list("pk", flat=True)]
        if blocked and not ids:
            self.say("No row is blocked.")

        def retry(row_id: str) -> Row:
            is_approved = current_row(row_id).state == State.APPROVED
            if row_id in rechecked or (is_approved and recheck_stale(None, row_id)):
                return current_row(row_id)
            return retry_row(None, row_id, as_group=blocked and row_id not in named)

        change_each(ids, retry, self.say)
