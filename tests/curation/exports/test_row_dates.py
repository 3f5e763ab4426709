"""A row's date, from its file or its commit to a release, and back."""

import io
import json
from dataclasses import replace
from datetime import datetime
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from curation.actions.releases.rows import release_row, whole_rows
from curation.exports.comparison import compare_releases
from curation.exports.release import write_release
from curation.models import Row, State
from grading.core.config import Config
from grading.core.dates import DatedBy, row_date
from tests.curation.exports.rows import ROW
from tests.curation.sources.rows import json_lines, swe_bench, write
from tests.support.builders import make_row
from tests.support.repos import DATE, Repo

pytestmark = pytest.mark.django_db

WHEN = "2021-05-13T21:32:41Z"


def run_import(*arguments):
    call_command("import", *map(str, arguments), stderr=io.StringIO())


@pytest.mark.parametrize("by", DatedBy)
@pytest.mark.parametrize("part", ["", "swe-bench.jsonl"])
def test_importing_a_release_keeps_the_date_and_its_source(tmp_path, by, part):
    write_release([replace(ROW, source="real", bug_patch="", date=row_date(WHEN, by))], tmp_path / "release")

    run_import(tmp_path / "release" / part)

    line = json.loads((tmp_path / "release" / (part or "provenance.jsonl")).read_text())
    assert (line["created_at"], line["dated_by"]) == (WHEN, by)
    assert Row.objects.get().date == row_date(WHEN, by)


def test_a_row_has_not_changed_since_a_release_that_had_no_dates(tmp_path):
    for name in ("old", "new"):
        write_release([replace(ROW, date=row_date(WHEN, DatedBy.COMMIT))], tmp_path / name)
    line = json.loads((old := tmp_path / "old" / "provenance.jsonl").read_text())
    del line["created_at"], line["dated_by"]
    old.write_text(f"{json.dumps(line)}\n")

    assert compare_releases(tmp_path / "old", tmp_path / "new").unchanged == 1


def test_importing_a_file_again_gives_a_row_its_created_at_once(tmp_path):
    def date_after(*flags, **fields):
        run_import(write(tmp_path, json_lines([swe_bench(**fields)])), *flags)
        return Row.objects.get().date

    assert date_after() is None
    assert date_after("--dry-run", created_at=WHEN) is None
    assert date_after(created_at=WHEN, instance_id="a-backport") is None
    assert date_after(created_at="2020-01-01", dated_by="commit").by is DatedBy.COMMIT
    assert date_after(created_at=WHEN) == row_date(WHEN, DatedBy.CREATED_AT)
    assert date_after(created_at="2024-01-01") == row_date(WHEN, DatedBy.CREATED_AT)


def test_an_export_and_an_upgrade_date_the_rows_whose_commit_is_at_hand(tmp_path, settings):
    repo, settings.HARNESS = (
        Repo(tmp_path / "base"),
        Config(home=tmp_path / "home", git_base=str(tmp_path / "base")),
    )
    commit = repo.commit({"a.py": "a = 1\n"})
    rows = [make_row(state=State.APPROVED) for _ in range(3)]
    places = [(repo.name, commit), (repo.name, "f" * 40), ("gone/away", commit)]
    for row, (row.repo, base_commit) in zip(rows, places, strict=True):
        row.measurement.verification = replace(row.measurement.verification, base_commit=base_commit)
        row.measurement.save()
        row.save()
    expected = [row_date(datetime.fromisoformat(DATE), DatedBy.COMMIT), None, None]

    assert [release_row(row).date for row in whole_rows(rows)] == expected
    apps = MigrationLoader(None).project_state().apps
    import_module("curation.migrations.0016_row_dates").date_rows(
        apps, SimpleNamespace(connection=connection)
    )
    assert [row.date for row in Row.objects.all()] == expected
