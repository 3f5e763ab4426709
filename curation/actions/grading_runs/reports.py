"""What can be downloaded of a grading run: its report and its predictions, as the commands write them."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from curation.models import GradingRun, Prediction
from grading.evaluation.matches import Matching
from grading.evaluation.predictions import Usage
from grading.evaluation.report import Heading, build_report
from grading.evaluation.samples_report import whole_report
from grading.release.folder import MANIFEST, RowSummary

# How many answers, with their trajectories, a download holds in memory.
AT_ONCE = 20


def report_of(run: GradingRun, log_of: Callable[[Prediction], str]) -> dict[str, Any]:
    """A request that failed left no answer, so its row is missing, as it is after `predict`."""
    predictions = list(run.predictions.filter(unanswered=False).defer("answer", "exchange"))
    facts = run.release.rows.values_list("row_id", "upstream_id", "language", "source", "repo")
    rows = [RowSummary(*each, created_at=run.row_dates.get(each[0], ""), places=()) for each in facts]
    manifest, timeout = run.release.contents.files[MANIFEST], run.report.test_timeout if run.report else None
    heading = Heading(str(run.release), manifest.sha256, run.model_name, run.conditions, timeout)
    reports = {}
    for number in run.sample_numbers:
        ours = {each.row_id: each for each in predictions if each.sample == number}
        matching = Matching(
            {row.id: ours[row.id].given_id for row in rows if row.id in ours},
            tuple(row.id for row in rows if row.id not in ours),
            tuple(run.unknown_ids),
        )
        grades = {row_id: each.grade for row_id, each in ours.items() if each.grade}
        logs = {} if run.report else {row_id: log_of(each) for row_id, each in ours.items()}
        reports[number] = build_report(heading, matching, grades, logs)
    usage = [
        Usage(each.prompt_tokens, each.completion_tokens or 0)
        for each in predictions
        if each.prompt_tokens is not None
    ]
    whole = whole_report(reports, rows, usage)
    if run.report:
        whole["harness_version"] = run.report.harness_version
        if run.report.tokens:
            whole.setdefault("tokens", run.report.tokens)
    return whole


def prediction_lines(run: GradingRun) -> Iterator[str]:
    """The answers so far of a run for which we asked the model."""
    answered = run.predictions.filter(unanswered=False).defer("grade")
    ids = list(answered.values_list("pk", flat=True))
    for start in range(0, len(ids), AT_ONCE):
        for each in answered.filter(pk__in=ids[start : start + AT_ONCE]):
            trajectory = {"trajectory": each.exchange.trajectory} if each.exchange.trajectory else {}
            yield json.dumps(each.exchange.line | {"model_patch": each.answer} | trajectory) + "\n"
