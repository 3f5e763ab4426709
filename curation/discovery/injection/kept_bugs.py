"""Which planted bugs are kept, and the candidate that each becomes."""

from curation.issue_drafts.markdown import screened_draft
from curation.sources.candidate import Candidate, Source, TextKind
from curation.sources.parsed_row import ParsedRow, make_candidate
from grading.core.dates import DatedBy, row_date
from grading.core.task import Language, SourceFile
from grading.mutation.baseline import Effect
from grading.mutation.operators.bug import Bug
from grading.workspace.git.tree import Tree

ORIGIN = "injected"
MOST_FAILURES = 25

NO_SETUP = "Its tests cannot be run"
UNREACHED = "Not reached by a group of tests"
HANGS = "Hangs or crashes the tests"
DOES_NOT_COMPILE = "Does not compile or load"
SURVIVES = "Breaks no test"
BREAKS_TOO_MANY = "Breaks too many tests"
STEPS = (NO_SETUP, UNREACHED, HANGS, DOES_NOT_COMPILE, SURVIVES, BREAKS_TOO_MANY)


def objection(effect: Effect) -> str:
    """The step that skips the bug, or "" to keep it."""
    lost = len(effect.failures) + effect.missing
    if effect.hung or effect.cut_short:
        return HANGS
    if not effect.loads:
        return DOES_NOT_COMPILE
    if len(effect.failures) > MOST_FAILURES or 2 * lost > effect.passed_before:
        return BREAKS_TOO_MANY
    return "" if effect.failures else SURVIVES


def candidate_of(
    bug: Bug, sound: Tree, buggy: Tree, language: Language, effect: Effect, test_paths: tuple[str, ...]
) -> Candidate:
    """It brings no id, so it gets a digest, which tells nothing of the bug's place or kind."""
    tests = [SourceFile(path, buggy.text(path) or "") for path in test_paths]
    gold_patch = buggy.diff(sound)
    originals = {bug.path: buggy.text(bug.path) or ""}
    row = ParsedRow(
        origin=ORIGIN,
        source=Source.SYNTHETIC,
        repo=sound.repo,
        base_commit=sound.commit,
        issue_text=screened_draft(effect.failures, tests, gold_patch, originals),
        text_kind=TextKind.GENERATED,
        bug_patch=sound.diff(buggy),
        gold_patch=gold_patch,
        fail_to_pass=tuple(effect.failures),
        # Not today: the fix restores code that could be read since this commit, if not before.
        date=row_date(sound.date, DatedBy.COMMIT),
    )
    return make_candidate(row, 0, ORIGIN, language)
