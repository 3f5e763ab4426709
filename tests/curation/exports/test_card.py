import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import yaml
from markdown_it import MarkdownIt

from curation.exports.card import About, LeakBound
from curation.exports.manifest import PRIVATE_FILES
from curation.exports.publication import Publication
from curation.exports.release import write_release
from curation.licences.datasets import COMMUNITY_TERMS
from curation.licences.terms import Terms
from grading.core.task import Language
from tests.curation.exports.rows import ROW, only_line, verified

LOAD = """
import datasets, json, sys
for folder in sys.argv[1:]:
    for name in datasets.get_dataset_config_names(folder):
        rows = datasets.load_dataset(folder, name)["test"]
        print(json.dumps([rows.to_list(), str(rows.data.schema.types[3]), rows.info.citation]))
"""
ODD = "# Bügs {counts}\n---\nconfigs: []\n\n````\n<b>[x](y)</b>"


def card(folder, rows, about):
    write_release(rows, folder, about)
    _, front, body = (folder / "README.md").read_text().split("---\n", 2)
    return yaml.safe_load(front), body


def test_datasets_loads_every_config_that_the_published_files_declare(tmp_path):
    # Folders of one name share a place in the library's cache.
    whole, public = tmp_path / "a" / "release", tmp_path / "b" / "release"
    write_release([verified(pass_to_pass=())], whole, About(publication=Publication(True, ODD, ODD, "a: b")))
    write_release([replace(ROW, issue_text="Another.")], public)
    makers = shutil.copytree(public, tmp_path / "c" / "release")
    for name in PRIVATE_FILES:
        (public / name).unlink()
    offline = {"HF_HOME": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}

    command = [sys.executable, "-c", LOAD, whole, public, makers]
    run = subprocess.run(command, env=os.environ | offline, capture_output=True, text=True)

    assert run.returncode == 0, run.stderr
    (tasks, _, citation), (gold, empty_lists_type, _), (public_tasks, *_), _, (private_gold, *_) = map(
        json.loads, run.stdout.splitlines()
    )
    assert tasks == [only_line(whole / "tasks.jsonl")]
    assert gold == [only_line(whole / "gold.jsonl")]
    assert public_tasks == [only_line(public / "tasks.jsonl")]
    assert private_gold == [only_line(makers / "gold.jsonl")]
    assert empty_lists_type.endswith(": string>")
    assert citation == ODD


def test_the_card_says_how_to_evaluate_with_gold_or_without(tmp_path):
    _, closed = card(tmp_path / "closed", [ROW], About())
    _, opened = card(tmp_path / "open", [ROW], About(publication=Publication(publish_gold=True)))
    assert "Send the maker `predictions.jsonl`" in closed and '"gold"' not in closed
    assert all(f"\npatchbench {name} " in opened for name in ("predict", "grade", "exec"))
    assert "the maker only" not in opened


def test_the_makers_texts_stay_text(tmp_path):
    front, body = card(tmp_path / "r", [ROW], About(publication=Publication(False, ODD, ODD, "``` a_b: *")))

    assert (front["canary"], front["dataset_info"][0]["description"]) == ("``` a_b: *", ODD)
    tokens = MarkdownIt().parse(body)
    paragraphs = [[(part.type, part.content) for part in tokens[at].children] for at in (4, 7)]
    assert paragraphs == [[("text", " ".join(each.split()))] for each in ODD.split("\n\n")]
    assert [each.content for each in tokens if each.type == "fence"][-2:] == ["``` a_b: *\n", f"{ODD}\n"]


def test_the_card_gives_counts_reading_licences_and_the_warning(tmp_path):
    terms = Terms("GPL-3.0-only", COMMUNITY_TERMS, settled=True)
    other = replace(ROW, id="b", source="real", origin="mine", repo="a/b", approval="person", terms=terms)
    bounds = [LeakBound(Language.PYTHON, 50, 1, 9.2), LeakBound(Language.GO, 5, 0, 45.1)]

    _, body = card(tmp_path / "r", [ROW, other], About("v1", ["At most 5 a repository."], 3, 1, bounds))

    for expected in (
        "| Python | 1 | 1 | 2 |",
        "- At most 5 a repository",
        "| By a person who read the row | 1 |",
        "as released: 0 `clean`, 0 `suspect`, 2 `leak`.",
        "People who read rows: 3.",
        "| Python | 50 | 1 | 9.2% |",
        f"| mine | {COMMUNITY_TERMS} | Multi-SWE-bench",
        "| a/b | GPL-3.0-only (stated by an admin) | copyleft | 1 |",
        "permissive licence** (copyleft: 1)",
        "Cloning a synthetic row's repository shows the answer",
    ):
        assert expected in body
    assert "| Go |" not in body


def test_users_text_stays_text(tmp_path):
    text = "1. a|<b>{rows} ![x](y) `z`\n---\nconfigs: [] &amp; #"
    flat = " ".join(text.split())

    front, body = card(tmp_path / "r", [replace(ROW, origin=text)], About(text, [text]))

    assert front["pretty_name"] == f"PatchBench {flat}"
    assert len(front["configs"]) == 1
    lines = [token.children for token in MarkdownIt().enable("table").parse(body) if token.children]
    shown = [[(part.type, part.content) for part in line] for line in lines if "{rows}" in str(line)]
    assert shown == [[("text", start + flat)] for start in ("PatchBench ", "", "")]


def test_the_card_counts_the_issues_that_no_user_wrote(tmp_path):
    report, mined = (replace(ROW, id=kind, text_kind=kind) for kind in ("report", "commit_message"))
    _, mixed = card(tmp_path / "mixed", [ROW, mined, report], About("v1"))
    _, plain = card(tmp_path / "plain", [report], About("v1"))
    assert "a user's report: 1 taken from the fix's commit message, 1 generated by a program." in mixed
    assert "a user's report" not in plain
