import json
from typing import Any

from django.core.management.base import CommandParser

from curation.actions.review.decision_list import list_decisions
from curation.management.base import PatchBenchCommand
from curation.management.list_filters import add_list_filters, filtered_rows


class Command(PatchBenchCommand):
    help = "Print every review and ruling as a JSON line, with its ratings, cause and note."
    example = "patchbench reviews --state rejected --language go > reviews.jsonl"

    def add_arguments(self, parser: CommandParser) -> None:
        add_list_filters(parser)

    def handle(self, **options: Any) -> None:
        decision = None
        for decision in list_decisions(filtered_rows(options), None):
            self.stdout.write(json.dumps(vars(decision)))
        if decision is None:
            self.say("No row that was asked for has a review or a ruling.")
