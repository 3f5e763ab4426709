"""Asks for many answers side by side. Storing them is the caller's job."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from multiprocessing.pool import ThreadPool
from threading import Event, Lock
from typing import TYPE_CHECKING, NamedTuple

from curation.predicting.prompt import Message
from curation.predicting.prompter import NoPrompt
from curation.predicting.replies import Reply, RequestFailed, ServerUnusable
from curation.predicting.settings import Settings

if TYPE_CHECKING:
    from curation.predicting.client import ModelClient


class Question(NamedTuple):
    row_id: str
    # From 1.
    sample: int


Result = Reply | RequestFailed | NoPrompt


def questions_for(row_ids: Iterable[str], samples: int) -> list[Question]:
    return [Question(row_id, sample) for row_id in row_ids for sample in range(1, samples + 1)]


def ask_all(
    questions: Iterable[Question],
    prompt_of: Callable[[str], list[Message]],
    client: "ModelClient",
    settings: Settings,
    workers: int,
) -> Iterator[tuple[Question, Result]]:
    """Each answer is one request."""
    prompting = Lock()
    # A row's samples follow one another, and share one retrieval.
    recent_prompt = lru_cache(maxsize=workers)(prompt_of)

    def answer(row_id: str) -> Reply:
        with prompting:
            messages = recent_prompt(row_id)
        return client.ask(settings.model, messages, settings.parameters)

    return answer_all(questions, answer, workers)


def answer_all(
    questions: Iterable[Question], answer: Callable[[str], Reply], workers: int
) -> Iterator[tuple[Question, Result]]:
    """Results as they come. After a ServerUnusable, only the answers under way are finished."""
    stopped = Event()

    def ask(question: Question) -> tuple[Question, Result] | None:
        if stopped.is_set():
            return None
        try:
            return question, answer(question.row_id)
        except (RequestFailed, NoPrompt) as failure:
            if isinstance(failure, ServerUnusable):
                stopped.set()
            return question, failure

    # Unlike an executor's threads, these do not hold up the exit while a server stalls.
    with ThreadPool(workers) as pool:
        try:
            yield from filter(None, pool.imap_unordered(ask, questions))
        finally:
            stopped.set()
