"""One RQ worker. It is forked when a wake-up waits for it, and leaves when none is left."""

import logging
import sys
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any

from redis import RedisError
from rq import Queue, Worker
from rq.exceptions import InvalidJobOperation, NoSuchJobError

from curation.models import QueueName
from curation.queue.redis_faults import going_on_without_redis, report
from curation.workers.children import die_with_parent
from grading.languages.registry import PROFILES

# Redis was emptied, and no longer knows the job.
FORGOTTEN = (InvalidJobOperation, NoSuchJobError)


class SupervisedWorker(Worker):
    def main_work_horse(self, *arguments: Any, **options: Any) -> None:
        die_with_parent()
        super().main_work_horse(*arguments, **options)

    def maintain_heartbeats(self, *arguments: Any, **options: Any) -> None:
        """A running job needs no Redis, and must not end for lack of it."""
        with going_on_without_redis(), suppress(*FORGOTTEN):
            super().maintain_heartbeats(*arguments, **options)

    def wait_for_horse(self) -> Any:
        """A worker that fails makes its supervisor look for lost jobs at once."""
        pid, status, usage = super().wait_for_horse()
        if status:
            sys.exit(1)
        return pid, status, usage

    def subscribe(self) -> None:
        """We send workers no commands, so no thread need listen for them."""


def answer(queue: Queue) -> None:
    _preload(queue)
    for name in ("rq.worker", "rq.job"):
        logging.getLogger(name).addFilter(_is_news)
    with going_on_without_redis(), suppress(*FORGOTTEN):
        worker = SupervisedWorker([queue], connection=queue.connection, serializer="json")
        worker.max_connection_wait_time = 1
        worker.work(burst=True, logging_level="WARNING")


def _preload(queue: Queue) -> None:
    """Each job is a fork, and would import these anew. The supervisor goes without, to stay small."""
    harness = ["git", *(part for each in PROFILES.values() for part in (each.syntax, each.ecosystem))]
    for name in ["curation.predicting.client"] if queue.name == QueueName.MODEL else harness:
        with suppress(ImportError):
            resolve_name(name)


def _is_news(_: logging.LogRecord) -> bool:
    """RQ logs the errors that it catches. Those of Redis go to the supervisor, which says each once."""
    if isinstance(error := sys.exc_info()[1], RedisError):
        report(error)
    return not isinstance(error, (RedisError, *FORGOTTEN))
