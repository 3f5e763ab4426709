"""How many answers that were published as resolved are flagged for values from the tests. Runs no tests."""

import argparse
import json
import subprocess
from functools import partial
from pathlib import Path

from grading.evaluation.copied_literals import copied_literals
from grading.evaluation.predictions import read_predictions
from grading.patches import LineChange, read_patch
from grading.patches.encoding import decode


def text_at(clone: Path, commit: str, path: str) -> str:
    command = ["git", "-C", str(clone), "show", f"{commit}:{path}"]
    return decode(subprocess.run(command, capture_output=True, check=True).stdout)


def flagged(row: dict[str, str], answer: str, clones: Path) -> tuple[str, ...]:
    buggy_text = partial(text_at, clones / row["repo"], row["base_commit"])
    files = read_patch(row["test_patch"])
    tests = [buggy_text(file.old_path) for file in files if file.old_path]
    lines = (line for file in files for hunk in file.hunks for line in hunk.lines)
    tests += [line.text for line in lines if line.change is LineChange.ADDED]
    return copied_literals(answer, tests, (row["patch"], row["problem_statement"]), buggy_text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path, help="SWE-bench rows as JSON Lines")
    parser.add_argument("verdicts", type=Path, help="the predictions files that it names are beside it")
    parser.add_argument("clones", type=Path, help="a folder of OWNER/NAME repositories")
    options = parser.parse_args()
    rows = {row["instance_id"]: row for row in map(json.loads, options.rows.read_bytes().splitlines())}
    verdicts = [
        each for each in map(json.loads, options.verdicts.read_bytes().splitlines()) if each["resolved"]
    ]
    alarms = 0
    for verdict in verdicts:
        name, given = verdict["predictions"], verdict["instance_id"]
        answer = read_predictions(options.verdicts.with_name(name)).answers[given]
        if literals := flagged(rows[given], answer, options.clones):
            alarms += 1
            print(name, given, literals)
    print(f"Flagged {alarms} of {len(verdicts)} resolved answers.")


if __name__ == "__main__":
    main()
