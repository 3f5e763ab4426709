import sys
from collections.abc import Sequence
from io import TextIOWrapper
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from curation.actions.verification.recipes import load_recipes, recipes_file, rows_under
from curation.actions.verification.staleness import stale_rows
from curation.management.base import PatchBenchCommand, count_of, printable
from curation.models import Row, State
from curation.recipes.changes import BadRecipe
from curation.recipes.file import MOST_BYTES, RecipeEntry, read_recipes


class Command(PatchBenchCommand):
    help = "Save all recipes as TOML on stdout, or load a file of them."
    example = "patchbench recipes save > recipes.toml; patchbench recipes load recipes.toml"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["save", "load"])
        parser.add_argument("file", nargs="?", metavar="FILE", help="the file to load, or - for stdin")

    def handle(self, *, action: str, file: str | None, **_: Any) -> None:
        if action == "save" and file is None:
            self._save()
        elif action == "load" and file is not None:
            self._load(file)
        else:
            raise CommandError("Give `save > FILE` or `load FILE`.", returncode=2)

    def _save(self) -> None:
        # TOML is UTF-8 whatever the locale.
        if isinstance(sys.stdout, TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        self.stdout.write(recipes_file())

    def _load(self, file: str) -> None:
        try:
            entries = read_recipes(_read(file))
        except OSError as error:
            raise CommandError(printable(f"Cannot read {file}: {error.strerror}.")) from error
        except BadRecipe as error:
            raise CommandError(printable(f"Nothing was loaded from {file}. {error}")) from error
        self.say(load_recipes(None, entries))
        self._say_what_is_left(entries)

    def _say_what_is_left(self, entries: Sequence[RecipeEntry]) -> None:
        blocked, approved = set[str](), set[str]()
        for entry in entries:
            rows = rows_under(entry.repo, entry.language, entry.first_day, entry.last_day)
            blocked.update(rows.filter(state=State.BLOCKED).values_list("pk", flat=True))
            approved.update(rows.filter(state=State.APPROVED).values_list("pk", flat=True))
        stale = approved.intersection(stale_rows(Row.objects.filter(state=State.APPROVED)))
        for kind, ids in (("blocked", blocked), ("stale", stale)):
            if ids:
                self.say(f"They cover {count_of(len(ids), f'{kind} row')}; see `patchbench retry --{kind}`.")


def _read(file: str) -> bytes:
    if file == "-":
        return sys.stdin.buffer.read(MOST_BYTES + 1)
    with Path(file).open("rb") as stream:
        return stream.read(MOST_BYTES + 1)
