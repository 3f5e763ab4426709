"""What `serve`, `process` and `worker` share."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from django.core.management.base import CommandParser

from curation.actions.jobs.recovery import hand_back
from curation.management.base import whole_number
from curation.models import QueueName
from curation.models.jobs import SIDE_QUEUES
from curation.workers.children import Child
from curation.workers.orphans import present
from curation.workers.registration import Registration
from curation.workers.supervisor import Supervisor


def add_workers_option(parser: CommandParser, *, fewest: int, work: str = "verify") -> None:
    parser.add_argument(
        "--workers",
        type=whole_number(fewest, 256),
        default=min(os.cpu_count() or 1, 8),
        metavar="N",
        help=f"how many rows to {work} at once (default: one for each core, at most 8)",
    )


def every_queue(workers: int) -> list[QueueName]:
    return list(Counter({**SIDE_QUEUES, QueueName.VERIFY: workers}).elements())


@contextmanager
def group_at_work(
    queues: Sequence[QueueName], registration: Registration, others: Sequence[Child] = ()
) -> Iterator[Supervisor]:
    # Loaded before any fork, so that no job pays for the imports.
    import_module("curation.jobs")
    supervisor = Supervisor(queues, registration, others)
    with present(supervisor.group):
        try:
            with supervisor.running():
                yield supervisor
        finally:
            hand_back(supervisor.group)
