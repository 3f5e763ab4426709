from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from curation.actions.revisions.creation import StaleEdit
from curation.actions.revisions.issue import edit_issue, reads_as
from curation.errors import Refused
from curation.management.base import PatchBenchCommand, count_of
from curation.management.row_ids import named_row
from curation.models import Row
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
        if _asks_nothing_new(row, edit):
            self.stdout.write(f"{row}: {row.leak or 'not screened'}; unchanged.")
            return "unchanged"
        # If the last line won, each run would swap the two texts again.
        if first != edit.line:
            raise Refused(f"Line {first} has another text for {row}. Keep one of them.")
        try:
            revision = edit_issue(None, row.pk, edit.issue_text, revision_seen=edit.revision, in_bulk=True)
        except StaleEdit:
            raise Refused(
                f"The line is for revision {edit.revision}, but {row} is at revision {row.revision_number}. "
                "Start from its present text, or leave `revision` out to replace that."
            ) from None
        before, row = row.state, revision.row
        moved = f" It went from {before} to {row.state}." if before != row.state else ""
        self.stdout.write(f"{row}: {row.leak}; saved as revision {revision.number}.{moved}")
        return "edited"


def _asks_nothing_new(row: Row, edit: Edit) -> bool:
    """Later work on the row is no conflict for a line that was left as it came, or was saved before."""
    numbers = [row.revision_number, *(() if edit.revision is None else (edit.revision, edit.revision + 1))]
    texts = row.revisions.filter(number__in=numbers).values_list("issue_text", flat=True)
    return any(reads_as(text, edit.issue_text) for text in texts)
