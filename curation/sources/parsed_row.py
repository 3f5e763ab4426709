"""What a format says about a row, and the checks that make a candidate of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from curation.licences.datasets import COMMUNITY_TERMS, dataset_licence
from curation.sources import checks
from curation.sources.candidate import Candidate, Source, TextKind
from curation.sources.language import infer_language
from curation.sources.origins import PRO_ID, checked_origin, released_origin
from curation.sources.same_fix import fingerprint, marks
from grading.core.dates import RowDate
from grading.core.task import FIRST_COMMIT, Language, SourceFile, Task

# The origin of rows whose text is a commit message.
FROM_HISTORY = "mined-offline"


@dataclass(frozen=True)
class ParsedRow:
    origin: str
    repo: str
    # None for the repository's first commit.
    base_commit: str | None
    issue_text: str
    gold_patch: str
    upstream_id: str = ""
    source: Source = Source.REAL
    text_kind: TextKind = TextKind.REPORT
    stated_language: str = ""
    # For a shape that sister datasets in several languages share.
    origin_by_language: Mapping[Language, str] = field(default_factory=dict)
    # The dataset whose own format the row is in.
    shown_origin: str = ""
    test_patch: str = ""
    test_files: tuple[SourceFile, ...] = ()
    bug_patch: str = ""
    fail_to_pass: tuple[str, ...] = ()
    pass_to_pass: tuple[str, ...] = ()
    command_hints: tuple[str, ...] = ()
    setup_hints: tuple[str, ...] = ()
    env_setup_cmds: tuple[str, ...] = ()
    date: RowDate | None = None
    # Only a release has these.
    released: bool = False
    recipe: dict[str, object] = field(default_factory=dict)
    redacted_tests: dict[str, str] = field(default_factory=dict)
    issue_model: str = ""
    community_terms: bool = False


def make_candidate(row: ParsedRow, line: int, origin: str, language: Language | None) -> Candidate:
    checks.check_issue(row.issue_text)
    fix = checks.check_patch("The fix", row.gold_patch)
    tests = checks.check_patch("test_patch", row.test_patch)
    bug = checks.check_patch("bug_patch", row.bug_patch)
    test_paths = [file.path for file in tests] + [file.path for file in row.test_files]
    task = _make_task(row, language or infer_language(fix, test_paths, row.stated_language))
    identity = fingerprint(task, fix, tests, bug)
    upstream_id = row.upstream_id or id_in(task.repo, identity[:10])
    origin = checked_origin(origin or _own_origin(row, task.language), row.shown_origin, upstream_id)
    return Candidate(
        line=line,
        upstream_id=checks.check_label("The id", upstream_id, checks.MAX_ID),
        origin=checks.check_label("origin", origin, checks.MAX_ORIGIN),
        source=row.source,
        issue_text=checks.storable(row.issue_text),
        text_kind=_text_kind(row),
        task=task,
        fingerprint=identity,
        marks=marks(task, row.source, upstream_id, fix, tests),
        named=bool(row.upstream_id),
        released=row.released,
        redacted_tests=row.redacted_tests,
        issue_model=row.issue_model,
        community_terms=row.community_terms or dataset_licence(row.origin) == COMMUNITY_TERMS,
        date=row.date,
    )


def _own_origin(row: ParsedRow, language: Language) -> str:
    if row.released and not PRO_ID.fullmatch(row.upstream_id):
        return released_origin(row.origin, language)
    return row.origin_by_language.get(language, row.origin)


def _make_task(row: ParsedRow, language: Language) -> Task:
    checks.check_test_files(row.test_files)
    checks.check_lines("A test's name", row.fail_to_pass + row.pass_to_pass)
    checks.check_lines("A command", row.command_hints + row.env_setup_cmds)
    return Task(
        language=language,
        repo=checks.check_repo(row.repo),
        base_commit=FIRST_COMMIT if row.base_commit is None else checks.check_commit(row.base_commit),
        gold_patch=row.gold_patch,
        test_patch=row.test_patch,
        test_files=row.test_files,
        bug_patch=row.bug_patch,
        fail_to_pass=checks.all_storable(row.fail_to_pass),
        pass_to_pass=checks.all_storable(row.pass_to_pass),
        command_hints=checks.all_storable(row.command_hints),
        env_setup_cmds=tuple(checks.check_argument("env_setup_cmds", cmd) for cmd in row.env_setup_cmds),
        recipe=row.recipe,
        setup_hints=checks.all_storable(row.setup_hints),
    )


def _text_kind(row: ParsedRow) -> TextKind:
    if not row.issue_text.strip():
        return TextKind.MISSING
    # A release's tasks.jsonl does not state the kind, but gives the origin.
    is_message = row.origin == FROM_HISTORY and row.text_kind is TextKind.REPORT
    return TextKind.COMMIT_MESSAGE if is_message else row.text_kind


def id_in(repo: str, name: str | int) -> str:
    """As SWE-bench spells it: owner__name-123."""
    suffix = f"-{name}"
    return repo.replace("/", "__")[: checks.MAX_ID - len(suffix)] + suffix
