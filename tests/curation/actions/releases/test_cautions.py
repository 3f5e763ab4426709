"""Rows that another row exposes, and rows that went into chats."""

import json
from dataclasses import replace

import pytest

from curation.actions.releases.absences import recorded_causes
from curation.actions.releases.chosen_rows import choose_rows
from curation.models import Measurement, Release
from curation.models.releases import Plan
from curation.slicing.context import Context
from grading.core.task import SourceFile
from tests.curation.actions.releases.rows import approved
from tests.support.builders import BUGGY, CONTEXT, FIXED, VERIFICATION, diff, swe_bench_row, write_rows

pytestmark = pytest.mark.django_db

SHOWS_FIX = Context((replace(CONTEXT.files[0], content=FIXED),))
LATER = replace(VERIFICATION, gold_patch=diff("prices.py", FIXED, FIXED.replace("=0", "=5")))


def later_row(**fields):
    return approved(
        **{"verification": LATER, "context": SHOWS_FIX, "originals": {"prices.py": FIXED}} | fields
    )


def cautioned(**plan):
    return [each.id for each in choose_rows(Plan(**plan)).cautions]


def test_exposed_rows_are_counted_or_left_out_with_the_reason(command, as_admin, tmp_path):
    later, early = later_row(), approved()
    sentence = f"Its fix can be read in {later.id}."

    assert f"{early.id} would go in. {sentence}" in command("export", tmp_path, "--dry-run").stderr
    assert sentence in as_admin.get("/releases/gate/").text
    assert "another row shows the fix: 1" in as_admin.get("/releases/preview/").text
    assert "in another row: 1." in command("export", tmp_path / "all").stderr
    assert "context or test files: 1." in (tmp_path / "all/README.md").read_text()
    assert sentence in as_admin.get(Release.objects.get().get_absolute_url()).text

    held = json.loads(command("export", tmp_path, "--dry-run", "--without-exposed").stdout)
    assert (held["id"], held["hold"]) == (early.id, "exposed")
    assert "Allow exposed rows" in as_admin.get("/releases/gate/?without_exposed=on").text
    command("export", tmp_path / "some", "--without-exposed")
    card = (tmp_path / "some/README.md").read_text()
    assert "context or test files: 0." in card and "shows another's fix: 1" in card
    assert recorded_causes(Release.objects.first())[early.id].endswith(sentence)


def test_only_rows_of_the_same_release_and_repository_count():
    early = approved()
    later_row(repo="other/prices")
    later_row(disputed=True)
    assert cautioned() == []
    assert early in choose_rows(Plan(without_exposed=True)).rows
    later_row(source="synthetic")
    assert (cautioned(), cautioned(source="real")) == ([early.id], [])


def test_what_counts_is_what_is_published_at_present():
    early, later = approved(), later_row()
    assert cautioned() == [early.id]
    revision = later.current_revision()
    revision.pk, revision.number, revision.context = None, 2, Context(())
    revision.save()
    later.revision_number = 2
    later.save()
    assert cautioned() == []
    measured = Measurement.objects.get(row=later)
    measured.verification = replace(LATER, test_files=(SourceFile("prices.py", FIXED),))
    measured.save()
    assert cautioned() == [early.id]


def test_stored_rows_that_gave_chats_are_counted_or_left_out(command, tmp_path):
    used, unused = approved(), approved(issue_text="")
    assert command("sft", tmp_path / "chats").error is None

    assert "fine-tuning chats: 1." in command("export", tmp_path / "all").stderr
    assert "gone into fine-tuning chats: 1." in (tmp_path / "all/README.md").read_text()
    command("export", tmp_path / "some", "--without-trained")
    release = Release.objects.first()
    assert [row.row_id for row in release.rows.all()] == [unused.id]
    assert recorded_causes(release) == {used.id: "In fine-tuning chats. It went into the chats in “chats”."}


def test_chats_from_a_file_count_once_recorded_even_for_rows_that_come_later(command, tmp_path):
    oracle = f"[start of prices.py]\n{BUGGY}\n[end of prices.py]"
    rows = write_rows(tmp_path / "rows.jsonl", swe_bench_row(text=oracle))
    assert "--record" in command("sft", tmp_path / "chats", "--from", rows).stderr
    for _ in range(2):
        assert "Recorded 1 row " in command("sft", tmp_path / "chats", "--record").stderr

    same = approved(upstream_id="ACME__prices-1")
    approved(upstream_id="acme__prices-1", repo="other/prices")
    assert cautioned() == [same.id]


def test_only_chats_are_recorded(command, tmp_path):
    assert "has no train.jsonl.gz" in command("sft", tmp_path, "--record").error
    write_rows(tmp_path / "train.jsonl", {"messages": []})
    assert "train.jsonl: Line 1 is not a chat" in command("sft", tmp_path, "--record").error
    assert "no other flag" in command("sft", tmp_path, "--record", "--language", "go").error
