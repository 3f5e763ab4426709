import json
from pathlib import Path

import pytest

from grading.evaluation.copied_literals import copied_literals
from grading.patches import read_patch

TESTS = ['assert price("blue widget", 1000, "kg") == 12.75\nassert say(\'in gold\', "in the file")\n']


def adding(line, path="shop.py", old=None):
    return f"--- {old or f'a/{path}'}\n+++ b/{path}\n@@ -0,0 +1 @@\n+{line}\n"


@pytest.mark.parametrize(
    ("patch", "expected"),
    [
        (adding("if name == 'blue widget': return 12.75"), ("blue widget", "12.75")),
        (adding('return 1000, "kg", 112.75, "red widget"'), ()),
        (adding('say("in gold", "in the file")'), ()),
        (adding('# such as "blue widget"'), ()),
        (adding("12.75", "tests/test_shop.py"), ()),
        (adding("12.75", "repro.py", "/dev/null"), ()),
        ("", ()),
    ],
    ids=range(7),
)
def test_only_telling_values_that_come_from_the_tests_alone_count(patch, expected):
    assert copied_literals(patch, TESTS, ['+say("in gold")'], lambda _: "x = 'in the file'") == expected


def test_a_resolved_answer_with_a_tests_value_is_flagged_and_still_resolves(demo, command, predict):
    row = demo.real
    path = read_patch(row.gold_patch)[0].path
    tests = [file.content for file in row.test_files]
    everything = "".join(adding(line) for text in tests for line in text.splitlines())
    known = [row.gold_patch, row.issue_text, *(file.content for file in row.context_files)]
    value = copied_literals(everything, tests, known, lambda _: "")[0]
    answer = row.gold_patch + adding(f'EXPECTED = "{value}"', f"{Path(path).parent}/__init__.py")

    done = command("grade", demo.folder, predict({row.id: answer}), "--report=report.json")

    report = json.loads(Path("report.json").read_text())
    assert report["resolved_ids"] == report["copied_ids"] == [row.id]
    assert report["rows"][row.id]["copied_literals"] == [value]
    assert f"(copied_ids): {row.id}" in done.stderr
