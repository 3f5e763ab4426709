import pytest

from curation.models import Measurement, Row, State
from tests.support.builders import make_row


def test_every_blocked_row_is_queued_again(command):
    for state in (State.BLOCKED, State.DROPPED, State.BLOCKED):
        make_row(state)

    assert command("retry", "--blocked").error is None
    assert [row.state for row in Row.objects.all()] == [State.PENDING, State.DROPPED, State.PENDING]


def test_a_row_can_be_named_by_its_upstream_id(command):
    assert command("retry", make_row(State.DROPPED).upstream_id).error is None
    assert Row.objects.get().state == State.PENDING


@pytest.mark.parametrize(("flags", "other"), [((), State.APPROVED), (("--stale",), State.PENDING)])
def test_a_stale_row_can_be_named(command, flags, other):
    named, _ = make_row(State.APPROVED), make_row(State.APPROVED)
    Measurement.objects.update(contract_version=0)

    assert command("retry", *flags, named.pk).error is None
    assert [row.state for row in Row.objects.all()] == [State.PENDING, other]


def test_an_upstream_id_of_two_rows_is_refused(command):
    one, two = (make_row(State.BLOCKED, upstream_id="twin") for _ in range(2))

    assert f"{one} and {two}" in command("retry", "twin").error


def test_no_rows_is_a_mistake(command):
    assert "--blocked" in command("retry").error
