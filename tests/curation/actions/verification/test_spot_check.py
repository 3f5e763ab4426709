from dataclasses import replace

import pytest

from curation.actions.policy import change_policy
from curation.actions.verification.spot_check import route_row
from curation.models import Route, State
from curation.sources.candidate import TextKind
from grading.core.task import Language
from tests.support.builders import LEAKY_ISSUE, VERIFICATION, make_row


def routed(verification=VERIFICATION, **fields):
    row = make_row(route="", **fields)
    route_row(row, row.current_revision(), verification)
    return row


def test_the_first_clean_rows_of_each_language_are_read(admin):
    change_policy(admin, first_clean=2, sample_percent=0)

    assert [routed().state for _ in range(3)] == [State.REVIEW, State.REVIEW, State.APPROVED]
    assert routed(language=Language.GO).state == State.REVIEW


def test_a_row_approved_by_rule_says_so(admin):
    change_policy(admin, first_clean=0, sample_percent=0)
    row = routed()

    assert row.approved_by_rule
    assert "Approved by the spot-check rule" in row.events.last().text


def test_at_100_percent_people_see_every_row(admin):
    change_policy(admin, first_clean=0, sample_percent=100)

    assert {routed().route for _ in range(10)} == {Route.SAMPLE}


def test_the_sample_is_near_its_share_and_a_rows_lot_is_fixed(admin):
    change_policy(admin, first_clean=0, sample_percent=20)
    row = make_row()
    revision = row.current_revision()

    def lots():
        for number in range(200):
            row.fingerprint = f"{number:064}"
            route_row(row, revision, VERIFICATION)
            yield row.route

    first = list(lots())
    assert 25 <= first.count(Route.SAMPLE) <= 55
    assert list(lots()) == first


@pytest.mark.parametrize(
    ("fields", "route"),
    [
        ({"issue_text": LEAKY_ISSUE}, Route.LEAK),
        ({"issue_text": "Fixed by commit 1234abc."}, Route.SUSPECT),
        ({"issue_text": "", "text_kind": TextKind.MISSING}, Route.TEXT),
        ({"text_kind": TextKind.GENERATED}, Route.TEXT),
        ({"text_kind": TextKind.COMMIT_MESSAGE}, Route.TEXT),
        ({"verification": replace(VERIFICATION, unconfirmed=True)}, Route.UNCONFIRMED),
    ],
)
def test_a_doubtful_row_always_goes_to_a_person(admin, fields, route):
    change_policy(admin, first_clean=0, sample_percent=0)
    row = routed(**fields)

    assert (row.state, row.route) == (State.REVIEW, route)
