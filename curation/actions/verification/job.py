"""A verifying job: from a pending row to review, approval, or a reason why not."""

from collections.abc import Callable
from functools import partial

from curation.actions.history import record
from curation.actions.licences import licence_for
from curation.actions.row_states import current_row, move_row
from curation.actions.verification.dates import commit_date
from curation.actions.verification.head_start import HeadStart
from curation.actions.verification.holds import day_if_at_risk, group_holding, held_loss, hold, note_result
from curation.actions.verification.learned_recipes import learn, saved_recipes_for
from curation.actions.verification.measurement import config_for, measure, read_licence
from curation.actions.verification.opinions import with_opinions
from curation.actions.verification.rechecks import settle_recheck
from curation.actions.verification.spot_check import route_row
from curation.actions.verification.staleness import written_recipe
from curation.models import Event, Job, Measurement, Revision, Row, State
from curation.queue.claims import finishing, holding
from curation.queue.stored_log import StoredLog
from curation.screening.public.evidence import screen_public, with_public
from curation.screening.verdict import screen
from curation.sources.checks import storable
from grading.core.log import Phase
from grading.core.results import Loss, Verification
from grading.verification.verifier import CONTRACT_VERSION
from grading.workspace.disk.scratch import leaving_scratch_behind


def verify_row(job: Job, row: Row, then: Callable[[Row], None] = lambda row: None) -> None:
    """`then` is called in the transaction that ends the job."""
    issue_text = row.current_revision().issue_text
    log, saved = StoredLog(job), saved_recipes_for(row)
    if _held_back(job, row, log):
        return
    task, config, ahead = row.submission.task, config_for(row), HeadStart()
    with leaving_scratch_behind():
        measurement = measure(task, issue_text, config, log, row.submission.excused, saved, ahead)
    measurement.contract_version = CONTRACT_VERSION
    measurement.written_recipe = written_recipe(saved, log.tried.day if log.tried else None)
    loss, commit = measurement.verification.loss, measurement.verification.base_commit
    finding = None if loss else ahead.result(partial(read_licence, task, commit, config))
    date = row.date or commit_date(row, commit)
    with finishing(job, *((loss.reason, loss.sentence) if loss else ())):
        row = current_row(row.pk)
        row.date = row.date or date
        if finding:
            row.licence = licence_for(row.repo, finding)
        measurement.row = row
        measurement.save()
        if loss:
            _blame(job, loss.test, measurement)
            lose_row(row, loss)
        else:
            _pass_row(row, measurement)
            if log.tried and not measurement.verification.unconfirmed:
                learn(row, log.tried)
        note_result(job, row, log.tried.day if log.tried else None, loss)
        then(row)


def _held_back(job: Job, row: Row, log: StoredLog) -> bool:
    if not (day := day_if_at_risk(row, log)):
        return False
    # One transaction, so that no row is held behind a group that has just been retried or mended.
    with holding(job):
        if not (group := group_holding(row, day)):
            return False
        loss = held_loss(group)
        log.note(Phase.SETUP, "Hold the row back", loss.sentence)
        with finishing(job, loss.reason, loss.sentence):
            hold(row, day, group)
            lose_row(current_row(row.pk), loss)
    return True


def lose_row(row: Row, loss: Loss) -> None:
    row.reason, row.sentence = loss.reason, storable(loss.sentence)
    row.fail_to_pass_count = row.pass_to_pass_count = 0
    move_row(row, State.DROPPED if loss.dropped else State.BLOCKED)
    record(row, None, Event.Kind.DROPPED if loss.dropped else Event.Kind.BLOCKED, loss.sentence)


def screen_revision(row: Row, revision: Revision, measurement: Measurement) -> None:
    """Saves the revision; the caller saves the row."""
    public, originals = revision.published(measurement.verification), measurement.originals
    by_rules = with_public(
        screen(revision.issue_text, public.gold_patch, originals, upstream_id=row.upstream_id),
        screen_public(
            public.gold_patch,
            originals,
            test_files=public.test_files,
            test_patch=public.test_patch,
            test_cmds=public.test_cmds,
            fail_to_pass=public.fail_to_pass,
        ),
    )
    revision.screening = screening = with_opinions(row, revision.issue_text, by_rules)
    revision.save()
    row.leak, row.leak_score = screening.verdict, screening.score


def _blame(job: Job, test: str, measurement: Measurement) -> None:
    """Kept with the job, because the next one replaces the measurement."""
    statuses = list(measurement.verification.statuses.get(test, ()))
    Job.objects.filter(pk=job.pk).update(blamed_test=storable(test), blamed_statuses=statuses)


def _pass_row(row: Row, measurement: Measurement) -> None:
    verification = measurement.verification
    row.fail_to_pass_count = len(verification.fail_to_pass)
    row.pass_to_pass_count = len(verification.all_pass_to_pass)
    counts = f"{row.fail_to_pass_count} fail_to_pass and {row.pass_to_pass_count} pass_to_pass tests"
    record(row, None, Event.Kind.VERIFIED, f"Verified, with {counts}.")
    revision = row.current_revision()
    _note_carried_over(row, revision, verification)
    screen_revision(row, revision, measurement)
    if row.submission.approved_result:
        settle_recheck(row, revision, measurement)
    else:
        route_row(row, revision, verification)


def _note_carried_over(row: Row, revision: Revision, verification: Verification) -> None:
    if revision.context:
        record(row, None, Event.Kind.VERIFIED, "Kept the context as a reviewer changed it.")
    if revision.lapsed_redactions(verification):
        text = "A redacted test file or command has changed, so its new text was screened unredacted."
        record(row, None, Event.Kind.VERIFIED, text)
