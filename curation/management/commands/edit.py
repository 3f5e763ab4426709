from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from curation.actions.revisions.issue import edit_issue, reads_as
from curation.errors import Refused
from curation.management.base import PatchBenchCommand, count_of
from curation.management.row_ids import named_row
from curation.sources.candidate import BadRow
from curation.sources.edits import Edit, read_edits
from grading.core.data_files import UnreadableFile


class Command(PatchBenchCommand):
    help = "Give rows new issue texts. Each is screened, and its row goes to review."
    example = "patchbench edit rewritten.jsonl"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="lines with `id` and `issue_text`, or - for stdin")

    def handle(self, *, file: str, **_: Any) -> None:
        self._first_lines: dict[str, int] = {}
        name, path = ("stdin", "/dev/stdin") if file == "-" else (file, file)
        tally: Counter[str] = Counter()
        try:
            for edit in read_edits(Path(path)):
                try:
                    tally[self._apply(edit)] += 1
                except Refused as refusal:
                    self.say(f"{name}: line {edit.line}: {refusal}")
                    tally["refused"] += 1
        except UnreadableFile as error:
            raise CommandError(f"{name}: {error}") from error
        lines = count_of(tally.total(), "line")
        self.say(f"{name}: {lines}: {', '.join(f'{tally[each]:,} {each}' for each in sorted(tally))}.")
        if tally["refused"]:
            raise CommandError(f"Could not use {tally['refused']:,} of {lines}; the causes are above.")

    def _apply(self, edit: Edit | BadRow) -> str:
        if isinstance(edit, BadRow):
            raise Refused(edit.cause)
        row = named_row(edit.name)
        first = self._first_lines.setdefault(row.pk, edit.line)
        if reads_as(row.current_revision().issue_text, edit.issue_text):
            self.stdout.write(f"{row}: {row.leak or 'not screened'}; unchanged.")
            return "unchanged"
        # If the last line won, each run would swap the two texts again.
        if first != edit.line:
            raise Refused(f"Line {first} has another text for {row}. Keep one of them.")
        revision = edit_issue(None, row.pk, edit.issue_text, in_bulk=True)
        before, row = row.state, revision.row
        moved = f" It was {before}, and is {row.state} now." if before != row.state else ""
        self.stdout.write(f"{row}: {row.leak}; saved as revision {revision.number}.{moved}")
        return "edited"
