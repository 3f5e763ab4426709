import json
from itertools import combinations
from pathlib import Path
from statistics import mean

import pytest

from grading.evaluation.estimates import interval, pass_at

REAL, SYNTHETIC = "patchbench-python-real-0001", "patchbench-python-synthetic-0001"
USAGE = {"prompt_tokens": 100, "completion_tokens": 7}


@pytest.fixture
def grade(command, demo):
    def run(*answers, flags=()):
        lines = (
            json.dumps({"instance_id": given, "sample": sample, "model_patch": patch, "usage": USAGE})
            for given, sample, patch in answers
        )
        Path("samples.jsonl").write_text("\n".join(lines))
        done = command("grade", demo.folder, "samples.jsonl", "--report=report.json", *flags)
        assert done.error is None
        return done.stderr, json.loads(Path("report.json").read_text())

    return run


@pytest.mark.parametrize("resolved", range(6))
def test_pass_at_k_is_the_share_of_draws_that_hold_a_fix(resolved):
    samples = [True] * resolved + [False] * (5 - resolved)
    for k in range(1, 6):
        assert pass_at(k, resolved, 5) == pytest.approx(mean(map(any, combinations(samples, k))))


def test_samples_are_graded_apart_and_added_ones_resume(demo, grade):
    first = [(REAL, 0, demo.real.gold_patch), (SYNTHETIC, 0, None)]
    _, single = grade(*first)
    assert (single["resolved_ids"], single["resolved_rate"], "samples" in single) == ([REAL], 0.5, False)

    more = [(REAL, 10, "prose"), (REAL, 2, None), (SYNTHETIC, 2, None), ("stranger", 3, "x")]
    said, found = grade(*more, *first)

    assert "Sample 0: Grading 0 rows; 2 kept" in said
    assert list(found["samples"]) == ["0", "2", "3", "10"]
    assert found["samples"]["0"]["rows"] == single["rows"]
    assert "apply_failed" in Path(found["samples"]["10"]["rows"][REAL]["log"]).read_text()
    assert found["resolved_rate"] == 1 / 8
    assert found["resolved_interval"] == list(interval(0.25, 2))
    assert found["pass_at_k"] == {"1": 1 / 8, "2": 2 / 8, "3": 3 / 8, "4": 4 / 8}
    assert found["resolved_samples"] == {REAL: 1, SYNTHETIC: 0}
    assert (found["counts"]["empty_patch"], found["counts"]["missing"]) == (3, 3)
    assert found["tokens"] == {"answers": 5, "prompt_tokens": 500, "completion_tokens": 35}
    assert {name: part["resolved_rate"] for name, part in found["by_source"].items()} == {
        "real": 0.25,
        "synthetic": 0,
    }
    assert found["by_language"]["python"]["pass_at_k"] == found["pass_at_k"]
    assert "pass@4 is 50.0%" in said
    assert "(unknown_ids): stranger." in said
    said, again = grade(*more, *first)
    assert (said.count("Grading 0 rows"), again) == (4, found)
    assert grade(*more, *first, flags=["--only", SYNTHETIC])[1]["counts"]["missing"] == 6
