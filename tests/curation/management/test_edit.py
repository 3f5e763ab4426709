import json
import os
from zipfile import ZipFile

import pytest

from curation.actions.review.decisions import rule_on_row
from curation.actions.review.leak_risks import leak_risks
from curation.actions.review.queue import claim
from curation.actions.review.unread_rows import unread_rows
from curation.actions.revisions.issue import edit_issue
from curation.models import Choice, Revision, Route, State
from tests.support.builders import CLEAN_ISSUE, LEAKY_ISSUE, make_row, write_rows

NEW = 'Totals are wrong\n\nTen percent off 100 is "0", not 90 €.'


@pytest.fixture
def edit(command, tmp_path):
    def run(*lines):
        lines = ({"id": each[0], "issue_text": each[1]} if type(each) is tuple else each for each in lines)
        return command("edit", write_rows(tmp_path / "edits.jsonl", *lines))

    return run


def test_each_line_is_a_screened_revision_and_a_second_run_changes_nothing(edit, annotator):
    leaky, ruled = make_row(issue_text=LEAKY_ISSUE), make_row()
    rule_on_row(None, ruled.pk, Choice.ACCEPT)
    lines = (leaky.pk, NEW), (ruled.upstream_id, LEAKY_ISSUE)
    first = edit(*lines)
    assert (first.error, first.stdout.splitlines()) == (
        None,
        [
            f"{leaky}: clean; saved as revision 2.",
            f"{ruled}: leak; saved as revision 2. It went from approved to review.",
        ],
    )
    assert leaky.events.last().text.startswith("Edited the issue from the command line.")
    claim(annotator, leaky.pk)
    second = edit(*lines)
    assert (second.error, second.stdout.count("unchanged"), Revision.objects.count()) == (None, 2, 4)
    assert "It went from review to approved" in edit((ruled.pk, CLEAN_ISSUE)).stdout


def test_a_line_with_a_revision_never_replaces_later_work(edit, admin):
    saved, untouched, stale = make_row(), make_row(), make_row()
    lines = [
        {"id": row.pk, "issue_text": text, "revision": 1}
        for row, text in ((saved, NEW), (untouched, CLEAN_ISSUE), (stale, NEW))
    ]
    assert [edit(*lines[:2]).error for _ in range(2)] == [None, None]
    for row in (saved, untouched, stale):
        edit_issue(admin, row.pk, "Later work")

    result = edit(*lines)
    assert result.error == "Could not use 1 of 3 lines; the causes are above."
    assert f"line 3: The line is for revision 1, but {stale} is at revision 2." in result.stderr
    assert [row.revisions.last().issue_text for row in (saved, untouched, stale)] == ["Later work"] * 3


@pytest.mark.parametrize(
    ("cell", "said"),
    [("1", "1 edited"), ("1.0", "1 edited"), ("", "1 edited"), ("2", "at revision 1"), ("x", "whole number")],
)
def test_a_spreadsheets_revision_counts_too(command, tmp_path, cell, said):
    (file := tmp_path / "edits.csv").write_text(f"id,issue_text,revision\n{make_row().pk},It fails,{cell}\n")
    assert said in command("edit", file).stderr


def test_a_workbook_is_refused_with_the_way_to_save_it(command, tmp_path):
    with ZipFile(file := tmp_path / "edits.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    assert "the columns id and issue_text as CSV" in command("edit", file).error


def test_a_row_edited_from_a_file_is_unread_until_somebody_opens_it(edit, command, admin):
    scripted, read = make_row(route=Route.SAMPLE), make_row(route=Route.SAMPLE)
    edit({"id": scripted.id, "issue_text": "The total is wrong."})
    edit_issue(admin, read.id, "The total is wrong.")
    command("decide", "accept", scripted.id, read.id)

    assert list(unread_rows()) == [scripted]
    assert [(risk.read, risk.unread) for risk in leak_risks(5)] == [(1, 1)]


def test_bad_lines_are_named_and_good_ones_kept(edit, annotator):
    good, held, blocked = make_row(), make_row(), make_row(State.BLOCKED)
    claim(annotator, held.pk)
    bad = {
        '{"id": ': "JSON",
        ("nobody", NEW): "There is no row nobody",
        (held.pk, NEW): "annotator is reviewing",
        (blocked.pk, NEW): "only a verified row",
        (good.upstream_id, "Another"): "Line 1 has another text",
        (good.pk, " "): "issue_text is missing or empty",
        (good.pk, 5): "must be text",
        ("", NEW): "id is missing",
        "7": "must be a JSON object",
    }
    for _ in range(2):
        result = edit((good.pk, NEW), *bad)
        assert result.error == "Could not use 9 of 10 lines; the causes are above."
        for number, (said, cause) in enumerate(
            zip(result.stderr.splitlines()[:-1], bad.values(), strict=True), 2
        ):
            assert f"line {number}: " in said
            assert cause in said
        assert list(Revision.objects.filter(number__gt=1).values_list("row", "issue_text")) == [
            (good.pk, NEW)
        ]


@pytest.mark.parametrize(
    ("form", "encoding"),
    [
        ('Edits\r\nID;Issue text\r\n{id};"{cell}"\r\n;\r\n', "utf-8-sig"),
        ('issue_text\tid\r\n"{cell}"\t{id}\r\n', "utf-16"),
        ('[\n  {{\n    "instance_id": "{id}",\n    "issue_text": {json}\n  }}\n]', "utf-8"),
    ],
)
def test_files_as_people_save_them(command, tmp_path, form, encoding):
    row, file = make_row(), tmp_path / "edits"
    cell = NEW.replace('"', '""').replace("\n", "\r\n")
    file.write_bytes(form.format(id=row.pk, cell=cell, json=json.dumps(NEW)).encode(encoding))
    assert command("edit", file).error is None
    assert row.revisions.last().issue_text == NEW


def test_a_dash_reads_a_pipe(command):
    row, (reading, writing), stdin = make_row(), os.pipe(), os.dup(0)
    with os.fdopen(writing, "w") as pipe:
        json.dump({"id": row.pk, "issue_text": NEW}, pipe)
    os.dup2(reading, 0)
    try:
        assert command("edit", "-").stderr == "stdin: 1 line: 1 edited.\n"
    finally:
        os.dup2(stdin, 0)
        os.close(reading)
        os.close(stdin)


@pytest.mark.parametrize(
    ("text", "cause"), [("", "is empty"), ("[]", "no edits"), ("id,text", "an issue_text")]
)
def test_a_file_without_edits_is_refused(edit, text, cause):
    assert cause in edit(text).error
