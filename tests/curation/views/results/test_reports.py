"""Several samples, reports that were made elsewhere, and the page that is published."""

import io
import re
from copy import deepcopy

import pytest
from django.http import HttpResponse
from django.urls import reverse

from curation.models import GradingRun, Job
from grading.core.results import Status
from grading.evaluation.outcomes import Grade, Outcome
from tests.support.builders import FAIL_TO_PASS, GOLD_PATCH
from tests.support.graded import json_file, make_run, predictions_file, words

GRADE = Grade(Outcome.RESOLVED, "Every listed test passes.", {FAIL_TO_PASS: Status.PASSED}, patch=GOLD_PATCH)


def report_of(client, run):
    return client.get(reverse("grading_report", args=[run.pk])).json()


def upload(client, release, report, **fields):
    file = report if isinstance(report, io.BytesIO) else json_file(report)
    return client.post(reverse("upload_report"), {"release": release.pk, "report_file": file, **fields})


@pytest.fixture
def lines(release):
    """Three samples of the three Python rows."""
    same = {
        "model_name_or_path": "many",
        "model_patch": "x",
        "usage": {"prompt_tokens": 5, "completion_tokens": 1},
    }
    rows = release.rows.filter(language="python")
    return [same | {"instance_id": row.upstream_id, "sample": n} for row in rows for n in (2, 3, 7)]


@pytest.fixture
def sampled(as_admin, release, lines):
    """Its rows are resolved three times, once and never."""
    fields = {"release": release.pk, "file": json_file(*lines), "training_cutoff": "2025-03"}
    as_admin.post("/results/new/", fields)
    run = GradingRun.objects.get()
    for number, each in enumerate(run.predictions.order_by("row_id", "sample")):
        each.grade = GRADE if number < 4 else Grade(Outcome.UNRESOLVED)
        each.outcome = each.grade.outcome
        each.save()
    Job.objects.update(status=Job.Status.FINISHED)
    return run


def test_the_page_gives_the_figures_of_the_report_on_several_samples(as_admin, release, sampled):
    make_run(release, ["resolved"], "single")
    report, text = report_of(as_admin, sampled), words(as_admin.get("/results/"))

    def shown(rate, interval):
        return f"{rate:.1%} [{100 * interval[0]:.1f}, {100 * interval[1]:.1f}]"

    assert report["pass_at_k"] == pytest.approx({"1": 1 / 3, "2": 5 / 12, "3": 1 / 2})
    assert "many Mean of 3 samples 33.3% 4/12" in text
    for k, rate in report["pass_at_k"].items():
        assert f"pass@{k} {shown(rate, report['pass_at_k_intervals'][k])}" in text
    labels = {
        "before": "Up to 2025-03 2 rows",
        "after": "After 2025-03 1 row",
        "undated": "Undated 1 row, 3 missing",
    }
    for period, label in labels.items():
        part = report["by_cutoff"][period]
        assert f"{label} {shown(part['resolved_rate'], part['resolved_interval'])}" in text
    assert (list(report["samples"]), report["tokens"]["prompt_tokens"]) == (["2", "3", "7"], 45)
    assert "1 of 3 resolved" in text
    assert "Against the first" not in text


@pytest.mark.parametrize("with_answers", [True, False])
def test_a_report_comes_back_as_it_was_uploaded(as_admin, release, sampled, lines, with_answers):
    single = make_run(release, [GRADE, "error"], agent="shell", attempts=2)
    answers = predictions_file(dict(single.predictions.values_list("row_id", "answer")))
    for run, file in ((sampled, json_file(*lines)), (single, answers)):
        report, jobs = (
            report_of(as_admin, run) | {"harness_version": "0.1", "test_timeout": 9},
            Job.objects.count(),
        )
        for part in report.get("samples", {0: report}).values():
            for row in part["rows"].values():
                row["log"] = None
        upload(as_admin, release, report | {"later": 1}, **({"file": file} if with_answers else {}))

        copy = GradingRun.objects.last()
        assert (copy != run, report_of(as_admin, copy), Job.objects.count()) == (True, report, jobs)
        assert "taken on the uploader's word" in as_admin.get(copy.get_absolute_url()).text
        page = as_admin.get(copy.predictions.first().get_absolute_url())
        assert ("came without the model's answers" in page.text) != with_answers
    retry = as_admin.post(reverse("steer_grading_run", args=[copy.pk]), {"action": "retry"}, follow=True)
    assert "Its grades came in a report" in retry.text


def test_a_report_from_before_later_keys_is_read(as_admin, release):
    report = report_of(as_admin, make_run(release, [GRADE]))
    del report["copied_ids"]
    for row in report["rows"].values():
        del row["litter"], row["copied_literals"]
    upload(as_admin, release, report)
    assert GradingRun.objects.exclude(report=None).get().predictions.get().grade == GRADE


def test_a_wrong_or_broken_report_is_refused(as_admin, release):
    good = report_of(as_admin, make_run(release, [GRADE]))
    [row_id] = good["rows"]

    def with_row(**fields):
        changed = deepcopy(good)
        changed["rows"][row_id] |= fields
        return changed

    for report, answers, cause in [
        (io.BytesIO(b'{"format_version": 1, "rel'), None, "cut short"),
        ({"resolved_ids": []}, None, "not a report"),
        (good | {"format_version": 2}, None, "only reports of format 1"),
        (good | {"release": good["release"] | {"sha256": "0"}}, None, "a release that is not here"),
        (good | {"resolved_rate": 1}, None, "resolved_rate is not that of its rows"),
        (good | {"samples": {"first": good}}, None, "damaged"),
        (good | {"conditions": {"attempts": -1}}, None, "attempts cannot be used"),
        (good | {"conditions": {"training_cutoff": "soon"}}, None, "training_cutoff cannot be used"),
        (with_row(outcome="unresolved"), None, "counts or resolved_ids"),
        (with_row(outcome="won"), None, "Invalid enum value"),
        (with_row(id="stranger"), None, "its rows are not those of"),
        (with_row(seconds=float("inf")), None, "are no time"),
        (good, predictions_file({row_id: "x"}, "other"), "they are by other"),
        (good, predictions_file({row_id: ""}), "only one of the two has an empty answer"),
        (good, predictions_file({release.rows.last().row_id: "x"}), "lack an answer"),
    ]:
        response = upload(as_admin, release, report, **({"file": answers} if answers else {}))
        assert (response.status_code, cause in response.text) == (400, True), cause
    assert GradingRun.objects.count() == 1


def test_the_published_page_stands_alone_and_gives_nothing_away(as_admin, release, sampled):
    upload(as_admin, release, report_of(as_admin, make_run(release, [GRADE, "error"], "<script>")))
    make_run(release, [None], "unfinished")
    download = as_admin.get(reverse("results_page"), {"release": release.pk})
    page = HttpResponse(download.getvalue())

    assert download["Content-Disposition"].startswith("attachment")
    assert not re.search(r"href|src=|url\(|@import|<script|<form|<link|http", page.text)
    private = [FAIL_TO_PASS, "prices.py", "unfinished", *release.rows.values_list("upstream_id", flat=True)]
    assert [each for each in private if each in page.text] == []
    public = ["33.3% 4/12", "pass@3", "After 2025-03", "Uploaded report", "Conditions", "1 of 3 resolved"]
    assert [each for each in public if each not in words(page)] == []

    only_unfinished = as_admin.get(
        reverse("results_page"), {"run": GradingRun.objects.last().pk}, follow=True
    )
    assert "nothing to publish" in only_unfinished.text
