"""Running a model on a release. Each answer is a job, so one that was stored is never asked for again."""

from dataclasses import asdict, replace
from typing import Any, cast

import msgspec
from django.contrib.auth.models import User

from curation.actions.grading_runs.job import cancel_predictions, config_of, fail_predictions
from curation.actions.grading_runs.prompts import frozen_prompt, options_of
from curation.actions.grading_runs.storing import store_run
from curation.actions.releases.stored_files import scratch, write_files
from curation.errors import Refused
from curation.models import FrozenRow, GradingRun, Job, JobKind, Prediction, Release
from curation.models.grading_runs import Exchange, Prompting
from curation.predicting.agent.running import run_agent
from curation.predicting.asking import Question, questions_for
from curation.predicting.endpoint import Endpoint
from curation.predicting.output import prediction_line, run_fields
from curation.predicting.prompter import NoPrompt
from curation.predicting.replies import Reply, RequestFailed, ServerUnusable
from curation.predicting.settings import AgentLimits, Settings
from curation.queue.claims import finishing, holding
from curation.queue.controls import enqueue
from curation.queue.stored_log import StoredLog
from curation.sources.checks import storable
from grading.core.config import BadSetting
from grading.release.folder import MANIFEST, ROW_FILES, TASKS, open_release

# A server may report any number, and a column holds only so much.
MOST_TOKENS = 10**12


def why_no_server() -> str:
    try:
        Endpoint.from_environment()
    except BadSetting as error:
        return str(error)
    return ""


def queue_asking(actor: User, run: GradingRun, settings: Settings) -> None:
    """`run` is unsaved, and holds the release and the training cut-off."""
    if why := why_no_server():
        raise Refused(why)
    line = _run_fields(run.release, settings)
    run.model_name, run.agent, run.asked_here = settings.model, line.get("agent", ""), True
    run.prompting = Prompting(line["prompt_version"], line["settings"])
    run.sample_numbers = list(range(1, settings.samples + 1))
    run.attempts, run.visible_tests = 1, not settings.prompt.hide_tests
    # An agent's commands run offline. What a server does with a plain prompt is not known.
    run.network = False if settings.agent else None
    predictions = [
        Prediction(run=run, row_id=row_id, given_id=row_id, sample=sample, unanswered=True)
        for row_id, sample in questions_for(
            run.release.rows.values_list("row_id", flat=True), settings.samples
        )
    ]
    store_run(actor, run, predictions, JobKind.ASK, "Started")


def ask_model(job: Job, prediction: Prediction) -> None:
    try:
        reply, exchange = _ask(job, prediction)
    except (ServerUnusable, BadSetting, Refused) as failure:
        _stop_asking(job, prediction.run, str(failure))
    except (RequestFailed, NoPrompt) as failure:
        with finishing(job, sentence=str(failure)):
            fail_predictions([prediction.pk], str(failure))
    else:
        usage = asdict(reply.usage) if reply.usage else {}
        with finishing(job):
            Prediction.objects.filter(pk=prediction.pk).update(
                answer=reply.text,
                unanswered=False,
                exchange=exchange,
                **(usage if all(0 <= count <= MOST_TOKENS for count in usage.values()) else {}),
            )
            enqueue(JobKind.GRADE, [prediction.pk])


def _ask(job: Job, prediction: Prediction) -> tuple[Reply, Exchange]:
    # It is slow to import, and only this queue's workers need it.
    from curation.actions.grading_runs.job_client import JobClient

    run, config = prediction.run, config_of(prediction)
    settings, shared = _as_begun(run)
    messages: list[Any] = []
    with JobClient(job) as client:
        if settings.agent:
            with scratch() as folder:
                write_files(run.release, folder, (MANIFEST, *ROW_FILES))
                release = open_release(folder)
                reply: Reply = run_agent(release, prediction.row_id, client, settings, config, StoredLog(job))
        else:
            row = FrozenRow.objects.get(release=run.release, row_id=prediction.row_id).released
            messages = frozen_prompt(row, settings.prompt, config)
            reply = client.ask(settings.model, messages, settings.parameters)
    line = prediction_line(shared, Question(prediction.row_id, prediction.sample), reply)
    del line["model_patch"]
    return reply, Exchange(messages, line.pop("trajectory", []), line)


def _as_begun(run: GradingRun) -> tuple[Settings, dict[str, Any]]:
    """Its settings, and what all its lines share. A run must not mix the answers to two prompts."""
    began = cast(Prompting, run.prompting)
    settings = Settings(
        run.model_name, samples=len(run.sample_numbers), parameters=began.settings["parameters"]
    )
    if run.agent:
        settings = replace(settings, agent=msgspec.convert(began.settings, AgentLimits))
    else:
        settings = replace(settings, prompt=options_of(began))
    shared = _run_fields(run.release, settings)
    if (shared["prompt_version"], shared.get("agent", "")) != (began.prompt_version, run.agent):
        raise Refused(
            "An upgrade has changed the prompt or the agent since this run began. Start another run."
        )
    return settings, shared


def _run_fields(release: Release, settings: Settings) -> dict[str, Any]:
    return run_fields(release.contents.files[TASKS].sha256, settings)


def _stop_asking(job: Job, run: GradingRun, cause: str) -> None:
    """Other requests that are under way go on, since they may be paid for."""
    with holding(job):
        jobs = Job.objects.filter(kind=JobKind.ASK, prediction__run=run)
        cancel_predictions(jobs.filter(status=Job.Status.QUEUED) | jobs.filter(pk=job.pk), cause)
        GradingRun.objects.filter(pk=run.pk).update(why_stopped=storable(cause))
