import json

import pytest
from django.core.management import CommandError, call_command

from curation.models import State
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


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--state", "review,lost"), "--state: give one of pending, .*rejected, not 'lost'"),
        (("--by-rule", "yes"), "--by-rule: give one of 1, 0, not 'yes'"),
        (("--reviewer", "x"), r"--reviewer: give one of \d+ \(\w+\), not 'x'"),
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
