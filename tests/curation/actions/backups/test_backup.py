import gzip
import io
import json

import pytest
from django.apps import apps
from django.contrib.auth import authenticate
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection

from curation.actions.accounts.tokens import add_token, find_token, new_secret
from curation.actions.backups.dump import back_up
from curation.actions.backups.file import BackupFile
from curation.actions.backups.restore import restore
from curation.actions.imports.files import queue_upload
from curation.actions.releases.creation import export_to
from curation.errors import Refused
from curation.jobs import work
from curation.models import Batch, Job, QueueName, Row, State, SuggestionKind
from tests.curation.actions.releases.rows import approved, files_of
from tests.support.builders import make_row, swe_bench_row
from tests.support.helping import replies, suggest

pytestmark = pytest.mark.django_db(transaction=True)


def everything():
    models = apps.get_app_config("curation").get_models()
    return {model: list(model._base_manager.order_by("pk").values()) for model in models if model is not Job}


def empty_the_database():
    tables = connection.introspection.django_table_names()
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables, reset_sequences=True))


@pytest.fixture
def backup(tmp_path):
    make_row()
    back_up(tmp_path / "bench.backup")
    return tmp_path / "bench.backup"


def test_all_comes_back_and_work_goes_on(admin, client, rf, helper, tmp_path):
    helper.script = [replies(quotes=["Discounts are far too large"])]
    assert suggest(SuggestionKind.LEAKS, approved()).status == "done"
    make_row(State.PENDING).jobs.update(status=Job.Status.RUNNING, group="elsewhere")
    queue_upload(admin, "rows.jsonl", io.BytesIO(json.dumps(swe_bench_row()).encode()))
    export_to(None, tmp_path / "before")
    deleted = Batch.objects.create().pk
    Batch.objects.filter(pk=deleted).delete()
    add_token(None, admin, "kept", token := new_secret())
    before = everything()
    # As an earlier release would have left it.
    call_command("migrate", "auth", "0011", verbosity=0)
    back_up(path := tmp_path / "bench.backup")
    assert path.stat().st_mode & 0o777 == 0o600
    with pytest.raises(Refused, match="not empty"):
        restore(path)
    assert everything() == before

    empty_the_database()
    # A failed login is no work that restoring would replace.
    client.post("/login/", {"username": "admin", "password": "too early"})
    restore(path)

    assert everything() == before
    call_command("migrate", "--check", verbosity=0)
    assert authenticate(rf.post("/login/"), username="admin", password="admin-password") == admin
    assert find_token(token).user == admin
    export_to(None, tmp_path / "after")
    assert files_of(tmp_path / "after") == files_of(tmp_path / "before")
    assert Batch.objects.create().pk == deleted + 1
    runs = Row.objects.get(state=State.PENDING).jobs.values_list("status", "losses")
    assert list(runs) == [("interrupted", 0), ("queued", 0)]
    work(QueueName.QUICK)
    assert Row.objects.last().pk == "patchbench-python-real-0003"


def test_a_bad_file_is_refused_by_name(backup):
    whole = backup.read_bytes()
    text = gzip.decompress(whole)
    faults = [
        (b"", "not a PatchBench backup"),
        (b'{"instance_id": 1}', "not a PatchBench backup"),
        (gzip.compress(b"[1]\n"), "not a PatchBench backup"),
        (whole[: len(whole) // 2], "cut short"),
        (whole[:-1], "cut short"),
        (gzip.compress(text.removesuffix(b"null\n")), "cut short"),
        (whole[:-8] + bytes(4) + whole[-4:], "damaged"),
        (whole + whole, "damaged"),
        (gzip.compress(text.replace(b'"format_version":1', b'"format_version":2')), "newer PatchBench"),
        (gzip.compress(text.replace(b'["curation","', b'["curation","9', 1)), "newer PatchBench"),
    ]
    for content, words in faults:
        backup.write_bytes(content)
        with pytest.raises(Refused, match=f"bench.backup .*{words}"):
            restore(backup)


def test_a_backup_replaces_nothing_and_a_failed_one_leaves_nothing(backup, monkeypatch):
    with pytest.raises(Refused, match="already exists"):
        back_up(backup)

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(Refused, match="No space left"):
        back_up(backup.with_name("second.backup"))
    assert list(backup.parent.iterdir()) == [backup]


def test_a_backup_goes_onto_a_disk_without_hard_links(backup, monkeypatch):
    def refuse(*_):
        raise OSError(1, "Operation not permitted")

    monkeypatch.setattr("os.link", refuse)
    back_up(second := backup.with_name("second.backup"))

    assert BackupFile(second).check().migrations == BackupFile(backup).check().migrations
    assert sorted(backup.parent.iterdir()) == [backup, second]


def test_a_failure_half_way_leaves_nothing(backup):
    text = gzip.decompress(backup.read_bytes())
    backup.write_bytes(gzip.compress(text.replace(b'"name":"curation_step"', b'"name":"other"')))
    empty_the_database()
    tables = connection.introspection.table_names()

    with pytest.raises(Refused, match="unexpected table"):
        restore(backup)

    assert connection.introspection.table_names() == tables
    assert not any(everything().values())
