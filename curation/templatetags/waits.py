from django import template

from curation.models import Job
from curation.queue.waits import Wait, wait_of

register = template.Library()


@register.inclusion_tag("jobs/wait.html")
def why_waiting(job: Job | None) -> dict[str, Wait | None]:
    """A notice for a job that is queued, and nothing for any other."""
    return {"wait": wait_of(job) if job else None}
