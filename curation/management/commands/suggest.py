import json
from typing import Any

from django.core.management.base import CommandError, CommandParser

from curation.actions.suggestions.budget import Budget
from curation.actions.suggestions.controls import Chosen, choose_rows, current_helper, request_suggestions
from curation.actions.suggestions.estimates import estimate
from curation.actions.suggestions.registry import USES
from curation.management.base import PatchBenchCommand, count_of
from curation.management.row_ids import named_row
from curation.models import Row, SuggestionKind


class Command(PatchBenchCommand):
    help = "Queue requests to the model in PATCHBENCH_MODEL for its help with rows. It decides nothing."
    example = "patchbench suggest leaks --all && patchbench process"

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        kinds = "; ".join(f"{kind}: {kind.phrase}" for kind in USES)
        add("kind", choices=[kind.value for kind in USES], metavar="KIND", help=kinds)
        add("ids", nargs="*", metavar="ID", help="our id or upstream's")
        add("--all", action="store_true", help="every row that suits")
        add("--dry-run", action="store_true", help="print each row's messages as JSON, and send nothing")

    def handle(self, *, kind: str, ids: list[str], dry_run: bool, **flags: Any) -> None:
        if bool(ids) == flags["all"]:
            raise CommandError("Either name the rows, or give --all.", returncode=2)
        wanted, helper = SuggestionKind(kind), current_helper()
        rows = Row.objects.filter(pk__in=[named_row(name).pk for name in ids]) if ids else Row.objects.all()
        chosen = choose_rows(wanted, rows, in_bulk=not ids)
        self._say_passed_over(chosen, by_name=bool(ids))
        if not chosen.ids:
            self.say("There is nothing to send.")
            return
        cost = estimate(wanted, chosen.ids)
        self.say(
            f"This asks {helper.name} at {helper.url} about {count_of(len(chosen.ids), 'row')}. It sends "
            f"{USES[wanted].sends}. One request for each row comes to about {cost.sent:,} tokens, and at "
            f"most {cost.replied:,} in reply. The budget has {Budget.current().left:,} left."
        )
        if dry_run:
            for row_id in chosen.ids:
                messages = USES[wanted].question(Row.objects.get(pk=row_id)).messages
                self.stdout.write(json.dumps({"id": row_id, "messages": messages}))
            self.say("Nothing was sent.")
        else:
            queued = count_of(len(request_suggestions(None, wanted, chosen.ids).ids), "row")
            self.say(
                f"Queued {queued}, for a running server or `patchbench process`. "
                "It must have been started with the same model settings as this command."
            )

    def _say_passed_over(self, chosen: Chosen, *, by_name: bool) -> None:
        for why, ids in chosen.passed_over.items():
            self.say(f"Passed over {', '.join(ids) if by_name else count_of(len(ids), 'row')}: {why}.")
