import sys

from benchmarks import leaks
from tests.support.builders import swe_bench_row, write_rows
from tests.support.helping import NAME, helping, replies
from tests.support.model_server import answers


def test_the_model_is_scored_alone_and_with_the_rules(tmp_path, monkeypatch, capsys):
    labels = {"function_location": "", "line_location": "", "solution_in_description": "Complete steps in NL"}
    rows = write_rows(tmp_path / "rows.jsonl", *(swe_bench_row(number, labels=labels) for number in (1, 2)))
    monkeypatch.setenv("PATCHBENCH_HOME", str(tmp_path))
    monkeypatch.setattr(sys, "argv", ["leaks", str(rows), "--diff-only", "--model"])
    with helping(monkeypatch) as server:
        server.script = [replies(quotes=["far too large", "invented"]), answers("No.")]
        leaks.main()

    rules, model, both = capsys.readouterr().out.split("\n## ")[1:]
    assert f"{NAME} answered for 1 rows and failed on 1. Quotes kept: 1. Discarded: 1." in model
    assert "| all | 2 of 2 | 0.000 |" in rules
    assert all("| all | 2 of 2 | 0.500 |" in each for each in (model, both))
