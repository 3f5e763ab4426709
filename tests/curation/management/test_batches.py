import io

import pytest

from curation.actions.imports.batches import ACTIONS
from curation.actions.imports.files import import_upload, queue_upload
from curation.actions.imports.new_rows import add_rows
from curation.models import Batch, Decision, Job, QueueName, Row, State
from curation.queue.claims import Superseded, claim_next, holding
from curation.sources.reader import read_rows
from curation.sources.selection import Selection
from tests.support.builders import diff, make_row, swe_bench_row, write_rows

GO = {"patch": diff("prices.go", "a\n", "b\n"), "test_patch": ""}
C = {"patch": diff("prices.c", "a\n", "b\n"), "test_patch": ""}
MIXED = [
    swe_bench_row(1),
    swe_bench_row(2),
    swe_bench_row(3, repo="Other/Shop", **GO),
    swe_bench_row(4, repo="swesmith/acme__prices.0123abcd"),
    swe_bench_row(5, repo="other/kernel", **C),
]


def numbers():
    return [int(row.upstream_id.rpartition("-")[2]) for row in Row.objects.all()]


@pytest.fixture
def batches(command, tmp_path):
    for number in (1, 2):
        command("import", write_rows(tmp_path / "rows.jsonl", swe_bench_row(number)))
    return list(Batch.objects.order_by("id"))


@pytest.mark.parametrize(
    ("options", "taken"),
    [
        ("--repo other/shop", [3]),
        ("--repo ACME/*", [1, 2, 4]),
        ("--language go", [3]),
        ("--language go,python --limit-per-repo 1", [1, 3]),
        ("--limit 2", [1, 2]),
    ],
)
def test_filters_and_limits_choose_rows_and_excuse_the_rest(command, tmp_path, options, taken):
    result = command("import", write_rows(tmp_path / "rows.jsonl", *MIXED), *options.split())

    assert (numbers(), result.error) == (taken, None)


def test_a_limit_spans_the_files_and_counts_new_rows(command, tmp_path):
    files = [write_rows(tmp_path / f"{n}.jsonl", swe_bench_row(n), swe_bench_row(n + 1)) for n in (1, 3, 5)]

    command("import", *files, "--limit", 3)
    assert numbers() == [1, 2, 3]
    command("import", *files, "--limit", 1)
    assert numbers() == [1, 2, 3, 4]


def test_the_language_can_be_set(command, tmp_path):
    command("import", write_rows(tmp_path / "rows.jsonl", swe_bench_row(**C)), "--set-language", "Python")

    assert Row.objects.get().id == "patchbench-python-real-0001"


def test_a_paused_batch_waits_and_lets_process_end(command, batches):
    command("batches", "pause", *(batch.pk for batch in batches))

    assert claim_next(QueueName.VERIFY) is None
    assert "Paused batches hold 2 pending rows" in command("process").stderr
    assert command("batches").stdout.count("paused") == 2
    command("batches", "resume", batches[1].pk)
    assert claim_next(QueueName.VERIFY).row.batch == batches[1]


def test_the_batch_prioritised_last_goes_first(command, batches):
    for batch in batches:
        command("batches", "prioritise", batch.pk)

    assert [claim_next(QueueName.VERIFY).row.batch for _ in batches] == batches[::-1]


def test_withdrawing_keeps_decisions_stops_runs_and_retires_ids(command, batches, tmp_path):
    running = claim_next(QueueName.VERIFY)
    decided, edited = make_row(batch=batches[0]), make_row(batch=batches[0], revision_number=2)
    make_row(batch=batches[0])
    command("decide", "reject", decided.id, "--reason", "Vague.")

    assert "2 removed, 2 kept" in command("batches", "withdraw", batches[0].pk).stderr

    assert list(batches[0].rows.all()) == [decided, edited]
    assert Decision.objects.get().row == decided
    with pytest.raises(Superseded), holding(running):
        pass
    command("import", write_rows(tmp_path / "rows.jsonl", swe_bench_row(1)))
    assert Row.objects.get(state=State.PENDING, upstream_id="acme__prices-1").id.endswith("-0006")


def test_an_unknown_batch_is_named(command):
    assert "no batch 9" in command("batches", "pause", 9).error


@pytest.fixture
def upload(db, django_user_model, tmp_path):
    path = write_rows(tmp_path / "rows.jsonl", *map(swe_bench_row, range(4)))
    user = django_user_model.objects.create(username="admin")
    queue_upload(user, path.name, io.BytesIO(path.read_bytes()), selection=Selection(limit=3))
    job = claim_next(QueueName.QUICK)
    return job, job.batch, path


@pytest.mark.parametrize(("action", "state", "rows"), [("pause", "paused", 3), ("withdraw", "withdrawn", 0)])
def test_a_batch_can_be_steered_while_it_is_read(upload, action, state, rows):
    job, batch, _ = upload
    ACTIONS[action](None, batch.pk)

    import_upload(job, batch)

    assert (Batch.objects.listed().get().steering, Row.objects.count()) == (state, rows)
    assert not Job.objects.due().exists()


def test_a_second_attempt_at_an_upload_keeps_to_its_limit(upload):
    job, batch, path = upload
    add_rows(batch, list(read_rows(path))[:2])

    import_upload(job, batch)

    assert (numbers(), batch.added, batch.repeats) == ([0, 1, 2], 3, 0)


def test_a_batch_with_nothing_pending_cannot_be_prioritised(command, tmp_path):
    command("import", tmp_path / "missing.jsonl")
    assert "failed" in command("batches").stdout
    assert "no pending row" in command("batches", "prioritise", Batch.objects.get().pk).error
