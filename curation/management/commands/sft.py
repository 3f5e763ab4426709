from argparse import ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from curation.actions.finetune_rows import stored_examples
from curation.actions.trained_rows import record_chats
from curation.finetune.dataset import write_chats
from curation.finetune.examples import read_examples
from curation.finetune.options import Options, read_system_prompt
from curation.management.base import PatchBenchCommand, count_of
from curation.overlap import read_evaluation_set
from curation.preview import Opener
from grading.core.data_files import UnreadableFile
from grading.core.task import Language


class Command(PatchBenchCommand):
    help = "Write fine-tuning chats from the stored rows that are in no release, or from a rows file."
    example = "patchbench sft chats --from train.parquet --against verified.parquet"
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
        parser.add_argument(
            "--from", dest="file", type=Path, metavar="FILE", help="take these rows, and use no database"
        )
        parser.add_argument(
            "--against", type=Path, metavar="FILE", help="leave out what overlaps this rows file or release"
        )
        parser.add_argument("--system-prompt", type=Path, metavar="FILE", help="replaces the default one")
        parser.add_argument(
            "--language",
            type=_languages,
            action="extend",
            metavar="NAME[,NAME]",
            help=f"{', '.join(Language)} or all (default: python)",
        )
        parser.add_argument(
            "--record",
            action="store_true",
            help="write nothing; note which rows went into the chats that DIR holds, for releases to count",
        )

    def execute(self, *args: Any, **options: Any) -> str | None:
        self.needs_database = not options["file"]
        return super().execute(*args, **options)

    def handle(self, *, folder: Path, file: Path | None, **given: Any) -> None:
        if given["record"]:
            if file or given["language"] or given["system_prompt"] or given["against"]:
                raise CommandError("--record makes no chats, so it takes no other flag.", returncode=2)
            self.say(f"Recorded {count_of(record_chats(folder), 'row')} as used in fine-tuning chats.")
            return
        options = self._options(given["language"], given["system_prompt"], given["against"])
        rows = read_examples(file) if file else stored_examples()
        with _reading(file):
            statistics = write_chats(rows, folder, options, Opener(settings.HARNESS, self.say), self.say)
        if not file:
            record_chats(folder)
        elif statistics["chats"]:
            self.say("For releases to know of these chats, run `patchbench sft DIR --record` on the folder.")
        self._summarise(folder, statistics)

    def _options(
        self, languages: list[Language] | None, prompt: Path | None, against: Path | None
    ) -> Options:
        options = Options(frozenset(languages)) if languages else Options()
        if prompt:
            with _reading(prompt):
                options = replace(options, system_prompt=read_system_prompt(prompt))
        if against:
            with _reading(against):
                evaluation = read_evaluation_set(against)
            if idle := [check for check, rows in evaluation.compared.items() if not rows]:
                self.say(f"{against}: Its rows have no {' or '.join(idle)} to compare.")
            options = replace(options, evaluation=evaluation)
        return options

    def _summarise(self, folder: Path, statistics: dict[str, Any]) -> None:
        if skipped := [f"{rows:,} {reason}" for reason, rows in statistics["skipped"].items() if rows]:
            self.say(f"Skipped: {', '.join(skipped)}.")
        sizes = {name: split["chats"] for name, split in statistics["splits"].items()}
        if not statistics["chats"]:
            self.say("No row qualified, so all three splits are empty.")
        elif not all(sizes.values()):
            self.say("A repository stays in one split, so it takes three repositories to fill them all.")
        self.say(
            f"{folder}: {count_of(statistics['chats'], 'chat')} from {count_of(statistics['rows'], 'row')}: "
            f"{', '.join(f'{size:,} {name}' for name, size in sizes.items())}."
        )


@contextmanager
def _reading(path: Path | None) -> Iterator[None]:
    try:
        yield
    except UnreadableFile as error:
        raise CommandError(f"{path}: {error}") from error


def _languages(text: str) -> list[Language]:
    names = [name.strip() for name in text.lower().split(",")]
    try:
        return list(Language) if names == ["all"] else [Language(name) for name in names]
    except ValueError:
        raise ArgumentTypeError(f"give {', '.join(Language)} or all, not {text!r}") from None
