import json
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from curation.management.base import PatchBenchCommand, count_of
from curation.management.prompt_options import add_prompt_arguments, chosen_ids, prompt_options_in
from curation.predicting import prompt
from curation.predicting.prompter import NoPrompt, Prompter
from grading.core.config import Config
from grading.release.folder import ReleaseError, open_public_release


class Command(PatchBenchCommand):
    help = "Print each exported row's prompt, as JSON Lines of {id, messages}."
    example = "patchbench prompts releases/v1 > prompts.jsonl"
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        add_prompt_arguments(parser)

    def handle(self, *, folder: Path, **options: Any) -> None:
        try:
            release = open_public_release(folder)
            prompter = Prompter(release, prompt_options_in(options), Config.from_environment())
            printed = [self._print(prompter, row_id) for row_id in chosen_ids(release, options["only"])]
        except ReleaseError as error:
            raise CommandError(error) from error
        self.say(f"Printed {count_of(sum(printed), 'prompt')} of version {prompt.VERSION}.")
        if not all(printed):
            raise CommandError(f"{count_of(printed.count(False), 'row')} got no prompt.")

    def _print(self, prompter: Prompter, row_id: str) -> bool:
        try:
            self.stdout.write(json.dumps({"id": row_id, "messages": prompter.messages(row_id)}))
        except NoPrompt as error:
            self.say(f"{row_id}: {error}")
            return False
        return True
