"""What holds for every kind of suggestion, shown with a kind that only repeats the reply."""

import json
from dataclasses import dataclass

import pytest

from curation.actions.jobs.recovery import fail_job
from curation.actions.policy import change_policy
from curation.actions.suggestions import asking
from curation.actions.suggestions.budget import Budget
from curation.actions.suggestions.controls import (
    cancel_suggestions,
    kinds_for,
    request_automatically,
    request_suggestions,
    resume_suggestions,
)
from curation.actions.suggestions.registry import USES
from curation.actions.suggestions.work import Use
from curation.errors import Refused
from curation.models import JobKind, ModelRequest, QueueName, Release, State, Suggestion, SuggestionKind
from curation.queue.claims import claim_next
from curation.queue.controls import enqueue
from curation.suggesting.questions import compose
from grading.core.errors import Reason
from tests.support.builders import make_row
from tests.support.helping import NAME, ask_all, replies, suggest
from tests.support.model_server import KEY, answers, refuses, sends

KIND = SuggestionKind.RECIPE


@dataclass(frozen=True)
class Word:
    word: str


def question(row):
    return compose("Say a word.", {"issue": row.current_revision().issue_text}, Word, answer_tokens=20)


def run(work):
    answer = work.ask(question(work.suggestion.row))
    with work.ending(answer, f"It said {answer.word}."):
        pass


ECHO = Use(lambda row: "rejected" * (row.state == State.REJECTED), question, run, "", automatic_label="Echo")


@pytest.fixture(autouse=True)
def echo(monkeypatch, helper):
    for kind in list(USES):
        monkeypatch.delitem(USES, kind)
    monkeypatch.setitem(USES, KIND, ECHO)


def rows(count):
    return [make_row(issue_text=f"Issue {number}") for number in range(count)]


def statuses():
    return list(Suggestion.objects.values_list("status", flat=True))


@pytest.mark.parametrize("variable", ["PATCHBENCH_MODEL", "PATCHBENCH_MODEL_URL"])
def test_it_is_off_without_either_variable(variable, helper, monkeypatch):
    row = make_row()
    assert kinds_for(row) == [KIND]
    request_suggestions(None, KIND, [row.pk])
    monkeypatch.delenv(variable)
    ask_all()

    assert (statuses(), helper.requests, kinds_for(row)) == (["failed"], [], [])
    assert f"took this up was started without {variable}." in Suggestion.objects.get().sentence
    with pytest.raises(Refused, match=f"set {variable} as well"):
        request_suggestions(None, KIND, [row.pk])


def test_a_reply_is_logged_marked_and_never_paid_for_twice(helper):
    helper.script = [replies(word="hello")]
    first, twin, rejected = make_row(), make_row(), make_row(State.REJECTED)
    done = suggest(KIND, rejected, first, twin)

    assert done.result_as(Word) == Word("hello")
    assert twin.events.last().text == f"Asked the model {NAME} for a recipe. It said hello."
    assert [each.body["messages"] for each in helper.requests] == [done.requests.get().messages]
    assert list(ModelRequest.objects.values_list("tokens", "cached")) == [(18, False), (0, True)]
    again = request_suggestions(None, KIND, [first.pk, rejected.pk])
    assert again.passed_over == {"already answered": [first.pk], "rejected": [rejected.pk]}


def test_another_model_is_asked_afresh(helper, monkeypatch):
    helper.script = [replies(word="one"), replies(word="two")]
    suggest(KIND, row := make_row())
    monkeypatch.setenv("PATCHBENCH_MODEL", "other")
    assert suggest(KIND, row).sentence == "It said two."


def test_what_was_queued_for_one_model_is_not_sent_to_another(helper, monkeypatch, admin):
    helper.script = [replies(word="a")]
    request_suggestions(admin, KIND, [make_row().pk])
    monkeypatch.setenv("PATCHBENCH_MODEL", "other")
    ask_all()
    assert "PATCHBENCH_MODEL is other" in Suggestion.objects.get().sentence

    resume_suggestions(admin, Suggestion.objects.all())
    ask_all()
    assert (statuses(), [each.body["model"] for each in helper.requests]) == (
        ["asked_again", "done"],
        ["other"],
    )


@pytest.mark.parametrize("usage", [None, {"prompt_tokens": 0, "completion_tokens": 0}])
def test_the_budget_holds_when_no_usage_is_reported_and_work_is_taken_up_again(usage, helper, admin):
    helper.script = [answers('{"word": "a"}', usage=usage)] * 3
    three = rows(3)
    change_policy(admin, token_budget=question(three[0]).most_tokens + 10)
    last = suggest(KIND, *three)

    assert (statuses(), len(helper.requests)) == (["done", "over_budget", "over_budget"], 1)
    assert Budget.current().spent == question(three[0]).prompt_tokens + 5
    assert "Raise the budget" in last.sentence

    change_policy(admin, token_budget=10_000)
    assert resume_suggestions(admin, Suggestion.objects.all()) == 2
    ask_all()
    assert statuses() == ["done"] * 3


