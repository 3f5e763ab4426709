import json
from dataclasses import replace
from pathlib import Path

import pytest

from curation.exports.release import write_release
from grading.core.dates import DatedBy, row_date
from grading.evaluation.cutoff import period_of, read_cutoff
from grading.evaluation.estimates import interval
from grading.evaluation.predictions import Message, read_predictions
from grading.evaluation.report import Conditions
from grading.release.folder import open_release

REAL, SYNTHETIC = "patchbench-python-real-0001", "patchbench-python-synthetic-0001"
RECORDED = {"agent": "mini-swe-agent", "settings": {"hide_tests": True, "samples": 2}}


def predictions(folder, *lines):
    path = folder / "predictions.jsonl"
    path.write_text("".join(json.dumps({"id": REAL, "model_patch": None} | line) + "\n" for line in lines))
    return path


@pytest.fixture
def grade(command, tmp_path):
    def run(folder, lines, *flags):
        done = command("grade", folder, predictions(tmp_path, *lines), "--report=report.json", *flags)
        assert done.error is None
        return json.loads(Path("report.json").read_text()), done.stderr

    return run


@pytest.mark.parametrize(
    ("created_at", "cutoff", "period"),
    [
        ("2025-03-31T23:59:59Z", "2025-03", "before"),
        ("2025-04-01T00:00:00Z", "2025-03", "after"),
        ("2025-03-15T23:59:59Z", "2025-03-15", "before"),
        ("2025-03-16T00:00:00Z", "2025-03-15", "after"),
        ("", "2025-03", "undated"),
    ],
)
def test_a_cutoff_includes_all_of_its_month_or_day(created_at, cutoff, period):
    assert period_of(created_at, cutoff) == period


def test_one_sample_or_several_are_split_over_all_the_rows(demo, grade, tmp_path):
    real, synthetic = demo.rows
    rows = [
        replace(real, date=row_date("2025-03-31", DatedBy.CREATED_AT)),
        replace(synthetic, date=row_date("2025-04-01", DatedBy.COMMIT)),
        replace(real, id="patchbench-python-real-0002"),
    ]
    write_release(rows, folder := tmp_path / "dated")
    right = {"sample": 0, "model_patch": demo.real.gold_patch}

    plain, _ = grade(folder, [right])
    one, said = grade(folder, [right], "--training-cutoff=2025-03")
    two, said_of_two = grade(folder, [right, {"sample": 1}], "--training-cutoff=2025-04-01")

    assert list(one) == [*plain, "by_cutoff"]
    found = {name: (each["rows"], each["resolved_rate"]) for name, each in one["by_cutoff"].items()}
    assert found == {"before": (1, 1.0), "after": (1, 0.0), "undated": (1, 0.0)}
    assert "Up to the end of 2025-03: 100.0% of 1 row resolved (95% interval: 20.7% to 100.0%)." in said
    assert [each["missing"] for each in one["by_cutoff"].values()] == [0, 1, 1]
    assert "That counts 1 missing answer." in said
    assert "The later rows include 1 planted bug." in said
    assert list(two["by_cutoff"]) == ["before", "undated"]
    assert two["by_cutoff"]["before"]["pass_at_k"] == {"1": 0.25, "2": 0.5}
    assert two["by_cutoff"]["before"]["resolved_interval"] == list(interval(0.5, 2))
    assert "After 2025-04-01: no rows." in said_of_two


def test_a_release_without_dates_is_graded_and_the_summary_says_why_there_is_no_split(demo, grade):
    report, said = grade(demo.folder, [{}], "--training-cutoff=2025-03")

    assert "by_cutoff" not in report
    assert "not split at 2025-03, because no row of this release has a date" in said


def test_predictions_for_another_release_are_graded_with_a_warning(demo, grade):
    ours = open_release(demo.folder).tasks_sha256

    assert "another release" in grade(demo.folder, [{"tasks_sha256": "0" * 64}])[1]
    assert "another release" not in grade(demo.folder, [{"tasks_sha256": ours}])[1]


def test_recorded_conditions_hold_unless_a_flag_says_otherwise(demo, grade):
    recorded, _ = grade(demo.folder, [RECORDED])
    overridden, _ = grade(demo.folder, [RECORDED], "--visible-tests=yes", "--agent=mine")

    assert Conditions(**recorded["conditions"]) == Conditions("mini-swe-agent", 1, visible_tests=False)
    assert Conditions(**overridden["conditions"]) == Conditions("mine", 1, visible_tests=True)


@pytest.mark.parametrize(
    ("other", "conditions"),
    [
        ({"agent": {"steps": 3}}, Conditions(None, 1, visible_tests=False)),
        ({"settings": {"hide_tests": False, "samples": 2}}, Conditions("mini-swe-agent", 1)),
        ({"agent": "a\0b", "settings": [1]}, Conditions()),
    ],
)
def test_a_condition_counts_only_where_all_lines_agree(tmp_path, other, conditions):
    path = predictions(tmp_path, RECORDED, RECORDED | other | {"id": SYNTHETIC})

    assert read_predictions(path).conditions == conditions


def test_a_trajectory_is_carried_and_an_odd_one_refuses_nothing(tmp_path):
    steps = [{"role": "user", "content": "a\0"}, {"role": "tool", "content": ["é"]}, {"role": "x"}, 1, {}]
    path = predictions(tmp_path, {"trajectory": steps}, {"id": SYNTHETIC, "trajectory": "run.traj"})

    expected = (Message("user", "a\0"), Message("tool", '["é"]'), Message("x", ""))
    assert read_predictions(path).samples[0].trajectories == {REAL: expected}


@pytest.mark.parametrize(
    ("given", "read"), [("2025-3", "2025-03"), ("2025-3-1", "2025-03-01"), ("20250331", "2025-03-31")]
)
def test_a_cutoff_is_written_so_that_it_compares_as_text(given, read):
    assert read_cutoff(given) == read
