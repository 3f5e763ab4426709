"""The model's client, for a job of the model queue."""

from typing import Any

from curation.models import Job
from curation.predicting.client import ModelClient
from curation.predicting.endpoint import RETRIES, TIMEOUT, Endpoint
from curation.predicting.replies import Reply
from curation.queue.claims import holding


class JobClient(ModelClient):
    """It asks nothing once its job is cancelled, so that an agent does not go on at the user's cost."""

    def __init__(self, job: Job) -> None:
        super().__init__(Endpoint.from_environment(), timeout=TIMEOUT, retries=RETRIES)
        self._job = job

    def ask(self, *request: Any, **named: Any) -> Reply:
        with holding(self._job):
            pass
        return super().ask(*request, **named)
