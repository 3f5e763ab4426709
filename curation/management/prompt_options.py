"""The arguments that `prompts` and `predict` share."""

from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from curation.management.base import whole_number
from curation.predicting.prompter import BM25, BM25_CHARACTERS, SLICE, PromptOptions
from grading.release.folder import PublicRelease


def add_prompt_arguments(parser: CommandParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="an exported release, or its public part")
    parser.add_argument("--only", nargs="+", default=[], metavar="ID", help="these rows alone")
    parser.add_argument("--hide-tests", action="store_true", help="leave the test files out")
    parser.add_argument(
        "--context",
        choices=(SLICE, BM25),
        default=SLICE,
        help="the release's slice (the default), or whole files found from the issue",
    )
    parser.add_argument(
        "--bm25-characters",
        type=whole_number(1, 10**7),
        metavar="N",
        help=f"the most code that bm25 shows (default {BM25_CHARACTERS})",
    )


def prompt_options_in(options: dict[str, Any]) -> PromptOptions:
    if options["bm25_characters"] and options["context"] != BM25:
        raise CommandError("--bm25-characters needs --context bm25.")
    characters = options["bm25_characters"] or BM25_CHARACTERS
    return PromptOptions(options["hide_tests"], options["context"], characters)


def chosen_ids(release: PublicRelease, only: list[str]) -> list[str]:
    if strangers := [given for given in only if given not in release.places]:
        raise CommandError(f"--only: {strangers[0]} names no row of the release; the ids are in tasks.jsonl.")
    return [row_id for row_id in release.places if not only or row_id in only]
