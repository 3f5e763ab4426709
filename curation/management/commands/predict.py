import signal
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from curation.management.agent_options import add_agent_arguments, agent_limits_in
from curation.management.base import PatchBenchCommand, argument, count_of, whole_number
from curation.management.progress import Progress
from curation.management.prompt_options import add_prompt_arguments, chosen_ids, prompt_options_in
from curation.predicting.agent.running import run_agent
from curation.predicting.asking import Question, Result, answer_all, ask_all, questions_for
from curation.predicting.endpoint import RETRIES, TIMEOUT, Endpoint
from curation.predicting.output import Output, open_output, run_fields
from curation.predicting.parameters import read_model_name, read_parameter
from curation.predicting.prompter import Prompter
from curation.predicting.replies import Reply, ServerUnusable
from curation.predicting.settings import Settings
from curation.workers.children import on_signals
from grading.core.config import Config
from grading.release.folder import ReleaseError, open_public_release, open_release

AGAIN = "Run the same command again to resume."
_CUT_SHORT = {
    "length": "out of tokens",
    "step_limit": "out of steps",
    "time_limit": "out of time",
    "context_limit": "out of context",
    "format_errors": "ended by format errors",
}


class Command(PatchBenchCommand):
    help = "Ask the model at PATCHBENCH_MODEL_URL to fix each exported row. Run it again to resume."
    example = "patchbench predict releases/v1 --model my-model --output predictions.jsonl"
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add(
            "--model",
            type=argument(read_model_name),
            required=True,
            metavar="NAME",
            help="as the server knows it",
        )
        add("--output", type=Path, required=True, metavar="FILE", help="the predictions, for `grade`")
        add("--samples", type=whole_number(1, 1000), default=1, metavar="N", help="answers for each row")
        add_prompt_arguments(parser)
        add_agent_arguments(parser)
        add(
            "--set",
            type=argument(read_parameter),
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="a field of the request, such as temperature=0 or max_tokens=4096; may be repeated",
        )
        for flag, low, high, default, meaning in (
            ("--workers", 1, 256, 4, "requests or agents at once"),
            ("--timeout", 1, 86_400, TIMEOUT, "seconds to wait for a silent server"),
            ("--retries", 0, 100, RETRIES, "further tries of a request that may yet succeed"),
        ):
            told = f"{meaning} (default {default})"
            add(flag, type=whole_number(low, high), default=default, metavar="N", help=told)

    def handle(self, *, folder: Path, output: Path, **options: Any) -> None:
        # It is slow to import, and the list of commands imports every one of them.
        from curation.predicting.client import ModelClient

        endpoint = Endpoint.from_environment()
        shown, limits = prompt_options_in(options), agent_limits_in(options)
        settings = Settings(options["model"], shown, options["samples"], dict(options["set"]), limits)
        config, workers = Config.from_environment(), options["workers"]
        try:
            release = open_public_release(folder)
            whole = open_release(folder) if settings.agent else None
            wanted = questions_for(chosen_ids(release, options["only"]), settings.samples)
            with (
                on_signals(signal.default_int_handler, (signal.SIGINT, signal.SIGTERM)),
                open_output(output, run_fields(release.tasks_sha256, settings)) as saved,
                ModelClient(endpoint, timeout=options["timeout"], retries=options["retries"]) as client,
                Progress(self, forks=False) as progress,
            ):
                due = [question for question in wanted if question not in saved.answered]
                kept = f"; {len(wanted) - len(due):,} kept from an earlier run" if due != wanted else ""
                self.say(f"Asking {settings.model} for {count_of(len(due), 'answer')}{kept}.")
                if whole:

                    def agent(row_id: str) -> Reply:
                        told = partial(_tell_step, progress, row_id)
                        return run_agent(whole, row_id, client, settings, config, on_step=told)

                    results = answer_all(due, agent, workers)
                else:
                    results = ask_all(
                        due, Prompter(release, shown, config).messages, client, settings, workers
                    )
                progress.expect(len(due))
                stop = _store(results, progress, saved, settings)
        except KeyboardInterrupt:
            raise CommandError(f"Stopped. {AGAIN}", returncode=130) from None
        except ReleaseError as error:
            raise CommandError(error) from error
        except OSError as error:
            raise CommandError(f"Cannot write {error.filename or output}: {error.strerror}.") from error
        self.say(f"{output} holds {count_of(len(saved.answered), 'answer')}.")
        if missing := len(set(due) - saved.answered):
            raise CommandError(" ".join(filter(None, [stop, f"{missing:,} still to get.", AGAIN])))


def _tell_step(progress: Progress, row_id: str, number: int) -> None:
    if number == 1 or number % 10 == 0:
        progress.report(f"{row_id} is at step {number}.")


def _store(
    results: Iterable[tuple[Question, Result]], progress: Progress, saved: Output, settings: Settings
) -> str:
    """Gives the reason for which the asking stopped early, if it did."""
    stop = ""
    for question, result in results:
        if isinstance(result, Reply):
            saved.add(question, result)
        elif isinstance(result, ServerUnusable):
            stop = str(result)
        sample = f" sample {question.sample}" if settings.samples > 1 else ""
        outcome, detail = _described(result)
        progress.report(f"{question.row_id}{sample} {outcome}{detail}", outcome)
    if progress.tally:
        progress.report(f"This run: {progress.tally}.")
    return stop


def _described(result: Result) -> tuple[str, str]:
    if not isinstance(result, Reply):
        return "failed", f": {result}"
    usage = result.usage
    tokens = f" ({usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out)" if usage else ""
    return _CUT_SHORT.get(result.finish_reason or "", "answered"), tokens
