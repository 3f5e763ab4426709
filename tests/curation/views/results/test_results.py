import io
import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from curation.actions.grading_runs.job import fail_predictions
from curation.actions.releases.creation import export_to
from curation.display.latex import results_table
from curation.display.scores import Cell, Listed, score
from curation.models import GradingRun, Job, Prediction, State
from grading.core.results import Status
from grading.evaluation.answers.litter import Litter, LitterKind
from grading.evaluation.outcomes import Grade, Outcome
from grading.runs.restored_tests import PutBack, RestoredPart
from tests.support.builders import FAIL_TO_PASS, GOLD_PATCH, PASS_TO_PASS, make_row
from tests.support.graded import make_run, predictions_file, words

CONDITIONS = {"agent": "shell 2", "attempts": "3", "network": "False", "training_cutoff": "2025-3"}


def upload(client, release, file, **fields):
    return client.post("/results/new/", {"release": release.pk, "file": file, **fields})


def test_an_upload_queues_a_job_for_each_known_row_and_lists_the_rest(as_admin, release):
    first, second, *absent = release.rows.all()
    answers = {first.row_id: GOLD_PATCH, second.upstream_id: None, "other__repo-7": "x"}
    response = upload(as_admin, release, predictions_file(answers), **CONDITIONS)

    run = GradingRun.objects.get()
    assert run.model_name == "tiny"
    assert list(run.described().values())[1:] == [
        "shell 2",
        "3",
        "Off",
        "Not stated",
        "2025-03",
        "Not stated",
    ]
    queued = Job.objects.waiting("verify").values_list("prediction__row_id", "row")
    assert list(queued) == [(first.row_id, None), (second.row_id, None)]
    page = as_admin.get(response.url)
    assert "data-live" in page.text
    assert "0 of 2 graded" in words(page)
    listed = words(as_admin.get(run.get_absolute_url()))
    assert all(name in listed for name in ["other__repo-7", *(row.upstream_id for row in absent)])


def test_predictions_for_another_release_are_taken_with_a_warning(as_admin, release):
    line = {"id": release.rows.first().row_id, "model_patch": "", "tasks_sha256": "0" * 64}
    response = upload(
        as_admin, release, SimpleUploadedFile("p.jsonl", json.dumps(line).encode()), model_name="m"
    )

    assert "made for another release" in as_admin.get(response.url).text


def test_a_bad_upload_names_its_cause_and_keeps_the_form(as_admin, release):
    row = release.rows.first()
    samples = b"".join(b'{"id": "a", "sample": %d, "model_patch": ""}' % number for number in range(101))
    cases = [
        (io.BytesIO(samples), {}, "The file has 101 samples"),
        (io.BytesIO(b'{"instance_id": "a", "model_patch": ""}\nnonsense'), {}, "line 2"),
        (io.BytesIO(b""), {}, "empty"),
        (predictions_file({"other__repo-7": "x"}), {}, "ids are like other__repo-7"),
        (predictions_file({row.row_id: "x", row.upstream_id: "y"}), {}, "the same row"),
        (predictions_file({row.row_id: "x"}, model=None), {}, "names no model"),
        (predictions_file({row.row_id: "x"}), {"training_cutoff": "2025-13"}, "Give a month"),
    ]
    for file, fields, cause in cases:
        response = upload(as_admin, release, file, **CONDITIONS | fields)
        assert response.status_code == 400
        assert cause in response.text
        assert 'value="shell 2"' in response.text
        assert '<option value="False" selected>Off' in response.text
    assert not GradingRun.objects.exists()


def test_the_name_renames_a_run_or_chooses_among_a_files_models(as_admin, release):
    row_id = release.rows.first().row_id
    both = b"".join(predictions_file({row_id: name}, name).read() for name in ("one", "two"))
    upload(as_admin, release, io.BytesIO(both), model_name="two")
    upload(as_admin, release, predictions_file({row_id: "one"}, "one"), model_name="Renamed")
    stored = Prediction.objects.values_list("run__model_name", "answer")
    assert list(stored) == [("two", "two"), ("Renamed", "one")]


