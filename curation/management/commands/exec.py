import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from curation.management.base import PatchBenchCommand, whole_number
from grading.core.config import Config
from grading.core.errors import RowError
from grading.core.log import Log, LogStep
from grading.evaluation.execution.checked_releases import reopen_for_row
from grading.evaluation.execution.workbench import UnfitFolder, Workbench
from grading.patches import PatchError
from grading.release.folder import ReleaseError

# As `timeout` has them, so that neither passes for failing tests.
STOPPED, NOT_RUN = 124, 125


class Command(PatchBenchCommand):
    help = "Run a command on a checkout of an exported row, in the row's environment and offline."
    example = "patchbench exec releases/v1 patchbench-python-real-0001 --dir work -- python -m pytest"
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR", help="an exported release")
        parser.add_argument("given", metavar="ID", help="our id or upstream's")
        parser.add_argument(
            "--dir", type=Path, required=True, metavar="WORK", help="a checkout, or a new or empty folder"
        )
        parser.add_argument(
            "--timeout", type=whole_number(1, 10**6), metavar="SECONDS", help="stop the command after this"
        )
        parser.add_argument("words", nargs="+", metavar="COMMAND", help="after --, with its arguments")

    def handle(self, *, folder: Path, given: str, words: list[str], **options: Any) -> None:
        config, log = Config.from_environment(), _SetupLog(self.say)
        try:
            release, row_id = reopen_for_row(folder, given, config)
            workbench = Workbench(release, row_id, options["dir"], config, log)
            step = workbench.run(words, options["timeout"])
        except (ReleaseError, RowError, PatchError, UnfitFolder, OSError) as error:
            if log.entries and log.entries[-1].exit_code != 0:
                self.say(log.entries[-1].output)
            raise CommandError(error, returncode=NOT_RUN) from error
        self.stdout.write(step.output, ending="")
        if step.exit_code != 0:
            sys.exit(STOPPED if step.exit_code is None else step.exit_code)


class _SetupLog(Log):
    """Names each step as it starts, since a first call can take minutes."""

    def __init__(self, say: Callable[[str], None]) -> None:
        super().__init__()
        self._say = say

    def record(self, entry: LogStep) -> None:
        if not self.entries or self.entries[-1] is not entry:
            self._say(f"patchbench: {entry.title}")
        super().record(entry)