@pytest.mark.parametrize(("texts", "opened"), [("abcd", [1, 1, 0, 0]), ("aabc", [1, 0, 1, 0])])
def test_four_workers_share_the_budget_and_a_question(texts, opened, admin):
    four = [make_row(issue_text=text) for text in texts]
    most = question(four[0]).most_tokens
    change_policy(admin, token_budget=3 * most - 1)
    request_suggestions(None, KIND, [row.pk for row in four])
    jobs = [claim_next(QueueName.MODEL) for _ in four]

    begun = [asking._open_request(job, job.subject, question(job.subject.row)) for job in jobs]
    assert [bool(each) for each in begun] == opened
    assert Budget.current() == Budget(3 * most - 1, spent=0, set_aside=2 * most)

    fail_job(jobs[0], Reason.WORKER_LOST, "It died.", "")
    assert Budget.current() == Budget(3 * most - 1, spent=most, set_aside=most)


@pytest.mark.parametrize("last", [refuses(400, "Unknown field"), refuses(500, "Failed to parse grammar")])
def test_a_server_that_refuses_a_field_is_asked_without_it(last, helper):
    complaints = ["Use max_completion_tokens", "temperature must be 1"]
    helper.script = [*(refuses(400, each) for each in complaints), last]
    helper.script += [answers('Sure:\n```\n{"word": "a"}\n```')]

    assert suggest(KIND, make_row()).status == "done"
    assert helper.requests[0].body["response_format"]["json_schema"]["schema"]["required"] == ["word"]
    assert helper.requests[-1].body.keys() == {"model", "messages", "max_completion_tokens"}


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ([answers("APPROVED")], "holds no JSON object"),
        ([replies(word=3)], "Expected `str`, got `int`"),
        ([answers('{"word": "a', "length")], "cut off at its limit of 1,520 tokens"),
        ([answers(json.dumps({"word": "a" * 99_999}))], "far longer"),
        ([refuses(500, "Out of memory")], "500: Out of memory"),
        ([refuses(400, "Over the context length")], "context length"),
        ([sends(b"<html>")], "no finished answer"),
    ],
)
def test_a_failure_names_its_cause_and_can_be_retried(script, cause, helper, admin):
    helper.script = [*script, replies(word="a")]
    failed = suggest(KIND, make_row())
    assert cause in failed.sentence
    assert cause in failed.requests.get().failure

    assert [resume_suggestions(admin, Suggestion.objects.all()) for _ in range(2)] == [1, 0]
    ask_all()
    assert statuses() == ["asked_again", "done"]


def test_asking_afresh_takes_the_place_of_a_failure(helper, admin):
    helper.script = [refuses(500), refuses(500), replies(word="a")]
    again, left = rows(2)
    suggest(KIND, again, left)
    suggest(KIND, again)
    assert statuses() == ["asked_again", "failed", "done"]


def test_a_wrong_key_stops_the_rest(helper):
    helper.script = [refuses(401, f"{KEY} is wrong")]
    last = suggest(KIND, *rows(3))

    assert (statuses(), len(helper.requests), Budget.current().spent) == (["failed"] * 3, 1, 0)
    assert "*** is wrong. Check PATCHBENCH_MODEL_KEY." in last.sentence


def test_what_is_cancelled_or_no_longer_suits_is_not_sent(helper, admin):
    one, other = rows(2)
    request_suggestions(admin, KIND, [one.pk, other.pk])
    assert cancel_suggestions(admin, one.suggestions.all()) == 1
    other.state = State.REJECTED
    other.save()
    ask_all()
    assert (statuses(), helper.requests) == (["cancelled", "passed_over"], [])
    assert resume_suggestions(admin, Suggestion.objects.all()) == 1


def test_it_takes_turns_with_a_model_run():
    run = Release.objects.create().grading_runs.create(model_name="m")
    enqueue(JobKind.ASK, [run.predictions.create(row_id=name, given_id=name).pk for name in "abc"])
    request_suggestions(None, KIND, [row.pk for row in rows(2)])
    assert [claim_next(QueueName.MODEL).kind for _ in range(5)] == ["ask", "suggest"] * 2 + ["ask"]


def test_nothing_is_asked_automatically_until_admins_choose_it_and_then_once(helper, admin):
    request_automatically(row := make_row())
    assert statuses() == []
    change_policy(admin, ask_automatically=[KIND])
    for _ in range(2):
        request_automatically(row)
        ask_all()
    assert statuses() == ["failed"]