def test_rates_are_over_all_rows_and_the_grid_filters(as_admin, release):
    make_run(release, ["resolved", "regressed"], "weak_model")
    make_run(release, ["resolved", "resolved", "error", "resolved"], "strong")
    page = as_admin.get("/results/")
    text = words(page)
    assert "strong 75.0% 3/4 [30.1, 95.4] 0.0% 0/4 [0.0, 49.0] – 4 1 error weak_model 25.0% 1/4" in text  # noqa: RUF001
    assert "p = 0.500 2 2 missing" in text
    assert "Go 1 Resolved Plot Regressed strong 100.0% [20.7, 100.0] 0.0% [0.0, 79.3] weak_model" in text
    assert "strong (1 not graded) &amp; 4 &amp; 75.0" in page.text
    assert r"weak\_model &amp; 4 &amp; 25.0 [4.6, 69.9]" in page.text
    assert "not alike" not in text
    assert "data-live" not in page.text

    ids = [row.row_id for row in release.rows.all()]
    for outcome, expected in {"regressed": ids[1:2], "contested": ids[1:2], "nonsense": ids}.items():
        lines = as_admin.get("/results/", {"outcome": outcome}).context["page"]
        assert [row.id for row, _ in lines] == sorted(expected)


@pytest.mark.parametrize(
    ("grades", "actions", "why"),
    [
        (["resolved", "resolved", None], [], "Not finished: 2 of 3 graded"),
        (["resolved", "resolved", None], ["cancel"], "Cancelled: 2 of 3 graded"),
        (["resolved", "resolved", None], ["cancel", "retry"], "Not finished: 2 of 3 graded"),
        (["error", "error"], [], "Grading failed: 0 of 2 graded"),
    ],
)
def test_an_unfinished_run_has_no_rate_rank_or_p_value(as_admin, release, grades, actions, why):
    run = make_run(release, grades, "partial")
    for action in actions:
        as_admin.post(reverse("steer_grading_run", args=[run.pk]), {"action": action})
    for url in ("/results/", run.get_absolute_url()):
        page = as_admin.get(url)
        assert why in words(page)
        assert not re.search(r"\d\.\d(%| \[)|<circle|Download the report", page.text)

    make_run(release, ["resolved"], "whole")
    page = as_admin.get("/results/")
    assert [column.name for column in page.context["columns"]] == ["whole", "partial"]
    assert "Against the first" not in page.text
    assert rf"partial & 4 & \multicolumn{{2}}{{c}}{{{why}}}" in page.context["latex"]


def test_a_cancelled_run_is_rated_once_its_retry_ends_even_in_an_error(as_admin, release):
    run = make_run(release, ["resolved", None])
    steer = reverse("steer_grading_run", args=[run.pk])
    as_admin.post(steer, {"action": "cancel"})
    assert "Retry 1 prediction" in as_admin.get(run.get_absolute_url()).text
    as_admin.post(steer, {"action": "retry"})
    Job.objects.unfinished().update(status=Job.Status.FINISHED)
    fail_predictions([run.predictions.last().pk], "The install failed.")
    assert "25.0% 1/4" in words(as_admin.get("/results/"))


def test_the_latex_table_rounds_as_the_page_does():
    rows = [Listed(str(number), "", "", "", "") for number in range(16)]
    assert "& 6.3 [1.1, 28.3] &" in results_table([("one", score(rows, [{"0": Cell("resolved")}]))])


def test_comparing_unlike_runs_names_each_difference(as_admin, release, tmp_path):
    make_row(State.APPROVED)
    later = export_to(None, tmp_path / "later")
    one = make_run(release, ["resolved"], "one", attempts=1, network=False, agent="Shell")
    two = make_run(later, ["resolved"], "two", attempts=5, agent="shell")
    text = words(as_admin.get("/results/", {"run": [one.pk, two.pk]}))
    assert (
        f"Release: {release} for one; {later} for two. Attempts: 1 for one; 5 for two. "
        "Network: Off for one; Not stated for two. By language"
    ) in text
    assert all(part in text for part in ("25.0% 1/4", "20.0% 1/5", "Not in its release"))


