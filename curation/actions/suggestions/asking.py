"""One question: answered from the cache, or paid for out of the budget, and logged either way."""

import time
from dataclasses import replace
from typing import Any, TypeVar

from django.db.models import Subquery

from curation.actions.grading_runs.asking import MOST_TOKENS
from curation.actions.suggestions.budget import Budget, awaited_requests
from curation.models import Job, ModelRequest, Suggestion
from curation.predicting.replies import Declined, Reply, RequestFailed, ServerUnusable, TooLong
from curation.queue.claims import Superseded, holding
from curation.sources.checks import storable
from curation.suggesting.questions import CHARACTERS_PER_TOKEN, BadReply, Question, estimate_tokens
from curation.suggesting.sending import send
from grading.core.config import BadSetting

T = TypeVar("T")

WAIT_SECONDS = 0.5


def ask(job: Job, suggestion: Suggestion, question: Question[T]) -> T:
    """Raises OverBudget, RequestFailed or BadReply."""
    while (request := _open_request(job, suggestion, question)) is None:
        time.sleep(WAIT_SECONDS)
    if request.reply:
        return question.read(request.reply)
    # Written without holding the job: what a cancelled job was charged is spent all the same.
    stored = ModelRequest.objects.filter(pk=request.pk)
    try:
        reply = _send(job, suggestion.model_name, question)
    except (ServerUnusable, TooLong, Declined, BadSetting, Superseded) as refusal:
        stored.update(awaited_by=None, tokens=0, failure=storable(str(refusal)) or "It was cancelled.")
        raise
    except RequestFailed as failure:
        # The model may have done the work, though no reply came.
        likely = question.prompt_tokens + question.reply_tokens
        stored.update(awaited_by=None, tokens=likely, estimated=True, failure=storable(str(failure)))
        raise
    kept = replace(reply, text=reply.text[: question.reply_tokens * CHARACTERS_PER_TOKEN])
    ending = {"awaited_by": None, "reply": kept, **_cost(question, reply)}
    try:
        answer = question.read(reply)
    except BadReply as fault:
        stored.update(**ending, failure=storable(str(fault)))
        raise
    stored.update(**ending)
    return answer


def refuse_reply(suggestion: Suggestion, fault: BadReply) -> None:
    """Takes its latest reply out of the cache, or trying again could only fail in the same way."""
    latest = suggestion.requests.order_by("-pk").values("digest")[:1]
    same = ModelRequest.objects.filter(digest=Subquery(latest), reply__isnull=False, failure="")
    same.update(failure=storable(str(fault)))


def _open_request(job: Job, suggestion: Suggestion, question: Question[Any]) -> ModelRequest | None:
    """None while other requests must end first: the same one, or those that hold the budget's last tokens."""
    digest = question.digest(suggestion.model_name)
    request = ModelRequest(suggestion=suggestion, digest=digest, messages=question.messages)
    with holding(job):
        if awaited_requests().filter(digest=digest).exists():
            return None
        if earlier := ModelRequest.objects.filter(digest=digest, reply__isnull=False, failure="").last():
            request.reply, request.cached = earlier.reply, True
        elif Budget.current().has_room_for(question.most_tokens):
            request.tokens, request.awaited_by = question.most_tokens, job.pk
        else:
            return None
        request.save()
    return request


def _send(job: Job, model: str, question: Question[Any]) -> Reply:
    # It is slow to import, and only this queue's workers need it.
    from curation.actions.grading_runs.job_client import JobClient

    with JobClient(job) as client:
        return send(client, model, question)


def _cost(question: Question[Any], reply: Reply) -> dict[str, Any]:
    counts = (reply.usage.prompt_tokens, reply.usage.completion_tokens) if reply.usage else (0,)
    # Some servers report zeros when they have not counted.
    if any(counts) and all(0 <= count <= MOST_TOKENS for count in counts):
        return {"tokens": sum(counts)}
    return {"tokens": question.prompt_tokens + estimate_tokens(reply.text), "estimated": True}
