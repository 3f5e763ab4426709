import io
import shutil
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from curation.actions.releases.rows import release_row
from curation.exports.archive import Part, stream_zip
from curation.exports.release import write_release
from curation.exports.row import HelpedWith, ModelHelp
from curation.jobs import work
from curation.licences.datasets import COMMUNITY_TERMS
from curation.licences.terms import Terms
from curation.models import QueueName, Row, State
from tests.curation.exports.rows import ROW, VERIFIED
from tests.support.builders import make_row

pytestmark = pytest.mark.django_db

FILES = ["release/manifest.json", "release/tasks.jsonl", "release/gold.jsonl", "release/provenance.jsonl"]


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    helped = [ModelHelp(part, f"a model for {part}") for part in HelpedWith]
    write_release(
        [replace(ROW, terms=Terms("MIT", COMMUNITY_TERMS), model_help=helped)], tmp_path / "release"
    )
    for part in Part:
        (tmp_path / f"{part}.zip").write_bytes(b"".join(stream_zip(tmp_path / "release", part)))
    return tmp_path


def run_import(*arguments, stderr=None):
    stderr = stderr or io.StringIO()
    call_command("import", *map(str, arguments), stderr=stderr)
    return stderr.getvalue()


def refusal(*arguments):
    with pytest.raises(CommandError):
        run_import(*arguments, stderr=(stderr := io.StringIO()))
    assert not Row.objects.exists()
    return stderr.getvalue()


@pytest.mark.parametrize(
    "paths", [["release"], ["whole.zip"], ["gold.zip", "public.zip"], [*FILES, "release/README.md"]]
)
def test_a_row_keeps_what_provenance_holds(downloads, paths):
    run_import(*paths)

    row = Row.objects.get()
    task, revision = row.submission.task, row.current_revision()
    assert (row.upstream_id, row.origin, row.source) == (ROW.upstream_id, ROW.origin, ROW.source)
    assert (task.test_patch, task.bug_patch) == (VERIFIED.test_patch, ROW.bug_patch)
    assert (task.recipe, task.env_setup_cmds) == (VERIFIED.environment.recipe, ROW.stated_setup)
    assert (revision.text_kind, revision.redacted_tests) == (ROW.text_kind, ROW.redacted_tests)
    assert (row.terms.dataset, revision.issue_model) == (COMMUNITY_TERMS, "a model for issue_text")


def test_the_home_that_made_a_release_gains_nothing_from_it(tmp_path):
    row = make_row(State.APPROVED)
    write_release([release_row(row)], tmp_path / "release")

    assert f"repeats {row.id}" in run_import(tmp_path / "release")
    assert Row.objects.count() == 1


def test_a_changed_file_is_refused_in_a_folder_and_in_an_archive(downloads):
    with (downloads / "release" / "gold.jsonl").open("a") as file:
        file.write("\n")
    shutil.make_archive("changed", "zip", base_dir="release")

    assert "gold.jsonl does not match its checksum" in refusal("release")
    assert "changed.zip: gold.jsonl does not match its checksum" in refusal("changed.zip")


def test_parts_that_make_no_release_are_refused(downloads):
    write_release([replace(ROW, id="another")], downloads / "other")
    (downloads / "half.zip").write_bytes((downloads / "whole.zip").read_bytes()[:900])

    assert "lacks gold.jsonl and provenance.jsonl" in refusal("public.zip")
    assert "only the public part" in refusal(shutil.unpack_archive("public.zip", "open") or "open")
    assert "two different manifest.json" in refusal("gold.zip", "other/manifest.json", "other/tasks.jsonl")
    assert "damaged or cut short" in refusal("half.zip")


def test_the_two_archives_can_be_uploaded_together(downloads, client, admin):
    client.force_login(admin)

    def upload(*names):
        files = [SimpleUploadedFile(name, (downloads / name).read_bytes()) for name in names]
        return client.post("/imports/", {"file": files})

    (downloads / "rows.jsonl").write_text("{}")
    assert "parts of one release" in upload("public.zip", "rows.jsonl").text
    upload("public.zip", "gold.zip")
    work(QueueName.QUICK)

    assert Row.objects.get().batch.name == "public.zip + gold.zip"
