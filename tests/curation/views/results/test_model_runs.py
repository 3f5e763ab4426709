"""Running a model from the browser, against a stand-in server."""

import io
import json

import pytest
from django.core.management import call_command
from django.urls import reverse

from curation.actions.grading_runs import job_client
from curation.actions.jobs.recovery import sweep
from curation.jobs import work
from curation.models import GradingRun, Job, Prediction, QueueName
from curation.queue.claims import Superseded, claim_next
from tests.support.graded import json_file, words
from tests.support.model_server import answers, model_server, refuses

KEY = "a-secret-key"


@pytest.fixture
def server(monkeypatch):
    with model_server() as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("PATCHBENCH_MODEL_URL", server.url)
        monkeypatch.setenv("PATCHBENCH_MODEL_KEY", KEY)
        yield server


@pytest.fixture
def start(as_admin, release):
    def post(**fields):
        usual = {"release": release.pk, "model_name": "tiny", "samples": 1, "context": "slice"}
        return as_admin.post(reverse("run_model"), usual | fields)

    return post


def ask_all():
    while Job.objects.waiting(QueueName.MODEL).exists():
        work(QueueName.MODEL)


def steer(client, action):
    client.post(reverse("steer_grading_run", args=[GradingRun.objects.get().pk]), {"action": action})


def test_it_asks_and_downloads_what_predict_does(as_admin, start, server, tmp_path):
    page = start(samples=2, hide_tests="on", parameters='temperature=0\r\n\r\nstop=["<b>"]').url
    assert "Answered 0 of 8" in words(as_admin.get(page))
    ask_all()
    assert "Answered 8 of 8 Tokens in 88 Tokens out 56" in words(as_admin.get(page))
    assert Job.objects.waiting(QueueName.VERIFY).count() == 8

    run, output = GradingRun.objects.get(), tmp_path / "predictions.jsonl"
    flags = ["--samples=2", "--hide-tests", "--set=temperature=0", '--set=stop=["<b>"]', "--workers=1"]
    call_command(
        "predict", tmp_path / "release", "--model=tiny", f"--output={output}", *flags, stdout=io.StringIO()
    )
    bodies = [request.body for request in server.requests]
    assert bodies[:8] == bodies[8:]
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    downloaded = b"".join(as_admin.get(reverse("model_answers", args=[run.pk])).streaming_content)
    assert [*map(json.loads, downloaded.splitlines())] == [*map(json.loads, output.read_bytes().splitlines())]
    shown = as_admin.get(run.predictions.first().get_absolute_url())
    assert shown.context["prompt"] == bodies[0]["messages"]
    assert "11 in, 7 out" in shown.text


def test_a_failed_request_is_not_graded_and_alone_is_asked_again(as_admin, start, server):
    server.script = [refuses(400, f"Too long for {KEY}"), answers("")]
    page = start().url
    ask_all()
    failed, empty = Prediction.objects.all()[:2]
    assert [each.jobs.filter(kind="grade").count() for each in (failed, empty)] == [0, 1]
    assert "No answer 1" in words(as_admin.get(page))
    assert "Too long for ***" in as_admin.get(failed.get_absolute_url()).text
    assert KEY not in str(list(Job.objects.values()))

    steer(as_admin, "retry")
    ask_all()
    assert len(server.requests) == 5
    assert Prediction.objects.get(pk=failed.pk).answer == "an answer"


def test_an_unusable_server_stops_the_run_until_it_is_retried(as_admin, start, server):
    server.script = [answers(), refuses(401)]
    page = start().url
    ask_all()
    assert len(server.requests) == 2
    assert "The asking stopped. The server answered 401" in words(as_admin.get(page))
    steer(as_admin, "retry")
    ask_all()
    assert len(server.requests) == 5
    assert "The asking stopped" not in as_admin.get(page).text


def test_a_dead_worker_or_a_cancellation_costs_no_stored_answer(as_admin, start, server):
    start()
    work(QueueName.MODEL)
    Job.objects.filter(pk=claim_next(QueueName.MODEL).pk).update(heartbeat_at=None)
    sweep("")
    running = claim_next(QueueName.MODEL)
    steer(as_admin, "cancel")
    with job_client.JobClient(running) as client, pytest.raises(Superseded):
        client.ask("tiny", [], {})
    assert not Job.objects.unfinished().exists()

    steer(as_admin, "retry")
    ask_all()
    assert len(server.requests) == Job.objects.waiting(QueueName.VERIFY).count() == 4


def test_without_a_server_the_page_says_how_to_set_one(as_admin, start, monkeypatch):
    monkeypatch.delenv("PATCHBENCH_MODEL_URL", raising=False)
    for response in (as_admin.get(reverse("run_model")), start()):
        assert "Set PATCHBENCH_MODEL_URL to" in response.text
    assert not GradingRun.objects.exists()


def test_bad_settings_are_named(start, server):
    for fields, cause in [
        ({"parameters": "temperature"}, "give a name and a value"),
        ({"parameters": "stream=true"}, "stream is not yours to set"),
        ({"samples": 101}, "less than or equal to 100"),
        ({"model_name": "a\tb"}, "as the server knows it"),
    ]:
        response = start(**fields)
        assert (response.status_code, cause in response.text) == (400, True)


@pytest.mark.parametrize(
    ("change", "known"),
    [
        ({}, True),
        ({"prompt_version": 0}, False),
        ({"tasks_sha256": "other"}, False),
        ({"settings": {"context": "bm25", "hide_tests": False}}, False),
        ({"settings": {"parameters": 3}}, False),
        ({"settings": {"step_limit": 9}, "trajectory": [{"role": "user", "content": "<i>\0\udcff"}]}, False),
    ],
)
def test_an_uploaded_answer_shows_only_the_prompt_that_was_sent(as_admin, release, change, known):
    line = {
        "instance_id": release.rows.first().row_id,
        "model_name_or_path": "tiny",
        "model_patch": "x",
        "prompt_version": 1,
        "tasks_sha256": release.contents.files["tasks.jsonl"].sha256,
        "settings": {"context": "slice", "hide_tests": False},
    }
    as_admin.post("/results/new/", {"release": release.pk, "file": json_file(line | change)})
    page = as_admin.get(Prediction.objects.get().get_absolute_url())
    assert ("You fix bugs in software" in page.text) == known
    assert ("1 · user &lt;i&gt;" in words(page)) == ("trajectory" in change)
