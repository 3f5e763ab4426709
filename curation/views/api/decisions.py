"""Reviews and rulings."""

from django.db import transaction
from django.http import HttpRequest
from ninja import Router, Status
from pydantic import ConfigDict, Field, StrictBool, StrictInt

from curation.actions.review.decision_list import ListedDecision, as_listed
from curation.actions.review.decisions import review_row, rule_on_row
from curation.actions.review.unsent_notes import NOTE_LIMIT, Ratings, check_shown, draft_of
from curation.models import Cause, Choice, Decision
from curation.models.reviews import RATINGS
from curation.views.access import actor, find_row, is_admin
from curation.views.api.bearers import ANYONE
from curation.views.api.failures import BadFields, Failure
from curation.views.api.inputs import Body
from curation.views.api.outputs import replies

router = Router(auth=ANYONE, tags=["Rows"])


class NewDecision(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"choice": "accept", "revision": 1}]})

    choice: Choice
    revision: StrictInt = Field(ge=1)
    """The revision that you decide on. If the row has been edited since, nothing is decided."""
    ruling: StrictBool = False
    """An admin's final decision, which overrides all before it. Without it, you review a row you read."""
    cause: Cause | None = None
    """Why you reject it."""
    note: str = Field("", max_length=NOTE_LIMIT)
    """Needed to accept a row that leaks, and to reject one for no cause or for `other`."""
    clarity: StrictInt | None = Field(None, ge=RATINGS[0], le=RATINGS[-1])
    """How clear the issue is. 3 is best."""
    fairness: StrictInt | None = Field(None, ge=RATINGS[0], le=RATINGS[-1])
    """How fair the tests are. 3 is best."""


@router.post("/rows/{slug:id}/decisions", response=replies(ListedDecision, 201))
def decide(request: HttpRequest, id: str, given: NewDecision) -> object:
    """Accepts or rejects a row. Sending the same decision again changes nothing."""
    if given.ruling and not is_admin(request):
        raise Failure(403, "Only admins can rule on a row. Leave `ruling` out to review it.")
    if given.cause and given.choice != Choice.REJECT:
        raise BadFields({"cause": "Only a rejection has a cause."})
    user, row, ratings = actor(request), find_row(request, id), Ratings(given.clarity, given.fairness)
    with transaction.atomic():
        check_shown(draft_of(user, row.pk), given.note, ratings)
        decision = (rule_on_row if given.ruling else review_row)(
            user,
            row.pk,
            given.choice,
            revision_seen=given.revision,
            reason=given.note,
            cause=given.cause or "",
            ratings=ratings,
        )
        return Status(201, as_listed(Decision.objects.filter(pk=decision.pk))[0])
