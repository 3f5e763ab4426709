import json
import re
from html import unescape

import pytest

from curation.actions.review.decisions import review_row
from curation.actions.revisions.issue import redact_issue
from curation.models import Policy, State, Suggestion, SuggestionKind
from curation.views.quality.screens import Match, screen_matches
from tests.support.builders import CLEAN_ISSUE, LEAKY_ISSUE, make_row
from tests.support.graded import words
from tests.support.helping import NAME, ask_all, replies, suggest
from tests.support.model_server import KEY, refuses

TOLD = "<b>It divides by ten</b>"


def send(client, page, **changes):
    shown = re.search(r'name="shown" value="([^"]+)"', page.text)[1]
    return client.post("/model/ask/confirm/", {"shown": shown} | changes, follow=True)


def test_while_it_is_off_admins_get_one_line_and_no_button(as_admin):
    row = make_row()
    for address in ("/settings/", "/model/", f"/rows/{row.pk}/ask/"):
        assert "set PATCHBENCH_MODEL_URL and PATCHBENCH_MODEL" in as_admin.get(address, follow=True).text
    assert re.findall(r'"(/model/[^"]*)"', as_admin.get("/rows/").text) == ["/model/"]


def test_what_is_sent_is_what_was_shown_and_the_reply_stays_text(as_admin, helper):
    row = make_row(issue_text=f"{CLEAN_ISSUE} {TOLD}")
    page = as_admin.get(f"/rows/{row.pk}/ask/?kind=leaks")
    assert f"asks {NAME} at {helper.url} about one row. It sends the issue and the gold patch." in words(page)
    assert not Suggestion.objects.exists()

    assert "Under way 1" in words(send(as_admin, page))
    helper.script = [replies(quotes=[TOLD])]
    ask_all()

    shown = [unescape(each) for each in re.findall(r"<pre[^>]*>(.*?)</pre>", page.text, re.S)]
    assert shown == [each["content"] for each in helper.requests[0].body["messages"]]
    assert "Tokens spent 18" in words(as_admin.get("/model/"))
    log, review = (as_admin.get(each.get_absolute_url()) for each in (Suggestion.objects.get(), row))
    assert TOLD not in log.text + review.text
    assert "The reply, unchecked" in words(log)
    assert "Suspect Rules: clean" in words(review)
    assert f"says the model {NAME}" in words(review)


def test_many_rows_are_counted_asked_cancelled_and_taken_up_again(as_admin, helper):
    make_row(), make_row(issue_text="Another"), make_row(State.DROPPED)
    page = as_admin.post("/model/ask/", {"all": "on", "kind": "leaks"})
    assert "1 row: dropped, so not verified" in words(page)
    make_row()
    assert "for 2 rows." in send(as_admin, page).text
    assert "Passed over 2 (being asked about now)" in send(as_admin, page).text

    def steer(action, query="", **fields):
        return as_admin.post(f"/model/steer/?{query}", {"action": action, **fields}, follow=True).text

    assert "Cancelled 0." in steer("cancel", suggestion="9" * 30)
    assert "Cancelled 1." in steer("cancel", suggestion=Suggestion.objects.first().pk)
    helper.script = [refuses(401, KEY)]
    ask_all()
    listed = as_admin.get("/model/?status=failed").text
    assert ("Check PATCHBENCH_MODEL_KEY" in listed, KEY in listed) == (True, False)
    listed = steer("resume", "status=failed")
    assert "Took up 1 again." in listed
    assert ("status=failed" in listed, "Check PATCHBENCH_MODEL_KEY" in listed) == (False, False)
    assert "Took up 1 again." in steer("resume")


def test_nothing_goes_to_a_server_that_was_not_shown(as_admin, helper, monkeypatch):
    page = as_admin.get(f"/rows/{make_row().pk}/ask/")
    assert "The form was damaged" in send(as_admin, page, shown="x").text
    monkeypatch.setenv("PATCHBENCH_MODEL", "other")
    assert "has changed, so nothing was sent" in send(as_admin, page).text
    assert not Suggestion.objects.exists()


def test_admins_set_the_budget_and_what_is_asked_automatically(as_admin, helper):
    def save(**changes):
        page = as_admin.get("/settings/")
        shown = re.findall(r'name="(initial-ask_automatically)" value="([^"]*)"', page.text)
        fields = {each.name: each.value() for each in page.context["form"]} | dict(shown)
        return as_admin.post("/settings/", fields | changes, follow=True).text

    assert "automatically for a second opinion" in save(token_budget=500, ask_automatically=["leaks"])
    assert "Nothing was saved" in save(token_budget=-1)
    assert (Policy.current().token_budget, Policy.current().ask_automatically) == (500, ["leaks"])
    assert "automatically for nothing" in save(ask_automatically=[])


def test_quality_compares_the_rules_and_the_model_with_people(as_admin, helper, annotator):
    told = f"{CLEAN_ISSUE} {TOLD}"
    missed, sound, unjudged = (make_row(issue_text=each) for each in (told, CLEAN_ISSUE, f"Also {told}"))
    helper.script = [replies(quotes=[TOLD])] * 3
    suggest(SuggestionKind.LEAKS, missed, sound, unjudged)
    caught, unfair = make_row(issue_text=LEAKY_ISSUE), make_row()
    redact_issue(annotator, missed.pk, [(len(CLEAN_ISSUE), len(told))], revision_seen=1)
    review_row(annotator, missed.pk, "accept", revision_seen=2)
    review_row(annotator, sound.pk, "accept", revision_seen=1)
    review_row(annotator, caught.pk, "reject", cause="leak", revision_seen=1)
    review_row(annotator, unfair.pk, "reject", cause="unfair", revision_seen=1)

    assert screen_matches() == [
        Match("The rules", leaks=2, found=1, sound=1, false_alarms=0),
        Match(f"The model {NAME}", 1, 1, 1, 0),
        Match("The rules, on the rows that it read", 1, 0, 1, 0),
        Match("Either of the two", 1, 1, 1, 0),
    ]
    assert "The rules 3 1 of 2 0 of 1 67%" in words(as_admin.get("/quality/"))


def test_the_command_shows_what_it_would_send_and_then_queues_it(command, helper):
    row, blocked = make_row(), make_row(State.BLOCKED)
    dry = command("suggest", "leaks", "--all", "--dry-run")
    assert "Passed over 1 row: blocked, so not verified." in dry.stderr
    assert not Suggestion.objects.exists()

    assert "Queued 1 row" in command("suggest", "leaks", row.upstream_id, blocked.pk).stderr
    ask_all()
    assert json.loads(dry.stdout) == {"id": row.pk, "messages": helper.requests[0].body["messages"]}


@pytest.mark.parametrize(
    ("arguments", "error"), [(["leaks"], "Either name the rows"), (["leaks", "--all"], "To turn on a model")]
)
def test_the_command_says_what_it_lacks(command, arguments, error):
    assert error in command("suggest", *arguments).error
