import json
from typing import Any

from django.core.management.base import CommandParser
from django.db.models import F

from curation.actions.row_states import VERIFIED
from curation.management.base import PatchBenchCommand, printable
from curation.management.list_filters import add_list_filters, filtered_rows
from curation.models import Row
from grading.core.results import Verification

HEADINGS = ("ID", "UPSTREAM ID", "STATE", "LEAK", "F2P", "P2P", "REASON")


class Command(PatchBenchCommand):
    help = "List the rows with their states."
    example = """patchbench rows --json | jq -r 'select(.state == "blocked") | .reason'"""

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--json", action="store_true", help="a JSON line for each row, with its test lists"
        )
        add_list_filters(parser)

    def handle(self, **options: Any) -> None:
        rows = filtered_rows(options)
        if options["json"]:
            rows = rows.select_related("measurement").defer(*_BULK)
            for row in rows.annotate(percent=F("strength__percent")).iterator(chunk_size=100):
                self.stdout.write(json.dumps(_line(row) | {"strength": row.percent}))
        elif lines := [_cells(row) for row in rows.iterator()]:
            self._print_table([HEADINGS, *lines])
        elif Row.objects.exists():
            self.say("No row matches the filters.")
        else:
            self.say("There are no rows yet. Add some with `patchbench import FILE`.")

    def _print_table(self, lines: list[tuple[str, ...]]) -> None:
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        for line in lines:
            self.stdout.write("  ".join(map(str.ljust, line, widths)).rstrip())


_BULK = ("measurement__context", "measurement__originals")


def _reason(row: Row) -> str:
    return f"{row.reason}: {row.sentence}" if row.reason else row.sentence


def _line(row: Row) -> dict[str, object]:
    verified = row.state in VERIFIED
    verification = row.measurement.verification if verified else Verification()
    return {
        "id": row.id,
        "upstream_id": row.upstream_id,
        "language": row.language,
        "source": row.source,
        "state": row.state,
        "reason": _reason(row),
        "leak": row.leak or None,
        "fail_to_pass": verification.fail_to_pass,
        "pass_to_pass": verification.all_pass_to_pass,
    }


def _cells(row: Row) -> tuple[str, ...]:
    counts = (str(row.fail_to_pass_count or "-"), str(row.pass_to_pass_count or "-"))
    cells = (row.id, row.upstream_id, row.state, row.leak or "-", *counts, _reason(row))
    return tuple(" ".join(printable(cell).split()) for cell in cells)
