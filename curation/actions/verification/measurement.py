"""The slow part of a job: verify and slice a task. Nothing here is stored."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from django.conf import settings

from curation.actions.verification.head_start import HeadStart
from curation.demo.files import ensure_demo
from curation.licences.detection import Finding, detect_licence
from curation.models import Measurement, Row
from curation.preview import originals_of
from curation.recipes.setup_files import MENDABLE, setup_files
from curation.slicing.window import slice_context
from grading.core.config import Config
from grading.core.errors import Dropped, RowError
from grading.core.log import Log
from grading.core.recipes import SavedRecipe
from grading.core.results import Loss, Verification
from grading.core.task import Task
from grading.verification.verifier import verify
from grading.workspace.git.tree import Tree, open_tree
from grading.workspace.sandbox.check import sandbox_problem


def measure(
    task: Task,
    issue_text: str,
    config: Config,
    log: Log,
    excused: tuple[str, ...],
    saved: Sequence[SavedRecipe],
    ahead: HeadStart,
) -> Measurement:
    def slicing(result: Verification) -> partial[Measurement]:
        needed = Verification(
            base_commit=result.base_commit,
            gold_patch=result.gold_patch,
            test_patch=result.test_patch,
            buggy_files=result.buggy_files,
            test_files=result.test_files,
            fail_to_pass=result.fail_to_pass,
        )
        return partial(_sliced, task, issue_text, config, needed)

    def foresee(likely: Verification) -> None:
        ahead.begin(slicing(likely), partial(read_licence, task, likely.base_commit, config))

    verification = verify(task, config, log, excused=excused, saved=saved, foresee=foresee)
    if verification.loss:
        return Measurement(verification=verification, setup_files=_setup_files(task, config, verification))
    try:
        measurement = ahead.result(slicing(verification))
    except RowError as error:
        loss = Loss(isinstance(error, Dropped), error.reason, error.sentence)
        return Measurement(verification=replace(verification, loss=loss))
    measurement.verification = verification
    return measurement


def _setup_files(task: Task, config: Config, verification: Verification) -> dict[str, str]:
    if verification.loss and verification.loss.reason in MENDABLE and verification.base_commit:
        with suppress(RowError):
            tree = open_tree(task.repo, verification.base_commit, config, Log())
            return setup_files(tree, task.language, verification.buggy_files)
    return {}


def _sliced(task: Task, issue_text: str, config: Config, verification: Verification) -> Measurement:
    buggy = open_buggy(task, verification.base_commit, config, Log())
    return Measurement(
        verification=verification,
        originals=originals_of(buggy, verification.gold_patch, verification.test_patch),
        context=slice_context(
            buggy,
            gold_patch=verification.gold_patch,
            issue_text=issue_text,
            test_files=verification.test_files,
            fail_to_pass=verification.fail_to_pass,
        ),
    )


def read_licence(task: Task, commit: str, config: Config) -> Finding:
    return detect_licence(open_tree(task.repo, commit or task.base_commit, config, Log()))


def open_buggy(task: Task, commit: str, config: Config, log: Log) -> Tree:
    tree = open_tree(task.repo, commit, config, log)
    return tree.patched(task.bug_patch) if task.bug_patch else tree


def config_for(row: Row) -> Config:
    config: Config = settings.HARNESS
    if not row.batch.demo:
        return config
    # The rows may have come from another home, in a backup. Its commits are the same everywhere.
    ensure_demo(settings.DEMO_REPOSITORIES)
    # The demo's code is our own, so it alone may run where the sandbox cannot.
    sandbox = config.sandbox and sandbox_problem() is None
    return replace(config, git_base=str(settings.DEMO_REPOSITORIES), sandbox=sandbox)
