import errno
import os
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from curation.management.base import PatchBenchCommand
from curation.queue.disk_space import MB, is_disk_full
from grading.core.config import Config
from grading.core.errors import RowError
from grading.core.log import Log
from grading.evaluation.checkout import check_out
from grading.patches import PatchError
from grading.release.folder import ReleaseError, open_for_row
from grading.workspace.disk.free_space import room_in


class Command(PatchBenchCommand):
    help = "Write an exported row's buggy tree and tests, without history, for an agent to work in."
    example = "patchbench checkout releases/v1 patchbench-python-real-0001 work/0001"
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR", help="an exported release")
        parser.add_argument("given", metavar="ID", help="our id or upstream's")
        parser.add_argument("dest", type=Path, metavar="DEST", help="a new or empty folder")

    def handle(self, *, folder: Path, given: str, dest: Path, **_: Any) -> None:
        try:
            release, row_id = open_for_row(folder, given)
            row = release.row(row_id)
            lack = check_out(row, dest, Config.from_environment(), Log())
        except (ReleaseError, RowError, PatchError, OSError) as error:
            raise CommandError(_cause(error, dest)) from error
        self.say(f"Checked out {row.id} into {dest}.")
        if lack:
            self.say(f"The checkout is not whole. {lack}")
        self.say("Afterwards, `git add -A && git diff --cached --binary` there gives the patch.")
        self.say(f'`grade` reads it as a JSON line: {{"instance_id": "{row.id}", "model_patch": "..."}}')
        self.say("\n  ".join(["Its tests run with:", *row.test_cmds]))


def _cause(error: Exception, dest: Path) -> str:
    said = " ".join(str(error).split())
    # git does not always say why it could not write.
    git_had_no_room = said.startswith("git ") and room_in(dest.absolute()).free < MB
    if is_disk_full(error) or os.strerror(errno.ENOSPC) in said or git_had_no_room:
        return f"The disk is full, so nothing was checked out into {dest}. Make room, and run this again."
    return said
