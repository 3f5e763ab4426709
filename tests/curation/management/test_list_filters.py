import json

import pytest
from django.core.management import CommandError, call_command

from curation.actions.review.decisions import review_row
from curation.models import Choice, State
from tests.support.builders import make_row


def test_the_flags_filter_and_sort_as_the_page_does(command):
    go = make_row(State.REVIEW, language="go", title="A café")
    rust = make_row(State.APPROVED, language="rust", title="B", approved_by_rule=True)
    python = make_row(State.BLOCKED, title="C")

    def ids(*flags):
        return [json.loads(line)["id"] for line in command("rows", "--json", *flags).stdout.splitlines()]

    assert ids() == [go.id, rust.id, python.id]
    assert ids("--language", "Go,rust", "--sort=-title") == [rust.id, go.id]
    assert ids("--state", "blocked", "--state", "approved", "--by-rule", "0") == [python.id]
    assert ids("--q", "CAFÉ") == ids("--batch", go.batch_id) == [go.id]
    assert [line.split()[0] for line in command("rows", "--state", "review").stdout.splitlines()] == [
        "ID",
        go.id,
    ]
    assert "No row matches" in command("rows", "--disputed", "1").stderr


@pytest.mark.parametrize("name", ["Ana", "20240117", "9" * 30])
def test_a_reviewer_is_named_by_username_or_by_number(command, django_user_model, name):
    person, row = django_user_model.objects.create(username=name), make_row()
    review_row(person, row.id, Choice.ACCEPT, revision_seen=1)
    make_row()

    for given in (name, person.pk):
        assert json.loads(command("rows", "--json", "--reviewer", given).stdout)["id"] == row.id


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--state", "review,lost"), "--state: give one of pending, .*rejected, not 'lost'"),
        (("--by-rule", "yes"), "--by-rule: give one of 1, 0, not 'yes'"),
        (("--reviewer", "x"), r"--reviewer: give one of admin, not 'x'"),
        (("--batch", "x"), "--batch: Enter a whole number"),
        (("--state", ""), "empty"),
        (("--leak", "clean", "--leak", "leak"), "only once"),
    ],
)
def test_a_bad_value_is_a_misuse(admin, flags, words):
    for name in ("rows", "reviews"):
        with pytest.raises(CommandError, match=words) as raised:
            call_command(name, *flags)
        assert raised.value.returncode == 2