def test_a_prediction_shows_its_patch_what_was_put_back_and_the_broken_tests(as_admin, release):
    grade = Grade(
        Outcome.REGRESSED,
        fail_to_pass={FAIL_TO_PASS: Status.PASSED},
        pass_to_pass={PASS_TO_PASS: Status.FAILED},
        broken_tests=(PASS_TO_PASS,),
        errors={PASS_TO_PASS: "assert <b> == 3"},
        applied="from a Markdown fence",
        patch=GOLD_PATCH,
        put_back=(PutBack("conftest.py", RestoredPart.RUNNER_FILE, attempt=True),),
        litter=(Litter("<env>/", LitterKind.ENVIRONMENT, 1200),),
        copied_literals=("<u>12.75\udcff",),
    )
    graded, prose = make_run(
        release, [grade, "apply_failed"], answer="<i>Sorry</i>\0\udcff"
    ).predictions.all()
    page = as_admin.get(graded.get_absolute_url())
    assert 'aria-label="Changes to prices.py"' in page.text
    assert f"Broken tests 1 Failed {PASS_TO_PASS} assert &lt;b&gt; == 3" in words(page)
    assert "Applied From a Markdown fence Put back conftest.py" in words(page)
    assert "the gold patch does not need: &lt;u&gt;12.75" in words(page)
    assert "Left out &lt;env&gt;/ virtual environment, 1,200 files" in words(page)
    assert re.search(r'id="answer" open>.*&lt;i&gt;Sorry', as_admin.get(prose.get_absolute_url()).text, re.S)


def test_a_finished_run_has_a_report(as_admin, release):
    run = make_run(release, ["resolved", "error", "error"], attempts=2)
    ids = [row.row_id for row in release.rows.all()]
    content = as_admin.get(reverse("grading_report", args=[run.pk])).json()
    lists = [content[f"{name}_ids"] for name in ("resolved", "error", "missing")]
    assert lists == [ids[:1], ids[1:3], ids[3:]]
    assert (content["resolved_rate"], content["conditions"]["attempts"]) == (0.25, 2)


def test_a_run_is_cancelled_retried_and_deleted(as_admin, release):
    run = make_run(release, ["resolved", None, None], attempts=2)
    steer, report = (reverse(name, args=[run.pk]) for name in ("steer_grading_run", "grading_report"))
    assert "once every prediction" in as_admin.get(report, follow=True).text

    as_admin.post(steer, {"action": "cancel"})
    assert "once every prediction" in as_admin.get(report, follow=True).text
    ids = [row.row_id for row in release.rows.all()]
    assert "nothing to cancel" in as_admin.post(steer, {"action": "cancel"}, follow=True).text

    as_admin.post(reverse("steer_prediction", args=[run.predictions.last().pk]), {"action": "retry"})
    assert Job.objects.unfinished().get().prediction.row_id == ids[2]
    as_admin.post(steer, {"action": "retry"})
    assert "no error to retry" in as_admin.post(steer, {"action": "retry"}, follow=True).text
    assert Job.objects.unfinished().count() == 2

    as_admin.post(reverse("delete_grading_run", args=[run.pk]))
    assert not Job.objects.filter(kind="grade").exists()
    assert "Nothing graded" in as_admin.get("/results/").text


def test_query_counts_do_not_grow_with_runs_or_rows(as_admin, release, django_assert_num_queries):
    for grades in (["resolved"], ["resolved", "error", "regressed", "timeout"]):
        run = make_run(release, grades, training_cutoff="2025-03")
        pages = {
            "/results/": 6,
            "/results/page.html": 7,
            run.get_absolute_url(): 6,
            reverse("grading_report", args=[run.pk]): 7,
            run.predictions.first().get_absolute_url(): 8,
        }
        for url, count in pages.items():
            with django_assert_num_queries(count):
                as_admin.get(url)
